package cuda

import (
	"cmp"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/native"
)

func (s *cusparse) Triangular(a driver.CSR, lower bool, k int, alloc driver.Allocator) (driver.Solver, error) {
	r := s.Begin("cuSPARSE triangular solve", a.Type, alloc)
	matA := r.CSR(a)
	r.Do("choosing the triangle", func() status {
		return cmp.Or(
			s.setAttribute(matA, s.fillAttribute, new(s.Fill(lower)), 4),
			s.setAttribute(matA, s.diagonalAttribute, new(s.storedDiagonal), 4))
	})
	// The analysis wants operands, and a solve in place may be planned differently.
	bytes := a.Rows * k * native.ElemSize(a.Type)
	x, b := r.Alloc(bytes), r.Alloc(bytes)
	var solve func(x, b ptr) status
	if k == 1 {
		solve = s.analyseForVector(r, a, matA, x, b)
	} else {
		solve = s.analyseForBlock(r, a, matA, x, b, k)
	}
	// Some versions let the old contents of x into the result.
	return r.Solver(func(x, _ ptr) error { return s.Device.Clear(x, bytes) }, solve)
}

func (s *cusparse) analyseForVector(r *native.Routine, a driver.CSR, matA handle, x, b ptr) func(x, b ptr) status {
	elem, one := s.Elem[a.Type], native.Scalar(a.Type, 1)
	vecB, vecX := s.vector(r, a.Rows, b, elem), s.vector(r, a.Rows, x, elem)
	plan := r.Own(s.spsvCreate, s.spsvDestroy)
	work := r.Workspace(func(bytes *int) status {
		return s.spsvSize(s.Handle, s.Plain, one, matA, vecB, vecX, elem, s.spsvAlg, plan, bytes)
	})
	r.Do("analysing", func() status {
		return s.spsvAnalyse(s.Handle, s.Plain, one, matA, vecB, vecX, elem, s.spsvAlg, plan, work)
	})
	return func(x, b ptr) status {
		if status := cmp.Or(s.setVectorValues(vecB, b), s.setVectorValues(vecX, x)); status != 0 {
			return status
		}
		return s.spsv(s.Handle, s.Plain, one, matA, vecB, vecX, elem, s.spsvAlg, plan)
	}
}

func (s *cusparse) analyseForBlock(r *native.Routine, a driver.CSR, matA handle, x, b ptr, k int) func(x, b ptr) status {
	elem, one := s.Elem[a.Type], native.Scalar(a.Type, 1)
	matB, matX := r.Block(a.Rows, k, b), r.Block(a.Rows, k, x)
	plan := r.Own(s.spsmCreate, s.spsmDestroy)
	work := r.Workspace(func(bytes *int) status {
		return s.spsmSize(s.Handle, s.Plain, s.Plain, one, matA, matB, matX, elem, s.spsmAlg, plan, bytes)
	})
	r.Do("analysing", func() status {
		return s.spsmAnalyse(s.Handle, s.Plain, s.Plain, one, matA, matB, matX, elem, s.spsmAlg, plan, work)
	})
	return func(x, b ptr) status {
		if status := cmp.Or(s.setBlockValues(matB, b), s.setBlockValues(matX, x)); status != 0 {
			return status
		}
		return s.spsm(s.Handle, s.Plain, s.Plain, one, matA, matB, matX, elem, s.spsmAlg, plan)
	}
}
