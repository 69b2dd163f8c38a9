package demo

import (
	"fmt"
	"unsafe"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/promote"
)

// Holds returns spargo.ErrTooLarge unless the device's memory has room for that many
// vectors of that length. Go cannot recover from running out of it on the host.
func Holds[T promote.Number, V any](dev device.Device[T, V], vectors int, length float64) error {
	const gib = 1 << 30
	var value T
	need, have := float64(vectors)*length*float64(unsafe.Sizeof(value)), float64(dev.Memory())
	if need > have {
		return fmt.Errorf("%w: this size needs about %.3g GiB, and the device has %.3g", spargo.ErrTooLarge, need/gib, have/gib)
	}
	return nil
}
