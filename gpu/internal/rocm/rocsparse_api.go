package rocm

import (
	"cmp"
	"slices"
	"strings"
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

// csrsmFunc reports the size of the workspace if W is *int, and solves if it is ptr.
type csrsmFunc[W any] func(h handle, opA, opB, rows, k, nnz int32, alpha scalar, a handle, aVal, aPtr, aIdx, b ptr,
	stride int32, info handle, policy int32, work W) status

// rocsparseAPI is what Spargo uses of rocsparse.h: only functions that are the
// same from ROCm 5 to 7. That rules out rocsparse_spmv, which changed in 6 and
// is deprecated in 7, and rocsparse_spsm, which in 6.0 ignores row-major order.
type rocsparseAPI struct {
	common native.Descriptors

	version func(h handle, version *int32) status

	csrmv native.Typed[func(h handle, op, rows, cols, nnz int32, alpha scalar, a handle, aVal, aPtr, aIdx ptr,
		info handle, x ptr, beta scalar, y ptr) status]

	spmm func(h handle, opA, opX int32, alpha scalar, a, x handle, beta scalar, y handle,
		elem, alg, stage int32, bytes *int, work ptr) status
	spmmAlg, spmmSize, spmmPreprocess, spmmCompute int32

	addCount func(h handle, rows, cols int32, a handle, aNNZ int32, aPtr, aIdx ptr,
		b handle, bNNZ int32, bPtr, bIdx ptr, c handle, cPtr ptr, cNNZ *int32) status
	add native.Typed[func(h handle, rows, cols int32,
		alpha scalar, a handle, aNNZ int32, aVal, aPtr, aIdx ptr,
		beta scalar, b handle, bNNZ int32, bVal, bPtr, bIdx ptr,
		c handle, cVal, cPtr, cIdx ptr) status]

	transposeSize func(h handle, rows, cols, nnz int32, aPtr, aIdx ptr, action int32, bytes *int) status
	transpose     native.Typed[func(h handle, rows, cols, nnz int32, aVal, aPtr, aIdx, cVal, cIdx, cPtr ptr,
		action, base int32, work ptr) status]

	spgemm func(h handle, opA, opB int32, alpha scalar, a, b handle, beta scalar, d, c handle,
		elem, alg, stage int32, bytes *int, work ptr) status
	spgemmAlg, spgemmSize, spgemmCount, spgemmCompute int32

	createInfo   func(info *handle) status
	destroyInfo  func(info handle) status
	setFill      func(properties handle, fill int32) status
	csrsmSize    native.Typed[csrsmFunc[*int]]
	csrsm        native.Typed[csrsmFunc[ptr]]
	csrsmAnalyse native.Typed[func(h handle, opA, opB, rows, k, nnz int32, alpha scalar, a handle, aVal, aPtr, aIdx, b ptr,
		stride int32, info handle, analysisPolicy, policy int32, work ptr) status]
	transposed, analysisPolicy, solvePolicy int32
}

func declareRocsparse(t *dl.Table) *rocsparseAPI {
	a := new(rocsparseAPI)
	declareDescriptors(t, &a.common)
	t.Func("rocsparse_get_version", &a.version)

	native.DeclareTyped(t, "rocsparse_%ccsrmv", "sdcz", &a.csrmv)

	t.Func("rocsparse_spmm", &a.spmm)
	a.spmmAlg = t.Const("rocsparse_spmm_alg_csr_row_split", 4)
	a.spmmSize = t.Const("rocsparse_spmm_stage_buffer_size", 1)
	a.spmmPreprocess = t.Const("rocsparse_spmm_stage_preprocess", 2)
	a.spmmCompute = t.Const("rocsparse_spmm_stage_compute", 3)

	t.Func("rocsparse_csrgeam_nnz", &a.addCount)
	native.DeclareTyped(t, "rocsparse_%ccsrgeam", "sdcz", &a.add)

	t.Func("rocsparse_csr2csc_buffer_size", &a.transposeSize)
	native.DeclareTyped(t, "rocsparse_%ccsr2csc", "sdcz", &a.transpose)

	t.Func("rocsparse_spgemm", &a.spgemm)
	a.spgemmAlg = t.Const("rocsparse_spgemm_alg_default", 0)
	a.spgemmSize = t.Const("rocsparse_spgemm_stage_buffer_size", 1)
	a.spgemmCount = t.Const("rocsparse_spgemm_stage_nnz", 2)
	a.spgemmCompute = t.Const("rocsparse_spgemm_stage_compute", 3)

	t.Func("rocsparse_create_mat_info", &a.createInfo)
	t.Func("rocsparse_destroy_mat_info", &a.destroyInfo)
	t.Func("rocsparse_set_mat_fill_mode", &a.setFill)
	native.DeclareTyped(t, "rocsparse_%ccsrsm_buffer_size", "sdcz", &a.csrsmSize)
	native.DeclareTyped(t, "rocsparse_%ccsrsm_analysis", "sdcz", &a.csrsmAnalyse)
	native.DeclareTyped(t, "rocsparse_%ccsrsm_solve", "sdcz", &a.csrsm)
	a.transposed = t.Const("rocsparse_operation_transpose", 112)
	a.analysisPolicy = t.Const("rocsparse_analysis_policy_force", 1)
	a.solvePolicy = t.Const("rocsparse_solve_policy_auto", 0)
	return a
}

func declareDescriptors(t *dl.Table, d *native.Descriptors) {
	t.Func("rocsparse_create_handle", &d.CreateHandle)
	t.Func("rocsparse_destroy_handle", &d.DestroyHandle)
	t.Func("rocsparse_set_stream", &d.SetStream)
	t.Func("rocsparse_create_csr_descr", &d.CreateCSR)
	t.Func("rocsparse_destroy_spmat_descr", &d.DestroyCSR)
	t.Func("rocsparse_spmat_get_size", &d.CSRSize)
	t.Func("rocsparse_csr_set_pointers", &d.SetCSRArrays)
	t.Func("rocsparse_create_dnmat_descr", &d.CreateBlock)
	t.Func("rocsparse_destroy_dnmat_descr", &d.DestroyBlock)
	t.Func("rocsparse_create_mat_descr", &d.CreateGeneral)
	t.Func("rocsparse_destroy_mat_descr", &d.DestroyGeneral)
	d.Elem = native.Typed[int32]{
		promote.Float32:    t.Const("rocsparse_datatype_f32_r", 151),
		promote.Float64:    t.Const("rocsparse_datatype_f64_r", 152),
		promote.Complex64:  t.Const("rocsparse_datatype_f32_c", 154),
		promote.Complex128: t.Const("rocsparse_datatype_f64_c", 155),
	}
	d.Index32 = t.Const("rocsparse_indextype_i32", 2)
	d.ZeroBased = t.Const("rocsparse_index_base_zero", 0)
	d.RowMajor = t.Const("rocsparse_order_row", 0)
	d.Plain = t.Const("rocsparse_operation_none", 111)
	d.WithValues = t.Const("rocsparse_action_numeric", 1)
	d.Lower = t.Const("rocsparse_fill_mode_lower", 0)
	d.Upper = t.Const("rocsparse_fill_mode_upper", 1)

	statuses := strings.Fields(`success invalid_handle not_implemented invalid_pointer invalid_size
		memory_error internal_error invalid_value arch_mismatch zero_pivot not_initialized type_mismatch`)
	d.OutOfMemory = status(slices.Index(statuses, "memory_error"))
	texts := map[status]string{}
	for value, name := range statuses {
		texts[t.Const("rocsparse_status_"+name, int32(value))] = strings.ReplaceAll(name, "_", " ")
	}
	d.Explain = func(s status) string { return cmp.Or(texts[s], "unknown error") }
}
