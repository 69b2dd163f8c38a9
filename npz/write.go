package npz

import (
	"archive/zip"
	"io"
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/files"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
)

// Option changes what Write writes.
type Option uint8

// The options.
const (
	// Uncompressed makes a larger file that is quicker to write and to read.
	Uncompressed Option = iota + 1
	// SpMatrix makes load_npz return SciPy's older class, such as csr_matrix in
	// place of csr_array.
	SpMatrix
)

// WriteFile is Write for the file at path. It replaces the file atomically:
// after an error, the old one is intact.
func WriteFile(path string, m spargo.Matrix, options ...Option) error {
	return files.Replace(path, func(w io.Writer) error { return Write(w, m, options...) })
}

// Write evaluates m and writes it to w, compressed on all cores. CSR, CSC and
// COO keep their format, a diagonal or fill becomes dia, a Zero coo, and a dense
// matrix csr. float16, which SciPy lacks, is widened to float32. Nothing is
// written if m or the options have an error.
func Write(w io.Writer, m spargo.Matrix, options ...Option) (err error) {
	defer fault.Catch(&err)
	for _, o := range options {
		if o != Uncompressed && o != SpMatrix {
			fault.Raise(fault.ErrData, "%d is not an option", o)
		}
	}
	members := membersOf(evaluate(m))
	if !slices.Contains(options, SpMatrix) {
		members = append(members, member{"_is_array", header{dtype: dtype{'|', 'b', 1}}, []byte{1}})
	}
	method := zip.Deflate
	if slices.Contains(options, Uncompressed) {
		method = zip.Store
	}
	z := zip.NewWriter(w)
	z.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return deflater{w}, nil })
	for _, m := range members {
		f := fault.Must(z.CreateHeader(&zip.FileHeader{Name: m.name + ".npy", Method: method, Modified: epoch}))
		fault.Must(f.Write(m.encode()))
		for part := range slices.Chunk(m.elements, partSize(method)) {
			fault.Must(f.Write(part))
		}
	}
	return z.Close()
}

// partSize returns how much to write at once. Stored bytes should still be in
// the cache after their checksum, while a deflater splits its own work.
func partSize(method uint16) int {
	if method == zip.Store {
		return bytesPerBlock
	}
	return math.MaxInt
}

// epoch is zip's first date. With it, equal matrices make equal files.
var epoch = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

// evaluate returns m in a kind and a type that SciPy has.
func evaluate(m spargo.Matrix) *store.Matrix {
	node := expr.Of(m)
	fault.Check(node.Err)
	fault.Check(store.CheckDims(node.Dims()))
	s := plan.Eval(cpu.Device{}, node)
	t, kind := elem.Computed(s.Type), s.Kind
	switch kind {
	case store.Zero:
		return &store.Matrix{Kind: store.COO, Type: t, Rows: s.Rows, Cols: s.Cols}
	case store.Fill:
		kind = store.Diag
	case store.Dense:
		kind = store.CSR
	}
	return plan.To(cpu.Device{}, expr.Stored(s), kind, t)
}

// member is an array to write.
type member struct {
	name string
	header
	elements []byte
}

func membersOf(m *store.Matrix) []member {
	data := member{"data", header{dtype: dtypes[m.Type], shape: []int{m.Len}}, store.View[byte](m.Val)}
	var format string
	var members []member
	switch m.Kind {
	case store.Diag:
		format, data.shape = "dia", []int{1, m.Len}
		members = []member{list("offsets", []int32{0})}
	case store.COO:
		format, members = "coo", []member{list("row", store.View[int32](m.Row)), list("col", store.View[int32](m.Idx))}
	default:
		format, members = "csr", []member{list("indices", store.View[int32](m.Idx)), offsets(store.View[int](m.Ptr))}
		if m.Kind == store.CSC {
			format = "csc"
		}
	}
	return append(members, member{"format", header{dtype: dtype{'|', 'S', len(format)}}, []byte(format)},
		list("shape", []int64{int64(m.Rows), int64(m.Cols)}), data)
}

func list[T int32 | int64 | int](name string, elements []T) member {
	d := dtype{nativeOrder, 'i', int(unsafe.Sizeof(T(0)))}
	return member{name, header{dtype: d, shape: []int{len(elements)}}, store.View[byte](store.Host(elements))}
}

// offsets uses 32 bits if they do, or SciPy would widen the indices to match.
func offsets(ptr []int) member {
	if ptr[len(ptr)-1] > math.MaxInt32 {
		return list("indptr", ptr)
	}
	narrow := store.Unwritten[int32](len(ptr))
	for i, offset := range ptr {
		narrow[i] = int32(offset)
	}
	return list("indptr", narrow)
}
