package main

import (
	"fmt"
	"math"
	"math/cmplx"
	"runtime"
	"slices"
	"time"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

// The rules of repetition, as in peers/trial.py.
const (
	minRuns, maxRuns = 3, 200
	patience         = 100 * time.Millisecond // for minRuns, past the budget
)

// longRun is the time from which too few runs fit for the heap to stop growing by itself.
const longRun = time.Millisecond

// measurement is how one contender did on one row.
type measurement struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds,omitempty"`
	// SetUpSeconds is the time to prepare for the timed products.
	SetUpSeconds float64     `json:"set_up_seconds,omitempty"`
	Digest       digest      `json:"digest,omitzero"`
	Reached      convergence `json:"reached,omitzero"`
	// Error says why the measurement does not count.
	Error string `json:"error,omitempty"`

	moved, carried int // as in trial, with a matrix result added to moved
}

// digest sums up a vector y, or a matrix C through y = C·v. With u and v random,
// it changes when any entry moves or changes.
type digest struct {
	Entries int `json:"entries"`
	// DropsZeros is set by peers that leave computed zeros out of a result.
	DropsZeros bool       `json:"drops_zeros,omitempty"`
	Sum        [2]float64 `json:"sum"`  // uᴴ·y
	Norm       float64    `json:"norm"` // ‖y‖

	slack float64 // the part of ‖y‖ by which an iterative method's results may differ
}

// differs says how other disagrees with d beyond rounding in type t, or is empty.
func (d digest) differs(other digest, t promote.Type) string {
	tolerance := map[promote.Type]float64{promote.Float16: 1e-2, promote.Float32: 1e-4, promote.Float64: 1e-10}[t.Real()]
	ours, theirs := complex(d.Sum[0], d.Sum[1]), complex(other.Sum[0], other.Sum[1])
	// With weights of either sign, the sum and its rounding error both scale with ‖y‖.
	gap := max(cmplx.Abs(ours-theirs), math.Abs(d.Norm-other.Norm))
	switch {
	case other.Entries > d.Entries || other.Entries < d.Entries && !other.DropsZeros:
		return fmt.Sprintf("%d entries, ours has %d", other.Entries, d.Entries)
	case !(gap <= max(tolerance, d.slack)*d.Norm):
		return fmt.Sprintf("checksum off by %.2g of the norm", gap/d.Norm)
	}
	return ""
}

// measure times a job and digests its result.
func (o *operands[T]) measure(name string, j job, budget time.Duration) measurement {
	return o.measureTrial(name, budget, func() trial { return o.trial(j) })
}

func (o *operands[T]) measureTrial(name string, budget time.Duration, prepare func() trial) (m measurement) {
	defer o.endRow()
	m.Name = name
	err := try(func() {
		t := prepare()
		var result any
		last := clock(o.dev, func() { result = t.run() }) // the warm-up
		defer func() { release(result) }()
		m.Seconds = median(budget, func() time.Duration {
			release(result)
			result = nil
			if _, onCPU := o.dev.(cpuDevice[T]); onCPU && last > longRun {
				runtime.GC() // frees the result, as the peers do between runs
			}
			last = clock(o.dev, func() { result = t.run() })
			return last
		})
		m.moved, m.carried = t.moved, t.carried
		if t.export != nil {
			result = t.export(result)
		}
		if t.output != nil {
			m.Digest = o.digestVector(t.output(result))
		} else {
			c := result.(spargo.Matrix)
			m.Digest = o.digestMatrix(c)
			m.moved += stored(c).bytes
		}
		if t.reached != nil {
			m.Reached, m.Digest.slack = t.reached(result), t.slack
		}
		if t.setUp != nil {
			m.SetUpSeconds = clock(o.dev, t.setUp).Seconds()
		}
	})
	if err != nil {
		return measurement{Name: name, Error: err.Error()}
	}
	return m
}

func (o *operands[T]) digestMatrix(c spargo.Matrix) digest {
	rows, cols := c.Dims()
	n, _ := entries(c)
	if !elem.Holds(promote.Of[T](), c.Type()) { // files are read in double precision
		c = spargo.Convert(c, promote.Of[T]())
	}
	y := forRow(o, o.dev.Zeros(rows))
	o.dev.Mul(y, c, o.noise(inputStream, cols), 1)
	d := o.digestVector(y, rows)
	d.Entries = n
	return d
}

func (o *operands[T]) digestVector(y vector, n int) digest {
	sum, square := o.dev.Dot(o.noise(weightStream, n), y), o.dev.Dot(y, y)
	if cmplx.IsNaN(sum+square) || cmplx.IsInf(sum+square) {
		panic("the result is not finite")
	}
	return digest{Entries: n, Sum: [2]float64{real(sum), imag(sum)}, Norm: math.Sqrt(real(square))}
}

// clock returns how long the device takes to finish work.
func clock(dev interface{ Sync() }, work func()) time.Duration {
	dev.Sync()
	start := time.Now()
	work()
	dev.Sync()
	return time.Since(start)
}

// median repeats a timed run until the budget is spent, and returns seconds.
func median(budget time.Duration, run func() time.Duration) float64 {
	var times []time.Duration
	for spent := time.Duration(0); len(times) < minRuns && spent < budget+patience || spent < budget && len(times) < maxRuns; {
		t := run()
		times, spent = append(times, t), spent+t
	}
	slices.Sort(times)
	return times[(len(times)-1)/2].Seconds()
}

// copyRate returns the bytes read plus written in a second by a copy of the given size.
func copyRate(dev device[float64], bytes int, budget time.Duration) float64 {
	src, dst := dev.Zeros(bytes/8), dev.Zeros(bytes/8)
	defer release(src)
	defer release(dst)
	dev.Copy(src, dst) // pages that were never written would all be one page
	dev.Copy(dst, src)
	return 2 * float64(bytes) / median(budget, func() time.Duration { return clock(dev, func() { dev.Copy(dst, src) }) })
}

// try returns a panic in work as an error.
func try(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	work()
	return nil
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[V any](v V, err error) V {
	check(err)
	return v
}
