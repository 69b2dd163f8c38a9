package dist

import (
	"github.com/spargo-la/spargo/gpu"
)

// Option says where a rank keeps its part of an operator or a vector.
type Option func(*placement)

type placement struct {
	gpu        *gpu.Device
	rows, cols *int
}

// WithDevice keeps this rank's part on a GPU, or with nil on the CPU, which is the default.
func WithDevice(dev *gpu.Device) Option { return func(p *placement) { p.gpu = dev } }

// WithRows makes this rank own n rows, after those of the ranks before it. Either
// every rank gives it or none does, and the rows are then spread evenly.
func WithRows(n int) Option { return func(p *placement) { p.rows = &n } }

// WithCols is WithRows for the vectors that an operator acts on. Without it, a
// square operator's are spread like its rows, and another's evenly.
func WithCols(n int) Option { return func(p *placement) { p.cols = &n } }

func place(options []Option) (p placement) {
	for _, option := range options {
		option(&p)
	}
	return p
}
