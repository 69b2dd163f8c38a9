package progress

import (
	"strings"
	"testing"
	"time"

	"github.com/vbauerster/mpb/v8"
)

// screen passes on the frames that a test is waiting for.
type screen chan string

func (s screen) Write(frame []byte) (int, error) {
	select {
	case s <- string(frame):
	default:
	}
	return len(frame), nil
}

func TestATerminalShowsLabelShareAndNote(t *testing.T) {
	for total, want := range map[int]string{0: "residual 0.5", 4: "25 %"} {
		frames := make(screen)
		b := start("solving", total, mpb.WithOutput(frames), mpb.WithAutoRefresh(), mpb.WithRefreshRate(time.Millisecond))
		b.Set(1)
		b.Note("residual 0.5")
		var frame string
		for range 1000 {
			if frame = <-frames; strings.Contains(frame, "residual") {
				break
			}
		}
		if !strings.Contains(frame, "solving") || !strings.Contains(frame, want) {
			t.Errorf("the bar of %d steps is %q, without %q", total, frame, want)
		}
		b.Close()
	}
}

func TestAFileGetsNothing(t *testing.T) {
	var log strings.Builder
	b := start("solving", 2, mpb.WithOutput(&log), mpb.WithRefreshRate(time.Millisecond))
	b.Set(3)
	time.Sleep(20 * time.Millisecond)
	b.Close()
	b.Close()
	b.Set(4)
	if log.Len() > 0 {
		t.Errorf("the file has %q", &log)
	}
}
