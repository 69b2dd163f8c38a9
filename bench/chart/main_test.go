package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func Example() {
	fmt.Println(jobsIn("| job | GPU | CPU |\n|---|--:|--:|\n| sums | 1.4 to 40 | 3 |\n"))
	// Output: [{sums [[1.4 40] [3 3]]}] <nil>
}

func TestTheChartShowsTheTable(t *testing.T) {
	fresh := filepath.Join(t.TempDir(), "speed.svg")
	if err := run("../../README.md", fresh); err != nil {
		t.Fatal(err)
	}
	want, _ := os.ReadFile(fresh)
	if got, err := os.ReadFile("../../docs/speed.svg"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("docs/speed.svg is out of date (%v): go run ./bench/chart README.md docs/speed.svg", err)
	}
}
