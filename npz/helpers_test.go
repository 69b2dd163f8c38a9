package npz

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
)

// arrays are the members of an archive. An empty one is left out.
type arrays map[string]string

// with returns a copy in which each name in pairs has the array after it.
func (a arrays) with(pairs ...string) arrays {
	a = maps.Clone(a)
	for pair := range slices.Chunk(pairs, 2) {
		a[pair[0]] = pair[1]
	}
	return a
}

// zipped returns the archive. edit may falsify each member's entry in the directory.
func (a arrays) zipped(method uint16, edit ...func(*zip.FileHeader)) []byte {
	var buf bytes.Buffer
	z := zip.NewWriter(&buf)
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if a[name] != "" {
			fault.Must(io.WriteString(fault.Must(z.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: method})), a[name]))
		}
	}
	fault.Check(z.Close())
	if edit == nil {
		return buf.Bytes()
	}
	var edited bytes.Buffer
	z = zip.NewWriter(&edited)
	for _, f := range fault.Must(zip.NewReader(bytes.NewReader(buf.Bytes()), int64(buf.Len()))).File {
		h := f.FileHeader
		edit[0](&h)
		fault.Must(io.Copy(fault.Must(z.CreateRaw(&h)), fault.Must(f.OpenRaw())))
	}
	fault.Check(z.Close())
	return edited.Bytes()
}

// withHeader returns a .npy file of version 1.
func withHeader(text string, elements []byte) string {
	return npyMagic + "\x01\x00" + string(binary.LittleEndian.AppendUint16(nil, uint16(len(text)))) + text + string(elements)
}

func shaped[T any](descr, shape string, elements ...T) string {
	var order binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		order = binary.BigEndian
	}
	return withHeader(fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", descr, shape),
		fault.Must(binary.Append(nil, order, elements)))
}

func flat[T any](descr string, elements ...T) string {
	return shaped(descr, fmt.Sprint(len(elements), ","), elements...)
}

func ints(elements ...int32) string     { return flat("<i4", elements...) }
func longs(elements ...int64) string    { return flat("<i8", elements...) }
func floats(elements ...float64) string { return flat("<f8", elements...) }
func word(s string) string              { return shaped(fmt.Sprint("|S", len(s)), "", []byte(s)...) }

// describe prints all that a read returns.
func describe(m spargo.Matrix, err error) string {
	if err != nil {
		return err.Error()
	}
	s := stored(m)
	text := fmt.Sprintf("%d×%d %v %v", s.Rows, s.Cols, s.Type, s.Kind)
	switch s.Kind {
	case store.COO:
		text += fmt.Sprint(" ", store.View[int32](s.Row), store.View[int32](s.Idx))
	case store.CSR, store.CSC:
		text += fmt.Sprint(" ", store.View[int](s.Ptr), store.View[int32](s.Idx))
	}
	wide := stored(spargo.Convert(m, elem.Computed(s.Type)))
	switch wide.Type.String() {
	case "float32":
		return text + fmt.Sprint(" ", store.View[float32](wide.Val))
	case "complex64":
		return text + fmt.Sprint(" ", store.View[complex64](wide.Val))
	case "complex128":
		return text + fmt.Sprint(" ", store.View[complex128](wide.Val))
	}
	return text + fmt.Sprint(" ", store.View[float64](wide.Val))
}

func readBytes(file []byte) (spargo.Matrix, error) {
	return ReadAt(bytes.NewReader(file), int64(len(file)))
}

func written(m spargo.Matrix, options ...Option) []byte {
	var buf bytes.Buffer
	fault.Check(Write(&buf, m, options...))
	return buf.Bytes()
}

func tridiagonal(n int) spargo.Matrix {
	return fault.Must(csr.ConstBanded(n, n, []int{-1, 0, 1}, []float64{-1, 2, -1}))
}

// useBlocks sets the block size until the function that it returns is called.
func useBlocks(size int) (restore func()) {
	old := bytesPerBlock
	bytesPerBlock = size
	return func() { bytesPerBlock = old }
}
