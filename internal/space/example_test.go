package space_test

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/space"
)

// This takes from y its part along x. The factor never comes to the host, which
// waits once, for the record.
func Example() {
	values := []float64{3, 1}
	s, y := space.Open(values)
	defer s.Close()
	x := s.Adopt([]float64{1, 1})

	along := s.Dot(x, y).Div(s.Dot(x, x))
	s.Add(y, x.Times(along.Neg()))
	s.Record(along, s.Dot(y, y))
	records := s.Records()
	fmt.Println(records, values)
	// Output: [(2+0i) (2+0i)] [1 -1]
}
