package cuda

import (
	"fmt"
	"slices"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/native"
	"github.com/spargo-la/spargo/internal/dl"
)

// cusparse implements driver.Sparse.
type cusparse struct {
	*native.Session
	*cusparseAPI
	version [3]int32
}

func loadSparse(d *native.Device, path string) (native.Sparse, error) {
	var table dl.Table
	s := &cusparse{cusparseAPI: declareCusparse(&table)}
	err := dl.Load(path, &table, cusparseCompanions(path)...)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", driver.ErrLibrary, err)
	}
	for i, part := range s.versionParts {
		if status := s.property(part, &s.version[i]); status != 0 {
			return nil, fmt.Errorf("%w: %s does not tell its version (status %d)", driver.ErrLibrary, path, status)
		}
	}
	if s.Session, err = native.NewSession(d, &s.common); err != nil {
		return nil, err
	}
	return s, nil
}

// spmmIsFixed reports whether this is the cuSPARSE of CUDA 13.1 or later, whose
// SpMM takes blocks at any address.
func (s *cusparse) spmmIsFixed() bool {
	return slices.Compare(s.version[:], []int32{12, 7, 0}) >= 0
}

func (s *cusparse) Name() string {
	return fmt.Sprintf("cuSPARSE %d.%d.%d", s.version[0], s.version[1], s.version[2])
}

func (s *cusparse) vector(r *native.Routine, size int, values ptr, elem int32) handle {
	return r.Own(func(h *handle) status { return s.createVector(h, size, values, elem) }, s.destroyVector)
}

func (s *cusparse) MulVec(y ptr, alpha complex128, a driver.CSR, x ptr, beta complex128, alloc driver.Allocator) error {
	r := s.Begin("cuSPARSE SpMV", a.Type, alloc)
	elem, pAlpha, pBeta := s.Elem[a.Type], native.Scalar(a.Type, alpha), native.Scalar(a.Type, beta)
	matA, vecX, vecY := r.CSR(a), s.vector(r, a.Cols, x, elem), s.vector(r, a.Rows, y, elem)
	work := r.Workspace(func(bytes *int) status {
		return s.spmvSize(s.Handle, s.Plain, pAlpha, matA, vecX, pBeta, vecY, elem, s.spmvAlg, bytes)
	})
	r.Do("multiplying", func() status {
		return s.spmv(s.Handle, s.Plain, pAlpha, matA, vecX, pBeta, vecY, elem, s.spmvAlg, work)
	})
	return r.End()
}

func (s *cusparse) MulBlock(y ptr, alpha complex128, a driver.CSR, x ptr, beta complex128, k int, alloc driver.Allocator) error {
	if k == 1 {
		return s.MulVec(y, alpha, a, x, beta, alloc)
	}
	r := s.Begin("cuSPARSE SpMM", a.Type, alloc)
	if (x|y)%16 != 0 && !s.spmmIsFixed() {
		r.Fail("before CUDA 13.1 it is wrong for blocks that are not aligned to 16 bytes")
	}
	elem, pAlpha, pBeta := s.Elem[a.Type], native.Scalar(a.Type, alpha), native.Scalar(a.Type, beta)
	matA, matX, matY := r.CSR(a), r.Block(a.Cols, k, x), r.Block(a.Rows, k, y)
	work := r.Workspace(func(bytes *int) status {
		return s.spmmSize(s.Handle, s.Plain, s.Plain, pAlpha, matA, matX, pBeta, matY, elem, s.spmmAlg, bytes)
	})
	r.Do("multiplying", func() status {
		return s.spmm(s.Handle, s.Plain, s.Plain, pAlpha, matA, matX, pBeta, matY, elem, s.spmmAlg, work)
	})
	return r.End()
}

func (s *cusparse) Add(a, b driver.CSR, alloc driver.Allocator) (driver.CSR, error) {
	r := s.Begin("cuSPARSE csrgeam2", a.Type, alloc)
	rows, cols, aNNZ, bNNZ := int32(a.Rows), int32(a.Cols), int32(a.NNZ), int32(b.NNZ)
	one, general, c := native.Scalar(a.Type, 1), r.General(), r.NewResult(a.Rows, a.Cols)
	work := r.Workspace(func(bytes *int) status {
		return s.addSize[a.Type](s.Handle, rows, cols,
			one, general, aNNZ, a.Val, a.Ptr, a.Idx,
			one, general, bNNZ, b.Val, b.Ptr, b.Idx,
			general, 0, c.Ptr, 0, bytes)
	})
	var nnz int32
	r.Do("counting", func() status {
		return s.addCount(s.Handle, rows, cols,
			general, aNNZ, a.Ptr, a.Idx,
			general, bNNZ, b.Ptr, b.Idx,
			general, c.Ptr, &nnz, work)
	})
	r.AllocEntries(&c, int(nnz))
	r.Do("adding", func() status {
		return s.add[a.Type](s.Handle, rows, cols,
			one, general, aNNZ, a.Val, a.Ptr, a.Idx,
			one, general, bNNZ, b.Val, b.Ptr, b.Idx,
			general, c.Val, c.Ptr, c.Idx, work)
	})
	return r.Result(c)
}

func (s *cusparse) Transpose(a driver.CSR, alloc driver.Allocator) (driver.CSR, error) {
	r := s.Begin("cuSPARSE csr2csc", a.Type, alloc)
	rows, cols, nnz, elem := int32(a.Rows), int32(a.Cols), int32(a.NNZ), s.Elem[a.Type]
	c := r.NewResult(a.Cols, a.Rows)
	r.AllocEntries(&c, a.NNZ)
	work := r.Workspace(func(bytes *int) status {
		return s.transposeSize(s.Handle, rows, cols, nnz, a.Val, a.Ptr, a.Idx, c.Val, c.Ptr, c.Idx,
			elem, s.WithValues, s.ZeroBased, s.transposeAlg, bytes)
	})
	r.Do("transposing", func() status {
		return s.transpose(s.Handle, rows, cols, nnz, a.Val, a.Ptr, a.Idx, c.Val, c.Ptr, c.Idx,
			elem, s.WithValues, s.ZeroBased, s.transposeAlg, work)
	})
	return r.Result(c)
}

// Mul moves to a more frugal algorithm when the library gives up, but not when
// memory runs out: the bits of a result must not depend on free memory.
func (s *cusparse) Mul(a, b driver.CSR, alloc driver.Allocator) (c driver.CSR, err error) {
	for _, alg := range s.spgemmAlgs {
		r := s.Begin("cuSPARSE SpGEMM", a.Type, alloc)
		if c, err = r.Result(s.mul(r, a, b, alg)); r.Status() != s.insufficientResources {
			break
		}
	}
	return c, err
}

// spgemmChunk is the share of the multiplications that ALG3 holds at once.
const spgemmChunk = 0.2

func (s *cusparse) mul(r *native.Routine, a, b driver.CSR, alg int32) driver.CSR {
	elem, one, zero := s.Elem[a.Type], native.Scalar(a.Type, 1), native.Scalar(a.Type, 0)
	c := r.NewResult(a.Rows, b.Cols)
	matA, matB, matC := r.CSR(a), r.CSR(b), r.CSR(c)
	plan := r.Own(s.spgemmCreate, s.spgemmDestroy)
	run := func(step string, f spgemmFunc, bytes *int, work ptr) {
		r.Do(step, func() status {
			return f(s.Handle, s.Plain, s.Plain, one, matA, matB, zero, matC, elem, alg, plan, bytes, work)
		})
	}
	var inspectBytes, estimateBytes, computeBytes int
	estimate := func(work ptr, computeBytes *int) {
		r.Do("estimating memory", func() status {
			return s.spgemmMemory(s.Handle, s.Plain, s.Plain, one, matA, matB, zero, matC, elem, alg, plan,
				spgemmChunk, &estimateBytes, work, computeBytes)
		})
	}

	run("sizing the inspection", s.spgemmInspect, &inspectBytes, 0)
	run("inspecting", s.spgemmInspect, &inspectBytes, r.Alloc(inspectBytes))
	if alg == s.spgemmAlgs[0] {
		run("sizing the workspace", s.spgemmCompute, &computeBytes, 0)
	} else {
		estimate(0, nil)
		estimate(r.Alloc(estimateBytes), &computeBytes)
	}
	run("multiplying", s.spgemmCompute, &computeBytes, r.Alloc(computeBytes))
	r.AllocCounted(&c, matC)
	r.Do("copying the result", func() status {
		return s.spgemmCopy(s.Handle, s.Plain, s.Plain, one, matA, matB, zero, matC, elem, alg, plan)
	})
	return c
}
