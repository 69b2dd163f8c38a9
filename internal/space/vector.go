package space

import (
	"fmt"
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
)

// Vector is a vector in a Space, or in any other of that type on that device.
type Vector struct {
	Len     int // of this rank's values
	operand step.Vector
	local   any
	user    any
	origin  *Vector // the adopted vector that New made this one like
	part    Part
}

// Adopt returns a user's vector as one of the space.
func (s *Space) Adopt(user any) *Vector {
	h := handleOf(user)
	v := &Vector{local: user, user: user, part: h.part}
	if h.local != nil {
		v.local = h.local
	}
	var err error
	v.operand, v.Len, err = s.device.Describe(v.local)
	s.Check(err)
	if v.part.Group == nil {
		v.part.Total = v.Len
	}
	return v
}

// Total returns the length over all ranks.
func (v *Vector) Total() int { return v.part.Total }

// Shape is a vector's length, and how it is spread.
type Shape struct{ first, local, total int }

// String gives the length.
func (s Shape) String() string {
	if s.local == s.total {
		return fmt.Sprintf("%d values", s.total)
	}
	return fmt.Sprintf("values %d to %d of %d on this rank", s.first, s.first+s.local, s.total)
}

// Shape returns v's shape.
func (v *Vector) Shape() Shape { return Shape{v.part.First, v.Len, v.part.Total} }

// String gives the length.
func (v *Vector) String() string { return v.Shape().String() }

// Overlaps reports whether two vectors share memory.
func (v *Vector) Overlaps(w *Vector) bool {
	return v.Len > 0 && v.operand.Values.Overlaps(w.operand.Values)
}

// Is reports whether two vectors are the same memory.
func (v *Vector) Is(w *Vector) bool { return v.operand.Values == w.operand.Values }

// New returns an unwritten vector that matches like.
func (s *Space) New(like *Vector) *Vector {
	// Vectors are told apart by what all ranks know, so that all allocate together.
	at := slices.IndexFunc(s.work[s.inUse:], func(v *Vector) bool { return v.origin == like.root() })
	if at < 0 {
		s.Alone(func() {
			v := s.NewLocal(like.Len)
			if v.origin, v.part = like.root(), like.part; v.part.Wrap != nil {
				v.user = v.part.Wrap(v.local)
			}
			at, s.work = len(s.work)-s.inUse, append(s.work, v)
		})
	}
	spare := s.work[s.inUse:]
	spare[0], spare[at] = spare[at], spare[0]
	s.inUse++
	return spare[0]
}

func (v *Vector) root() *Vector {
	if v.origin != nil {
		return v.origin
	}
	return v
}

// NewLocal returns an unwritten vector that is this rank's alone, and lasts until
// Close. It is for set-up, inside Alone.
func (s *Space) NewLocal(n int) *Vector { return s.Adopt(fault.Must(s.device.New(n))) }

// Mark returns a point to Release back to.
func (s *Space) Mark() int { return s.inUse }

// Release lets New give out again the vectors that it has since the mark.
func (s *Space) Release(mark int) { s.inUse = mark }

// Norm waits for the Euclidean norm of v, which neither overflows nor underflows on the way.
func (s *Space) Norm(v *Vector) float64 {
	squares, scale := real(s.Value(s.Dot(v, v))), 0x1p600
	switch {
	case s.Epsilon() > 0x1p-52: // sums in double precision have room for single
		return math.Sqrt(squares)
	case math.IsInf(squares, 0):
		scale = 1 / scale
	case !(squares < 0x1p-900):
		return math.Sqrt(squares)
	}
	defer s.Release(s.Mark())
	scaled := s.New(v)
	s.Set(scaled, v.Times(s.Real(scale)))
	return math.Sqrt(real(s.Value(s.Dot(scaled, scaled)))) / scale
}
