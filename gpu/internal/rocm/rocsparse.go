package rocm

import (
	"fmt"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/native"
	"github.com/spargo-la/spargo/internal/dl"
)

// rocsparse implements driver.Sparse.
type rocsparse struct {
	*native.Session
	*rocsparseAPI
	name string
}

func loadSparse(d *native.Device, path string) (native.Sparse, error) {
	var table dl.Table
	s := &rocsparse{rocsparseAPI: declareRocsparse(&table)}
	err := dl.Load(path, &table)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", driver.ErrLibrary, err)
	}
	if s.Session, err = native.NewSession(d, &s.common); err != nil {
		return nil, err
	}
	var version int32
	if status := s.version(s.Handle, &version); status != 0 {
		s.Close()
		return nil, fmt.Errorf("%w: %s does not tell its version (status %d)", driver.ErrLibrary, path, status)
	}
	s.name = fmt.Sprintf("rocSPARSE %d.%d.%d", version/100_000, version/100%1000, version%100)
	return s, nil
}

func (s *rocsparse) Name() string {
	return s.name
}

// MulVec passes no analysis, because that would select the adaptive algorithm,
// which does not repeat bit for bit.
func (s *rocsparse) MulVec(y ptr, alpha complex128, a driver.CSR, x ptr, beta complex128, alloc driver.Allocator) error {
	r := s.Begin("rocSPARSE csrmv", a.Type, alloc)
	general := r.General()
	r.Do("multiplying", func() status {
		return s.csrmv[a.Type](s.Handle, s.Plain, int32(a.Rows), int32(a.Cols), int32(a.NNZ),
			native.Scalar(a.Type, alpha), general, a.Val, a.Ptr, a.Idx, 0, x, native.Scalar(a.Type, beta), y)
	})
	return r.End()
}

func (s *rocsparse) MulBlock(y ptr, alpha complex128, a driver.CSR, x ptr, beta complex128, k int, alloc driver.Allocator) error {
	if k == 1 {
		return s.MulVec(y, alpha, a, x, beta, alloc)
	}
	r := s.Begin("rocSPARSE SpMM", a.Type, alloc)
	elem, pAlpha, pBeta := s.Elem[a.Type], native.Scalar(a.Type, alpha), native.Scalar(a.Type, beta)
	matA, matX, matY := r.CSR(a), r.Block(a.Cols, k, x), r.Block(a.Rows, k, y)
	var bytes int
	run := func(step string, stage int32, work ptr) {
		r.Do(step, func() status {
			return s.spmm(s.Handle, s.Plain, s.Plain, pAlpha, matA, matX, pBeta, matY, elem, s.spmmAlg, stage, &bytes, work)
		})
	}
	run("sizing the workspace", s.spmmSize, 0)
	work := r.Alloc(bytes)
	run("preparing", s.spmmPreprocess, work)
	run("multiplying", s.spmmCompute, work)
	return r.End()
}

func (s *rocsparse) Add(a, b driver.CSR, alloc driver.Allocator) (driver.CSR, error) {
	r := s.Begin("rocSPARSE csrgeam", a.Type, alloc)
	rows, cols, aNNZ, bNNZ := int32(a.Rows), int32(a.Cols), int32(a.NNZ), int32(b.NNZ)
	one, general, c := native.Scalar(a.Type, 1), r.General(), r.NewResult(a.Rows, a.Cols)
	var nnz int32
	r.Do("counting", func() status {
		return s.addCount(s.Handle, rows, cols,
			general, aNNZ, a.Ptr, a.Idx,
			general, bNNZ, b.Ptr, b.Idx,
			general, c.Ptr, &nnz)
	})
	r.AllocEntries(&c, int(nnz))
	r.Do("adding", func() status {
		return s.add[a.Type](s.Handle, rows, cols,
			one, general, aNNZ, a.Val, a.Ptr, a.Idx,
			one, general, bNNZ, b.Val, b.Ptr, b.Idx,
			general, c.Val, c.Ptr, c.Idx)
	})
	return r.Result(c)
}

func (s *rocsparse) Transpose(a driver.CSR, alloc driver.Allocator) (driver.CSR, error) {
	r := s.Begin("rocSPARSE csr2csc", a.Type, alloc)
	rows, cols, nnz := int32(a.Rows), int32(a.Cols), int32(a.NNZ)
	c := r.NewResult(a.Cols, a.Rows)
	r.AllocEntries(&c, a.NNZ)
	work := r.Workspace(func(bytes *int) status {
		return s.transposeSize(s.Handle, rows, cols, nnz, a.Ptr, a.Idx, s.WithValues, bytes)
	})
	r.Do("transposing", func() status {
		return s.transpose[a.Type](s.Handle, rows, cols, nnz, a.Val, a.Ptr, a.Idx, c.Val, c.Idx, c.Ptr,
			s.WithValues, s.ZeroBased, work)
	})
	return r.Result(c)
}

// Mul leaves out the last term of C = alpha·A·B + beta·D with a null beta. D
// must still be described.
func (s *rocsparse) Mul(a, b driver.CSR, alloc driver.Allocator) (driver.CSR, error) {
	r := s.Begin("rocSPARSE SpGEMM", a.Type, alloc)
	elem, one, c := s.Elem[a.Type], native.Scalar(a.Type, 1), r.NewResult(a.Rows, b.Cols)
	matA, matB, matC, matD := r.CSR(a), r.CSR(b), r.CSR(c), r.CSR(driver.CSR{})
	var bytes int
	run := func(step string, stage int32, work ptr) {
		r.Do(step, func() status {
			return s.spgemm(s.Handle, s.Plain, s.Plain, one, matA, matB, nil, matD, matC, elem, s.spgemmAlg, stage, &bytes, work)
		})
	}
	run("sizing the workspace", s.spgemmSize, 0)
	work := r.Alloc(bytes)
	run("counting", s.spgemmCount, work)
	r.AllocCounted(&c, matC)
	run("multiplying", s.spgemmCompute, work)
	return r.Result(c)
}

// Triangular uses csrsm, which solves in place. It takes column-major blocks,
// and to it a row-major one is a transposed one.
func (s *rocsparse) Triangular(a driver.CSR, lower bool, k int, alloc driver.Allocator) (driver.Solver, error) {
	r := s.Begin("rocSPARSE csrsm", a.Type, alloc)
	rows, width, nnz := int32(a.Rows), int32(k), int32(a.NNZ)
	one, triangle, info := native.Scalar(a.Type, 1), r.General(), r.Own(s.createInfo, s.destroyInfo)
	r.Do("choosing the triangle", func() status { return s.setFill(triangle, s.Fill(lower)) })
	bytes := a.Rows * k * native.ElemSize(a.Type)
	block := r.Alloc(bytes) // the analysis wants an operand
	work := r.Workspace(func(bytes *int) status {
		return s.csrsmSize[a.Type](s.Handle, s.Plain, s.transposed, rows, width, nnz,
			one, triangle, a.Val, a.Ptr, a.Idx, block, width, info, s.solvePolicy, bytes)
	})
	r.Do("analysing", func() status {
		return s.csrsmAnalyse[a.Type](s.Handle, s.Plain, s.transposed, rows, width, nnz,
			one, triangle, a.Val, a.Ptr, a.Idx, block, width, info, s.analysisPolicy, s.solvePolicy, work)
	})
	return r.Solver(
		func(x, b ptr) error { return s.Device.Copy(x, b, bytes) },
		func(x, _ ptr) status {
			return s.csrsm[a.Type](s.Handle, s.Plain, s.transposed, rows, width, nnz,
				one, triangle, a.Val, a.Ptr, a.Idx, x, width, info, s.solvePolicy, work)
		})
}
