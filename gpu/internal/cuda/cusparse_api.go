package cuda

import (
	"unsafe"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/native"
	"github.com/spargo-la/spargo/internal/dl"
	"github.com/spargo-la/spargo/promote"
)

// Short names keep the long signatures legible.
type (
	handle = dl.Handle
	ptr    = driver.Ptr
	scalar = unsafe.Pointer
	status = native.Status
)

// Several routines come as a pair that differs only in the last parameter W:
// *int to report the size of the workspace, and ptr to use it.
type (
	spmvFunc[W any] func(h handle, op int32, alpha scalar, a, x handle, beta scalar, y handle, elem, alg int32, work W) status
	spmmFunc[W any] func(h handle, opA, opX int32, alpha scalar, a, x handle, beta scalar, y handle, elem, alg int32, work W) status
	spsvFunc[W any] func(h handle, op int32, alpha scalar, a, b, x handle, elem, alg int32, plan handle, work W) status
	spsmFunc[W any] func(h handle, opA, opB int32, alpha scalar, a, b, x handle, elem, alg int32, plan handle, work W) status

	addFunc[W any] func(h handle, rows, cols int32,
		alpha scalar, a handle, aNNZ int32, aVal, aPtr, aIdx ptr,
		beta scalar, b handle, bNNZ int32, bVal, bPtr, bIdx ptr,
		c handle, cVal, cPtr, cIdx ptr, work W) status
	transposeFunc[W any] func(h handle, rows, cols, nnz int32, aVal, aPtr, aIdx, cVal, cPtr, cIdx ptr,
		elem, action, base, alg int32, work W) status
)

// spgemmFunc reports the size of its workspace if work is null, and runs if not.
type spgemmFunc func(h handle, opA, opB int32, alpha scalar, a, b handle, beta scalar, c handle,
	elem, alg int32, plan handle, bytes *int, work ptr) status

// cusparseAPI is what Spargo uses of cusparse.h.
type cusparseAPI struct {
	common native.Descriptors

	property      func(which int32, value *int32) status
	versionParts  [3]int32
	createVector  func(vector *handle, size int, values ptr, elem int32) status
	destroyVector func(vector handle) status

	spmvSize         spmvFunc[*int]
	spmv             spmvFunc[ptr]
	spmmSize         spmmFunc[*int]
	spmm             spmmFunc[ptr]
	spmvAlg, spmmAlg int32

	addSize  native.Typed[addFunc[*int]]
	add      native.Typed[addFunc[ptr]]
	addCount func(h handle, rows, cols int32, a handle, aNNZ int32, aPtr, aIdx ptr,
		b handle, bNNZ int32, bPtr, bIdx ptr, c handle, cPtr ptr, cNNZ *int32, work ptr) status

	transposeSize transposeFunc[*int]
	transpose     transposeFunc[ptr]
	transposeAlg  int32

	spgemmCreate                 func(plan *handle) status
	spgemmDestroy                func(plan handle) status
	spgemmInspect, spgemmCompute spgemmFunc
	spgemmMemory                 func(h handle, opA, opB int32, alpha scalar, a, b handle, beta scalar, c handle,
		elem, alg int32, plan handle, chunk float32, bytes *int, work ptr, computeBytes *int) status
	spgemmCopy func(h handle, opA, opB int32, alpha scalar, a, b handle, beta scalar, c handle,
		elem, alg int32, plan handle) status
	spgemmAlgs            [3]int32 // from the fastest to the most frugal
	insufficientResources status

	setAttribute                    func(matrix handle, attribute int32, value *int32, bytes int) status
	setVectorValues, setBlockValues func(operand handle, values ptr) status
	spsvCreate, spsmCreate          func(plan *handle) status
	spsvDestroy, spsmDestroy        func(plan handle) status
	spsvSize                        spsvFunc[*int]
	spsvAnalyse                     spsvFunc[ptr]
	spsv                            func(h handle, op int32, alpha scalar, a, b, x handle, elem, alg int32, plan handle) status
	spsmSize                        spsmFunc[*int]
	spsmAnalyse                     spsmFunc[ptr]
	spsm                            func(h handle, opA, opB int32, alpha scalar, a, b, x handle, elem, alg int32, plan handle) status

	spsvAlg, spsmAlg, fillAttribute, diagonalAttribute, storedDiagonal int32
}

func declareCusparse(t *dl.Table) *cusparseAPI {
	a := new(cusparseAPI)
	declareDescriptors(t, &a.common)
	t.Func("cusparseGetProperty", &a.property)
	a.versionParts = [...]int32{t.Const("MAJOR_VERSION", 0), t.Const("MINOR_VERSION", 1), t.Const("PATCH_LEVEL", 2)}
	t.Func("cusparseCreateDnVec", &a.createVector)
	t.Func("cusparseDestroyDnVec", &a.destroyVector)

	t.Func("cusparseSpMV_bufferSize", &a.spmvSize)
	t.Func("cusparseSpMV", &a.spmv)
	a.spmvAlg = t.Const("CUSPARSE_SPMV_CSR_ALG2", 3)

	t.Func("cusparseSpMM_bufferSize", &a.spmmSize)
	t.Func("cusparseSpMM", &a.spmm)
	a.spmmAlg = t.Const("CUSPARSE_SPMM_CSR_ALG2", 6) // ALG3 first analyses, for as long as 70 products take

	native.DeclareTyped(t, "cusparse%ccsrgeam2_bufferSizeExt", "SDCZ", &a.addSize)
	native.DeclareTyped(t, "cusparse%ccsrgeam2", "SDCZ", &a.add)
	t.Func("cusparseXcsrgeam2Nnz", &a.addCount)

	t.Func("cusparseCsr2cscEx2_bufferSize", &a.transposeSize)
	t.Func("cusparseCsr2cscEx2", &a.transpose)
	a.transposeAlg = t.Const("CUSPARSE_CSR2CSC_ALG1", 1)

	t.Func("cusparseSpGEMM_createDescr", &a.spgemmCreate)
	t.Func("cusparseSpGEMM_destroyDescr", &a.spgemmDestroy)
	t.Func("cusparseSpGEMM_workEstimation", &a.spgemmInspect)
	t.Func("cusparseSpGEMM_estimateMemory", &a.spgemmMemory)
	t.Func("cusparseSpGEMM_compute", &a.spgemmCompute)
	t.Func("cusparseSpGEMM_copy", &a.spgemmCopy)
	a.spgemmAlgs = [...]int32{
		t.Const("CUSPARSE_SPGEMM_ALG1", 3), t.Const("CUSPARSE_SPGEMM_ALG2", 4), t.Const("CUSPARSE_SPGEMM_ALG3", 5),
	}
	a.insufficientResources = t.Const("CUSPARSE_STATUS_INSUFFICIENT_RESOURCES", 11)

	t.Func("cusparseSpMatSetAttribute", &a.setAttribute)
	a.fillAttribute = t.Const("CUSPARSE_SPMAT_FILL_MODE", 0)
	a.diagonalAttribute = t.Const("CUSPARSE_SPMAT_DIAG_TYPE", 1)
	a.storedDiagonal = t.Const("CUSPARSE_DIAG_TYPE_NON_UNIT", 0)
	t.Func("cusparseDnVecSetValues", &a.setVectorValues)
	t.Func("cusparseDnMatSetValues", &a.setBlockValues)

	t.Func("cusparseSpSV_createDescr", &a.spsvCreate)
	t.Func("cusparseSpSV_destroyDescr", &a.spsvDestroy)
	t.Func("cusparseSpSV_bufferSize", &a.spsvSize)
	t.Func("cusparseSpSV_analysis", &a.spsvAnalyse)
	t.Func("cusparseSpSV_solve", &a.spsv)
	a.spsvAlg = t.Const("CUSPARSE_SPSV_ALG_DEFAULT", 0)

	t.Func("cusparseSpSM_createDescr", &a.spsmCreate)
	t.Func("cusparseSpSM_destroyDescr", &a.spsmDestroy)
	t.Func("cusparseSpSM_bufferSize", &a.spsmSize)
	t.Func("cusparseSpSM_analysis", &a.spsmAnalyse)
	t.Func("cusparseSpSM_solve", &a.spsm)
	a.spsmAlg = t.Const("CUSPARSE_SPSM_ALG_DEFAULT", 0)
	return a
}

func declareDescriptors(t *dl.Table, d *native.Descriptors) {
	t.Func("cusparseCreate", &d.CreateHandle)
	t.Func("cusparseDestroy", &d.DestroyHandle)
	t.Func("cusparseSetStream", &d.SetStream)
	t.Func("cusparseGetErrorString", &d.Explain)
	t.Func("cusparseCreateCsr", &d.CreateCSR)
	t.Func("cusparseDestroySpMat", &d.DestroyCSR)
	t.Func("cusparseSpMatGetSize", &d.CSRSize)
	t.Func("cusparseCsrSetPointers", &d.SetCSRArrays)
	t.Func("cusparseCreateDnMat", &d.CreateBlock)
	t.Func("cusparseDestroyDnMat", &d.DestroyBlock)
	t.Func("cusparseCreateMatDescr", &d.CreateGeneral)
	t.Func("cusparseDestroyMatDescr", &d.DestroyGeneral)
	d.Elem = native.Typed[int32]{
		promote.Float32:    t.Const("CUDA_R_32F", 0),
		promote.Float64:    t.Const("CUDA_R_64F", 1),
		promote.Complex64:  t.Const("CUDA_C_32F", 4),
		promote.Complex128: t.Const("CUDA_C_64F", 5),
	}
	d.Index32 = t.Const("CUSPARSE_INDEX_32I", 2)
	d.ZeroBased = t.Const("CUSPARSE_INDEX_BASE_ZERO", 0)
	d.RowMajor = t.Const("CUSPARSE_ORDER_ROW", 2)
	d.Plain = t.Const("CUSPARSE_OPERATION_NON_TRANSPOSE", 0)
	d.WithValues = t.Const("CUSPARSE_ACTION_NUMERIC", 1)
	d.Lower = t.Const("CUSPARSE_FILL_MODE_LOWER", 0)
	d.Upper = t.Const("CUSPARSE_FILL_MODE_UPPER", 1)
	d.OutOfMemory = t.Const("CUSPARSE_STATUS_ALLOC_FAILED", 2)
}
