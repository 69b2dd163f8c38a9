// Package progress shows long work on a terminal, for the command and the
// examples. Short work shows nothing, and neither does a pipe or a file.
package progress

import (
	"io"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// patience is how long work runs before its bar appears.
const patience = 500 * time.Millisecond

// Bar is one line that follows one piece of work. It is safe for many goroutines.
type Bar struct {
	display *mpb.Progress
	bar     *mpb.Bar
	note    atomic.Value // a string
}

// Start returns a bar on w for work of total steps. If total is not positive,
// the bar is a spinner. Close it before writing anything else to the terminal.
func Start(w io.Writer, label string, total int) *Bar {
	visible := make(chan any)
	time.AfterFunc(patience, func() { close(visible) })
	return start(label, total, mpb.WithOutput(w), mpb.WithRenderDelay(visible))
}

func start(label string, total int, options ...mpb.ContainerOption) *Bar {
	b := &Bar{display: mpb.New(options...)}
	b.note.Store("")
	note := decor.Any(func(decor.Statistics) string { return b.note.Load().(string) }, decor.WCSyncSpace)
	elapsed := decor.Elapsed(decor.ET_STYLE_GO, decor.WCSyncSpace)
	name := mpb.PrependDecorators(decor.Name(label))
	if total > 0 {
		b.bar = b.display.AddBar(0, name, mpb.BarWidth(30), mpb.AppendDecorators(decor.Percentage(), elapsed, note))
		b.bar.SetTotal(int64(total), false) // a total given at the start would end the bar on reaching it
	} else {
		b.bar = b.display.AddSpinner(0, name, mpb.BarWidth(1), mpb.AppendDecorators(elapsed, note))
	}
	return b
}

// Set says how many steps are done.
func (b *Bar) Set(done int) { b.bar.SetCurrent(int64(done)) }

// Note replaces the text after the bar, such as a residual.
func (b *Bar) Note(text string) { b.note.Store(text) }

// Close erases the bar. Later calls of any method do nothing.
func (b *Bar) Close() {
	b.bar.Abort(true)
	b.display.Wait()
}
