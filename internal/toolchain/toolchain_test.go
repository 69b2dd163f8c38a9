package toolchain

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// verdict records how a test was ended.
type verdict struct {
	testing.TB
	text string
}

func (v *verdict) Skip(why ...any)  { v.end("skip", why) }
func (v *verdict) Fatal(why ...any) { v.end("fail", why) }

func (v *verdict) end(how string, why []any) {
	v.text = fmt.Sprint(how, why)
	runtime.Goexit()
}

func TestMissingKitFailsOnlyInCI(t *testing.T) {
	needLoader(t)
	t.Setenv("SPARGO_HIP", "")
	for ci, want := range map[string]string{"": "skip", "true": "fail"} {
		t.Setenv("CI", ci)
		v, done := &verdict{TB: t}, make(chan struct{})
		go func() {
			defer close(done)
			HIP.Dirs(v)
		}()
		<-done
		if !strings.HasPrefix(v.text, want) || !strings.Contains(v.text, "SPARGO_HIP") {
			t.Errorf("CI=%s: got %q, want to %s and name the variable", ci, v.text, want)
		}
	}
}

func ExampleKit_Dirs() {
	var t *testing.T // the test's own
	for _, kit := range []Kit{CUDA12, CUDA13, HIP} {
		t.Run(kit.Name, func(t *testing.T) { t.Log(kit.Dirs(t)) })
	}
}
