package npz

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/files/filetest"
)

// The matrix [1 0 2; 0 3 0] in each format.
var (
	inCSR = arrays{"format": word("csr"), "shape": longs(2, 3), "indptr": ints(0, 2, 3), "indices": ints(0, 2, 1), "data": floats(1, 2, 3)}
	inCOO = arrays{"format": word("coo"), "shape": longs(2, 3), "row": ints(0, 0, 1), "col": ints(0, 2, 1), "data": floats(1, 2, 3)}
	inDIA = arrays{"format": word("dia"), "shape": longs(2, 3), "offsets": ints(2, 0), "data": shaped("<f8", "2, 3", 9., 9, 2, 1, 3, 9)}
	inBSR = arrays{"format": word("bsr"), "shape": longs(2, 3), "indptr": ints(0, 1), "indices": ints(0), "data": shaped("<f8", "1, 2, 3", 1., 0, 2, 0, 3, 0)}
)

const (
	csrPattern = " CSR [0 2 3] [0 2 1] "
	wantCSR    = "2×3 float64" + csrPattern + "[1 2 3]"
	wantCOO    = "2×3 float64 COO [0 0 1] [0 2 1] [1 2 3]"
	most       = math.MaxInt32
)

// long is a long double: x86's, with its padding, or the halves of a quadruple.
type long [2]uint64

const one, junk = 1 << 63, 0x7ffd12345678 << 16

var goodFiles = []struct {
	arrays
	want string
}{
	{inCSR, wantCSR},
	{inCOO, wantCOO},
	{inDIA, "2×3 float64 COO [0 0 1] [2 0 1] [2 1 3]"},
	{inBSR, "2×3 float64 COO [0 0 0 1 1 1] [0 1 2 0 1 2] [1 0 2 0 3 0]"},
	{inCSR.with("format", word("csc"), "shape", longs(3, 2)), "3×2 float64 CSC [0 2 3] [0 2 1] [1 2 3]"},

	// Ways of saving.
	{inCSR.with("_is_array", shaped("|b1", "", true), "notes", "anything"), wantCSR},
	{inCSR.with("format", shaped[int32]("<U3", "", 'c', 's', 'r')), wantCSR},
	{inCSR.with("format", shaped[int32](">U4", "1,", 'c', 's', 'r', 0)), wantCSR},
	{inCSR.with("shape", shaped[int32]("<i4", "2L,", 2, 3)), wantCSR},
	{inCSR.with("shape", withHeader(`{"shape":(2 , ),"fortran_order":True,"descr":"u1"}`, []byte{2, 3})), wantCSR},
	{inCSR.with("data", npyMagic+"\x03\x00"+inCSR["data"][8:10]+"\x00\x00"+inCSR["data"][10:]), wantCSR},
	{inCSR.with("indptr", flat[uint64](">u8", 0, 2, 3), "indices", flat[int16](">i2", 0, 2, 1), "data", flat(">f8", 1., 2, 3)), wantCSR},
	{inCSR.with("indices", ints(0, 2, 1, -5), "data", floats(1, 2, 3, 4)), wantCSR},
	{inCSR.with("indptr", ints(0, 3, 4), "indices", ints(2, 0, 2, 1), "data", floats(.5, 1, 1.5, 3)), wantCSR},
	{inCOO.with("row", "", "col", "", "coords", shaped[int64]("<i8", "2, 3", 0, 0, 1, 0, 2, 1)), wantCOO},
	{inCOO.with("coords", strings.Replace(shaped[int32]("<i4", "2, 3", 0, 0, 0, 2, 1, 1), "False", "True ", 1)), wantCOO},
	{inCOO.with("row", floats(), "col", floats(), "data", floats()), "2×3 float64 COO [] [] []"},

	// Vectors.
	{inCOO.with("shape", longs(3), "coords", shaped[int32]("<i4", "1, 3", 2, 0, 2)), "3×1 float64 COO [2 0 2] [0 0 0] [1 2 3]"},
	{inCOO.with("shape", longs(3), "row", ints(0, 0, 0)), "3×1 float64 COO [0 2 1] [0 0 0] [1 2 3]"},
	{inCSR.with("shape", longs(4), "indptr", ints(0, 3)), "4×1 float64 CSC [0 3] [0 1 2] [1 3 2]"},

	// Diagonals.
	{inDIA.with("shape", longs(2, 2), "offsets", ints(0), "data", shaped("<f8", "1, 2", 4., 0)), "2×2 float64 diagonal [4 0]"},
	{inDIA.with("shape", longs(3, 3), "offsets", ints(0), "data", shaped("<f8", "1, 2", 4., 0)), "3×3 float64 COO [0] [0] [4]"},
	{inDIA.with("offsets", longs(math.MinInt64, math.MaxInt64)), "2×3 float64 COO [] [] []"},

	// Types.
	{inCSR.with("data", flat[uint16]("<f2", 0x3c00, 0xc000, 0x7c00)), "2×3 float16" + csrPattern + "[1 -2 +Inf]"},
	{inCSR.with("data", flat[complex64](">c8", 1+2i, 3, 4i)), "2×3 complex64" + csrPattern + "[(1+2i) (3+0i) (0+4i)]"},
	{inCSR.with("data", longs(math.MinInt64, 1<<62, -1)), "2×3 float64" + csrPattern + "[-9.223372036854776e+18 4.611686018427388e+18 -1]"},
	{inCSR.with("data", flat[uint8]("|u1", 0, 255, 1)), "2×3 float64" + csrPattern + "[0 255 1]"},
	{inCOO.with("row", ints(1, 1, 1), "col", ints(2, 2, 2), "data", flat("|b1", false, true, true)), "2×3 float64 COO [1 1 1] [2 2 2] [0 1 0]"},
	{inCSR.with("data", flat("<f16", long{one, junk | 0x3fff}, long{math.MaxUint64, 0xbfff}, long{one, 0x7fff})), "2×3 float64" + csrPattern + "[1 -2 +Inf]"},
	{inCSR.with("data", flat("<f16", long{one, 0x3ff0<<48 | 0x3fff}, long{one, 0x4000<<48 | 0x4000}, long{3 << 62, 0x4008<<48 | 0x4000})), wantCSR},
	// Rounding twice would take the first, just over half of the least float64, to zero.
	{inCSR.with("data", flat("<f16", long{one + 1, 0x3fff - 1075}, long{0, junk}, long{3 << 62, 0x7fff})), "2×3 float64" + csrPattern + "[5e-324 0 NaN]"},
	{inCSR.with("data", flat("<f12", [3]uint32{0, 1 << 31, 0x3fff}, [3]uint32{0, 1 << 31, 0x4000}, [3]uint32{0, 3 << 30, 0x4000})), wantCSR},

	// Shapes that the data does not bear out.
	{inCOO.with("shape", longs(most, most)), "2147483647×2147483647" + wantCOO[len("2×3"):]},
	{inCSR.with("shape", longs(2, most), "indices", ints(most-1, 0, 1)), "2×2147483647 float64 CSR [0 2 3] [0 2147483646 1] [2 1 3]"},
	{inDIA.with("shape", longs(most, most), "offsets", ints(3, 1-most)), "2147483647×2147483647 float64 COO [2147483646] [0] [1]"},
	{inBSR.with("shape", longs(most, most), "indptr", ints(0, 0), "indices", ints(), "data", shaped[byte]("<f8", "0, 2147483647, 2147483647")),
		"2147483647×2147483647 float64 COO [] [] []"},
}

// eachWay runs a check on a's archive, stored and deflated, in blocks of one element and of many.
func eachWay(a arrays, check func(file []byte)) {
	for _, size := range []int{1, bytesPerBlock} {
		restore := useBlocks(size)
		check(a.zipped(zip.Store))
		check(a.zipped(zip.Deflate))
		restore()
	}
}

func TestReadEveryFormatHoweverSaved(t *testing.T) {
	for k, f := range goodFiles {
		eachWay(f.arrays, func(file []byte) {
			var got string
			if bytes := filetest.Allocated(func() { got = describe(readBytes(file)) }); got != f.want || bytes > 4<<20 {
				t.Errorf("file %d, in %d bytes:\n got %s\nwant %s", k, bytes, got, f.want)
			}
		})
	}
}

var badFiles = []struct {
	arrays
	cause string
}{
	{arrays{"arr_0": floats(1)}, `no array "format", as one from scipy.sparse.save_npz would, but only ["arr_0"]`},
	{inCSR.with("indices", ""), `no array "indices"`},
	{inCSR.with("format", word("lil")), `format is "lil"`},
	{inCSR.with("format", ints(1)), "format.npy: bad npz data: it is not one string"},
	{inCSR.with("shape", longs(2, 3, 4)), "3 dimensions is not a matrix"},
	{inDIA.with("shape", longs(2)), "1 dimensions is not a matrix"},
	{inCSR.with("shape", longs(2, -3)), "negative size"},
	{inCSR.with("shape", floats(2, 3)), "<f8, not an integer"},
	{inCSR.with("data", "some other text"), "not a NumPy array"},
	{inCSR.with("data", npyMagic+"\x04\x00"), "version is 4"},
	{inCSR.with("data", npyMagic+"\x02\x00\xff\xff\xff\xff"), "header has 4294967295 bytes"},
	{inCSR.with("data", inCSR["data"][:30]), "truncated"},
	{inCSR.with("data", withHeader("{'descr': [('a', '<f8')], 'fortran_order': False, 'shape': (0,)}", nil)), "plain descr"},
	{inCSR.with("data", flat[byte]("|O", 1, 2, 3)), "pickled"},
	{inCSR.with("data", flat[byte]("|S1", 1, 2, 3)), "text, not numbers"},
	{inCSR.with("data", shaped("<f8", "3,", 1., 2)), "has 16 bytes"},
	{inCSR.with("data", shaped("<f8", "3,", 1., 2, 3, 4)), "has 32 bytes"},
	{inCSR.with("data", shaped[byte]("<f8", "4294967296, 4294967296")), "has 0 bytes"},
	{inCSR.with("data", shaped("<f8", "3, 1", 1., 2, 3)), "cannot have the shape (3, 1)"},
	{inCSR.with("data", longs(1, 1<<53+1, 3)), "9007199254740993 is not an integer that a float64 holds"},
	{inCSR.with("data", longs(1, math.MaxInt64, 3)), "float64 holds"},
	{inCSR.with("data", flat[uint64]("<u8", 1, math.MaxUint64, 3)), "float64 holds"},
	{inCSR.with("data", flat("<f16", long{}, long{one, 0x3fff + 1024}, long{})), "beyond the range"},
	{inCSR.with("data", flat("<f16", long{0, 0x3fff << 48}, long{0, 0x4000 << 48}, long{})), "not x86's"},
	{inCSR.with("data", flat("<f16", long{}, long{0x5555555555555555, 0x3ffd555555555555}, long{})), "not x86's"},
	{inCSR.with("data", flat("<f16", long{}, long{0x999999999999999a, 0x3ffb999999999999}, long{})), "not x86's"},
	{inCSR.with("data", floats(1, 2)), "3 indices, but data.npy has 2"},
	{inCSR.with("indptr", ints(0, 3)), "2 offsets, but the shape needs 3"},
	{inCSR.with("indptr", ints(1, 2, 3)), "run from 1 to 3"},
	{inCSR.with("indptr", ints(0, 2, 4)), "run from 0 to 4"},
	{inCSR.with("indptr", ints(0, 9, 3)), "row 1 starts at offset 9 but ends at 3"},
	{inCSR.with("indices", ints(0, 3, 1)), "entry 1 has column 3, outside the 3 columns"},
	{inCSR.with("indices", longs(0, 1<<32+2, 1)), "indices.npy: bad npz data: 4294967298 is out of range"},
	{inCSR.with("indices", flat[uint32]("<u4", 0, 1<<31, 1)), "2147483648 is out of range"},
	{inCOO.with("row", ints(0, -1, 1)), "row -1, outside the 2 rows"},
	{inCOO.with("col", ints(0, 1)), "shape is (2,), but must be (3,)"},
	{inCOO.with("coords", shaped[int32]("<i4", "3, 2", 0, 0, 1, 0, 2, 1)), "must be (2, 3)"},
	{inDIA.with("offsets", ints(0)), "1 offsets, but data.npy has 2 diagonals"},
	{inBSR.with("shape", longs(2, 4)), "do not tile"},
	{inBSR.with("data", shaped[byte]("<f8", "1, 0, 3")), "do not tile"},
	{inBSR.with("indices", ints(1)), "outside the 1 block columns"},
	{inBSR.with("shape", longs(4, 3), "indptr", ints(0, 5, 1)), "fall"},
}

func TestReadNamesTheCause(t *testing.T) {
	check := func(file []byte, cause string) {
		t.Helper()
		for _, read := range []func() (spargo.Matrix, error){
			func() (spargo.Matrix, error) { return readBytes(file) },
			func() (spargo.Matrix, error) { return Read(bytes.NewReader(file)) },
		} {
			if m, err := read(); m != nil || !errors.Is(err, ErrFormat) || errors.Is(err, spargo.ErrData) || !strings.Contains(err.Error(), cause) {
				t.Errorf("got %s, want %q", describe(m, err), cause)
			}
		}
	}
	for _, f := range badFiles {
		eachWay(f.arrays, func(file []byte) { check(file, f.cause) })
	}
	check(nil, "empty")
	check([]byte(floats(1)), "numpy.save")
	check([]byte("%%MatrixMarket"), `not a zip archive: it starts with "%%Matr"`)
	check(inCSR.zipped(zip.Store, func(h *zip.FileHeader) { h.Name = "data.npy" }), "two arrays")
	check(inCSR.zipped(zip.Store, func(h *zip.FileHeader) { h.Flags |= 1 }), "encrypted")
	check(inCSR.zipped(zip.Store, func(h *zip.FileHeader) { h.Method = 12 }), "not deflate")
	check(inCSR.zipped(zip.Store, func(h *zip.FileHeader) { h.CRC32++ }), "checksum")
}

func TestDamageIsErrFormatOrHarmless(t *testing.T) {
	for _, options := range [][]Option{nil, {Uncompressed}} {
		whole := written(fault.Must(readBytes(inCSR.zipped(zip.Store))), options...)
		for n := range whole {
			if _, err := readBytes(whole[:n]); !errors.Is(err, ErrFormat) {
				t.Errorf("cut to %d bytes: got %v", n, err)
			}
			whole[n] ^= 0x81
			if m, err := readBytes(whole); !errors.Is(err, ErrFormat) && describe(m, err) != wantCSR {
				t.Errorf("with byte %d changed: got %s", n, describe(m, err))
			}
			whole[n] ^= 0x81
		}
	}
}

// failing is a file with one unreadable byte.
type failing struct {
	*bytes.Reader
	at int64
}

var errCut = errors.New("cable cut")

func (f failing) ReadAt(p []byte, offset int64) (int, error) {
	if offset <= f.at && f.at < offset+int64(len(p)) {
		return 0, errCut
	}
	return f.Reader.ReadAt(p, offset)
}

func TestReaderFailureIsNotErrFormat(t *testing.T) {
	for _, options := range [][]Option{nil, {Uncompressed}} {
		file := written(tridiagonal(9000), options...)
		for _, at := range []int{0, len(file) / 10, len(file) / 2, len(file) - 1} {
			_, errAt := ReadAt(failing{bytes.NewReader(file), int64(at)}, int64(len(file)))
			_, err := Read(io.MultiReader(bytes.NewReader(file[:at]), iotest.ErrReader(errCut)))
			if both := errors.Join(errAt, err); !errors.Is(errAt, errCut) || !errors.Is(err, errCut) || errors.Is(both, ErrFormat) {
				t.Errorf("at %d of %d: got %v", at, len(file), both)
			}
		}
	}
}

func TestReadFileErrorsNameTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.npz")
	if _, err := ReadFile(path); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("missing file: got %v", err)
	}
	fault.Check(os.WriteFile(path, nil, 0o600))
	if _, err := ReadFile(path); !errors.Is(err, ErrFormat) || !strings.HasPrefix(err.Error(), path+": ") {
		t.Errorf("empty file: got %v", err)
	}
}

func TestBombsAreRefusedBeforeInflating(t *testing.T) {
	const n = 1 << 20
	zeros := func(descr, shape string) string { return shaped[byte](descr, shape) + strings.Repeat("\x00", n) }
	many := zeros("|i1", fmt.Sprint(n, ","))
	bombs := []arrays{
		inCOO.with("shape", longs(1<<31, 1)),
		inCOO.with("row", many, "col", many, "data", many),
		inCSR.with("indices", many, "data", many),
		inCSR.with("shape", longs(n-1, 3), "indptr", many),
		inBSR.with("shape", longs(2*(n-1), 3), "indptr", many),
		inBSR.with("shape", longs(1024, 1024), "data", zeros("|i1", "1, 1024, 1024")),
		inDIA.with("data", zeros("|i1", fmt.Sprint("2, ", n/2))),
		inDIA.with("offsets", many, "data", shaped[byte]("|i1", fmt.Sprint(n, ", 0"))),
	}
	defer spargo.SetMemoryLimit(spargo.SetMemoryLimit(4 * n))
	for k, bomb := range bombs {
		var err error
		file := bomb.zipped(zip.Deflate)
		if bytes := filetest.Allocated(func() { _, err = readBytes(file) }); !errors.Is(err, spargo.ErrTooLarge) || errors.Is(err, ErrFormat) || bytes > n {
			t.Errorf("bomb %d: got %v after allocating %d bytes", k, err, bytes)
		}
	}
	if _, err := Read(strings.NewReader(strings.Repeat("PK", 3*n))); !errors.Is(err, spargo.ErrTooLarge) {
		t.Errorf("a long stream: got %v", err)
	}
}

func TestClaimedSizeDoesNotDriveAllocation(t *testing.T) {
	defer spargo.SetMemoryLimit(spargo.SetMemoryLimit(1 << 50))
	const n = 1 << 36
	claim := shaped[int64]("<i8", fmt.Sprint(n, ","), 0)
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		file := inCOO.with("row", claim, "col", claim, "data", claim).zipped(method, func(h *zip.FileHeader) {
			if h.UncompressedSize64 == uint64(len(claim)) {
				h.UncompressedSize64 += 8 * (n - 1)
				h.CompressedSize64 += 8 * (n - 1)
			}
		})
		var err error
		bytes := filetest.Allocated(func() { _, err = readBytes(file) })
		if !errors.Is(err, ErrFormat) || !strings.Contains(err.Error(), "truncated") || bytes > 8<<20 {
			t.Errorf("method %d: got %v after allocating %d bytes", method, err, bytes)
		}
	}
}

func TestMemoryFollowsTheMatrix(t *testing.T) {
	for _, n := range []int{100_000, 1_000_000} {
		file, size := written(tridiagonal(n)), n*(8+3*12)
		if bytes := filetest.Allocated(func() { fault.Must(readBytes(file)) }); bytes > size*5/4+3<<20 {
			t.Errorf("a matrix of %d bytes took %d", size, bytes)
		}
	}
}

// checkAnyInput fails unless file is refused in a known way, or is read and survives a round trip.
func checkAnyInput(t *testing.T, file []byte) {
	defer spargo.SetMemoryLimit(spargo.SetMemoryLimit(1 << 24))
	m, err := readBytes(file)
	if err != nil {
		if errors.Is(err, ErrFormat) == errors.Is(err, spargo.ErrTooLarge) {
			t.Fatalf("unknown kind of error: %v", err)
		}
		return
	}
	want := strings.Replace(describe(m, nil), "float16", "float32", 1)
	if got := describe(readBytes(written(m, Uncompressed))); got != want {
		t.Fatalf("after a round trip: got %s, want %s", got, want)
	}
}

func FuzzArchive(f *testing.F) {
	for _, a := range []arrays{inCSR, inCOO, inDIA, inBSR} {
		f.Add(a.zipped(zip.Store))
		f.Add(a.zipped(zip.Deflate))
	}
	f.Fuzz(checkAnyInput)
}

// FuzzArrays changes the arrays inside a sound archive, whose checksums would stop FuzzArchive.
func FuzzArrays(f *testing.F) {
	add := func(a arrays) {
		f.Add(a["format"], a["shape"], a["data"], a["indices"]+a["col"]+a["offsets"], a["indptr"]+a["row"], a["coords"])
	}
	for _, good := range goodFiles {
		add(good.arrays)
	}
	for _, bad := range badFiles {
		add(bad.arrays)
	}
	f.Fuzz(func(t *testing.T, format, shape, data, inner, outer, coords string) {
		checkAnyInput(t, arrays{"format": format, "shape": shape, "data": data, "coords": coords,
			"indices": inner, "col": inner, "offsets": inner, "indptr": outer, "row": outer}.zipped(zip.Store))
	})
}
