package fault_test

import (
	"errors"
	"fmt"

	"github.com/spargo-la/spargo/internal/fault"
)

func Example() {
	public := func() (err error) {
		defer fault.Catch(&err)
		fault.Raise(fault.ErrData, "row %d is too short", 3)
		return nil
	}
	err := public()
	fmt.Println(err, errors.Is(err, fault.ErrData))
	// Output: spargo: bad data: row 3 is too short true
}
