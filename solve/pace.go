package solve

import "math"

// longestBatch makes the wait for a batch cheap beside its launches.
const longestBatch = 32

// pace chooses how many iterations to queue before the host looks at them. Those
// past convergence are wasted, so a batch is a part of what seems to be left.
// It never goes by time, so that results repeat.
type pace struct {
	size           int
	steps          int     // since the batch began
	began, current float64 // residuals over their targets
}

func (p *pace) note(steps int, residual, target float64) {
	p.steps, p.current = p.steps+steps, residual/target
}

func (p *pace) next() int {
	p.size = min(max(4*p.size, 1), longestBatch)
	if p.current < p.began {
		left := float64(p.steps) * math.Log(p.current) / math.Log(p.began/p.current)
		if left*0.75 < float64(p.size) {
			p.size = int(max(1, left*0.75))
		}
	}
	p.steps, p.began = 0, p.current
	return p.size
}
