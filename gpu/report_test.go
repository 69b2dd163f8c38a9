package gpu_test

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/spargo-la/spargo/gpu"
)

// report is the outcome of each test that opened the card.
var report struct {
	sync.Mutex
	card     gpu.Info
	outcomes map[string]string
}

func TestMain(m *testing.M) {
	report.outcomes = map[string]string{}
	m.Run()
	if len(report.outcomes) == 0 {
		fmt.Println("No test ran on a GPU.")
		return
	}
	c, counts := report.card, map[string]int{}
	fmt.Printf("\nConformance of %s (%s, %d GiB), %s, %s/%s\n", c.Name, c.Arch, c.Memory>>30, c.Driver, runtime.GOOS, runtime.GOARCH)
	for _, name := range slices.Sorted(maps.Keys(report.outcomes)) {
		counts[report.outcomes[name]]++
		fmt.Printf("  %-7s %s\n", report.outcomes[name], name)
	}
	fmt.Printf("card: %d passed, %d failed, %d skipped\n", counts["ok"], counts["FAILED"], counts["skipped"])
}

func addToReport(t testing.TB, card gpu.Info) {
	t.Cleanup(func() {
		report.Lock()
		defer report.Unlock()
		report.card, report.outcomes[t.Name()] = card, "ok"
		if t.Failed() {
			report.outcomes[t.Name()] = "FAILED"
		} else if t.Skipped() {
			report.outcomes[t.Name()] = "skipped"
		}
	})
}
