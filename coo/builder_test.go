package coo_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
)

func TestBuilderKeepsEarlierResults(t *testing.T) {
	b := coo.NewBuilder[float64](2, 3)
	b.Grow(10)
	b.Add(1, 2, 5)
	first, firstErr := b.Matrix()
	b.Add(0, 0, 0)
	b.Add(1, 2, 6)
	second, err := b.Matrix()
	if err = errors.Join(firstErr, err); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(first.Raw()) + ", " + fmt.Sprint(second.Raw()); got != "[1] [2] [5], [1 0 1] [2 0 2] [5 0 6]" {
		t.Errorf("got %s", got)
	}
}

func TestBuilderReportsTheFirstBadTriplet(t *testing.T) {
	for _, at := range [][2]int{{2, 0}, {0, 3}, {-1, 0}, {0, -1}, {1 << 32, 0}} {
		b := coo.NewBuilder[float64](2, 3)
		b.Add(0, 0, 1)
		b.Add(at[0], at[1], 1)
		b.Add(9, 9, 1)
		want := fmt.Sprintf("triplet 1 is at (%d, %d)", at[0], at[1])
		if _, err := b.Matrix(); !errors.Is(err, spargo.ErrData) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
