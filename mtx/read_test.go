package mtx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/files/filetest"
)

const realGeneral = "matrix coordinate real general"

var goodFiles = []struct{ kind, lines, want string }{
	{realGeneral, "2 3 3|2 3 1.5|1 1 -2|2 3 0", "2×3 [1 0 1] [2 0 2] [1.5 -2 0]"},
	{realGeneral, "+1 +1 +2|+1 01 +1.5D+03|1 0000000001 .5d-1", "1×1 [0 0] [0 0] [1500 0.05]"},
	{realGeneral, "1 1 4|1 1 inf|1 1 -Infinity|1 1 -nan|1 1 -0", "1×1 [0 0 0 0] [0 0 0 0] [+Inf -Inf NaN -0]"},
	{realGeneral, "2147483647 99999999 1|2147483647 99999999 1.", "2147483647×99999999 [2147483646] [99999998] [1]"},
	{realGeneral, "0 0 0", "0×0 [] [] []"},
	{"matrix coordinate double symmetric", "2 2 2|2 1 3|2 2 4", "2×2 [1 0 1] [0 1 1] [3 3 4]"},
	{"matrix coordinate real symmetric", "2 2 2|1 2 3|2 2 4", "2×2 [0 1 1] [1 0 1] [3 3 4]"},
	{"matrix coordinate real hermitian", "2 2 1|2 1 3", "2×2 [1 0] [0 1] [3 3]"},
	{"matrix coordinate integer skew-symmetric", "2 2 2|2 1 3|1 1 0", "2×2 [1 0 0] [0 1 0] [3 -3 0]"},
	{"matrix coordinate unsigned-integer general", "1 1 2|1 1 18446744073709551616|1 1 2.0", "1×1 [0 0] [0 0] [1.8446744073709552e+19 2]"},
	{"matrix coordinate complex symmetric", "2 2 1|2 1 3 4", "2×2 [1 0] [0 1] [(3+4i) (3+4i)]"},
	{"matrix coordinate complex hermitian", "2 2 2|1 2 3 4|1 1 5 0", "2×2 [0 1 0] [1 0 0] [(3+4i) (3-4i) (5+0i)]"},
	{"matrix coordinate pattern symmetric", "2 2 2|2 1|2 2", "2×2 [1 0 1] [0 1 1] [1 1 1]"},
	{"matrix array real general", "2 3|1|2|3|4|5|6", "2×3 [1 3 5 2 4 6]"},
	{"matrix array real general", "0 2147483647", "0×2147483647 []"},
	{"matrix array integer symmetric", "3 3|1|2|3|4|5|6", "3×3 [1 2 3 2 4 5 3 5 6]"},
	{"matrix array real skew-symmetric", "3 3|1|2|3", "3×3 [0 -1 -2 1 0 -3 2 3 0]"},
	{"matrix array real skew-symmetric", "1 1", "1×1 [0]"},
	{"matrix array complex hermitian", "2 2|1 0|2 3|4 0", "2×2 [(1+0i) (2-3i) (2+3i) (4+0i)]"},
	{"vector array real general", "2|1|2", "2×1 [1 2]"},
	{"vector coordinate complex general", "3 1|3 1 2", "3×1 [2] [0] [(1+2i)]"},
	{"vector coordinate pattern general", "3 1|2", "3×1 [1] [0] [1]"},
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

var waysOfSaving = map[string]func(string) string{
	"clean":            replacing(),
	"gzip":             gzipped,
	"two gzip members": func(s string) string { return gzipped(s[:20]) + gzipped(s[20:]) },
	"byte-order mark":  func(s string) string { return "\ufeff" + s },
	"gzipped mark":     func(s string) string { return gzipped("\ufeff" + s) },
	"UTF-16": func(s string) string {
		return fault.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s))
	},
	"CRLF":              replacing("\n", "\r\n"),
	"tabs":              replacing(" ", "\t"),
	"padding":           func(s string) string { return " " + replacing(" ", " \t ", "\n", "  \n  ")(s) },
	"upper case":        strings.ToUpper,
	"lower case":        strings.ToLower,
	"blank lines":       func(s string) string { return "\n" + replacing("\n", "\n\n \r\n")(s) },
	"comments":          func(s string) string { return "% first\n" + replacing("\n", "\n %1 1 caf\xe9\n")(s) },
	"trailing comments": replacing("\n", " % 1 1\n"),
	"long comments":     replacing("\n", "\n%"+strings.Repeat("long ", 9000)+"\n"),
	"no final newline":  strings.TrimSpace,
	"one percent sign":  func(s string) string { return s[1:] },
}

func TestReadEveryKindHoweverSaved(t *testing.T) {
	eachBlockSize(func() {
		for _, f := range goodFiles {
			for way, save := range waysOfSaving {
				if got := describe(readText(save(file(f.kind, f.lines)))); got != f.want {
					t.Errorf("%s %q, %s:\n got %s\nwant %s", f.kind, f.lines, way, got, f.want)
				}
			}
		}
	})
}

var badFiles = []struct {
	text  string
	line  int
	cause string
}{
	{"", 1, "ends without a banner"},
	{"% note\n1 1 1\n1 1 1\n", 2, `found "1 1 1" before a banner`},
	{replacing("\n", "\r")(file(realGeneral, "1 1 0")), 1, "CR alone"},
	{gzipped("a/a.mtx" + strings.Repeat("\x00", 250) + "ustar\x0000"), 1, "a tar archive"},
	{"BZh91AY&SY", 1, "bzip2"},
	{"\x93NUMPY\x01\x00", 1, "NumPy"},
	{strings.Join(strings.Split(file(realGeneral, "1 1 0"), ""), "\x00"), 1, "UTF-16 with no byte-order mark"},
	{file("matrix coordinate real", "1 1 0"), 1, "four words"},
	{file("tensor coordinate real general", "1 1 0"), 1, `object is "tensor"`},
	{file("matrix sparse real general", "1 1 0"), 1, `format is "sparse"`},
	{file("matrix coordinate half general", "1 1 0"), 1, `field is "half"`},
	{file("matrix coordinate real upper", "1 1 0"), 1, `symmetry is "upper"`},
	{file("matrix array pattern general", "1 1"), 1, "array cannot be a pattern"},
	{file("matrix coordinate pattern skew-symmetric", "1 1 0"), 1, "pattern cannot be skew"},
	{file("vector array real symmetric", "1|1"), 1, "vector cannot be symmetric"},
	{file(realGeneral, "% only this"), 2, "without a size line"},
	{file(realGeneral, "2 2"), 2, "rows columns entries"},
	{file("matrix array real general", "1 1 1|1"), 2, `"rows columns"`},
	{file(realGeneral, "-2 2 0"), 2, `rows is "-2"`},
	{file(realGeneral, "2 2 1e1"), 2, `entries is "1e1"`},
	{file("matrix coordinate real symmetric", "2 3 0"), 2, "must be square"},
	{file(realGeneral, "2 2 3|1 1 1||2 2 1"), 5, "ends after 2 of its 3"},
	{file(realGeneral, "2 2 1|1 1 1|% note|2 2 1|junk"), 5, "more than the 1 entries"},
	{file(realGeneral, "1 1 0") + file(realGeneral, "1 1 0"), 4, "more than the 0 entries"},
	{file(realGeneral, "2 2 2|1 1 1|2 2"), 4, `must be "row column value"`},
	{file(realGeneral, "2 2 1|1 1 1 0"), 3, `must be "row column value"`},
	{file(realGeneral, "2 2 1|1,1,1"), 3, `must be "row column value"`},
	{file(realGeneral, "2 2 1|1 1-1"), 3, `must be "row column value"`},
	{file("matrix coordinate pattern general", "2 2 1|1 1 5"), 3, `must be "row column"`},
	{file("matrix coordinate complex general", "2 2 1|1 1 5"), 3, "real imaginary"},
	{file("matrix array real general", "2 2|1 2|3 4"), 3, `must be "value"`},
	{file(realGeneral, "2 2 2|3 1 1|1 3 1"), 3, `row "3" is outside the 2 rows`},
	{file(realGeneral, "2 2 1|1 4294967297 1"), 3, "outside the 2 columns"},
	{file(realGeneral, "2 2 1|1 18446744073709551617 1"), 3, "outside the 2 columns"},
	{file(realGeneral, "2 2 1|-1 1 1"), 3, "outside the 2 rows"},
	{file(realGeneral, "2 2 1|1 0 1"), 3, "start at 1"},
	{file(realGeneral, "2 2 1|1 1.5 1"), 3, `column "1.5" is not an integer`},
	{file(realGeneral, "2 2 1|1 1 1,5"), 3, "decimal point"},
	{file(realGeneral, "2 2 1|1 1 −1"), 3, "U+2212"},
	{replacing(" ", "\u00a0")(file(realGeneral, "2 2 1|1 1 1")), 3, "U+00A0"},
	{file(realGeneral, "2 2 1|1 1 1e309"), 3, "range of a float64"},
	{file(realGeneral, "2 2 1|1 1 0x1p3"), 3, "not a decimal number"},
	{file("matrix coordinate integer general", "2 2 1|1 1 1.5"), 3, "not an integer"},
	{file("matrix coordinate integer general", "2 2 1|1 1 inf"), 3, "not an integer"},
	{file("matrix coordinate integer general", "2 2 1|1 1 9007199254740993"), 3, "holds exactly"},
	{file("matrix coordinate real symmetric", "2 2 3|2 1 1|1 1 1|1 2 1"), 5, "one triangle"},
	{file("matrix coordinate real skew-symmetric", "2 2 1|2 2 7"), 3, "7 on its diagonal, at (2, 2)"},
	{file("matrix coordinate complex hermitian", "2 2 1|1 1 1 1"), 3, "on its diagonal"},
	{file("matrix array complex hermitian", "2 2|1 0|2 3||4 5"), 6, "on its diagonal, at (2, 2)"},
	{file("matrix array real symmetric", "2 2|1|2|2|3"), 6, "more than the 3 entries"},
}

func TestReadNamesTheFirstBadLine(t *testing.T) {
	eachBlockSize(func() {
		for _, f := range badFiles {
			m, err := readText(f.text)
			got := describe(m, err)
			if m != nil || !errors.Is(err, ErrFormat) || !strings.HasPrefix(got, fmt.Sprintf("line %d: ", f.line)) || !strings.Contains(got, f.cause) {
				t.Errorf("%q:\n got %s\nwant line %d and %q", f.text, got, f.line, f.cause)
			}
		}
	})
}

func TestReadRefusesEndlessLine(t *testing.T) {
	for _, start := range []string{"", file(realGeneral, "1 1 1")} {
		_, err := readText(start + strings.Repeat("\x00", 2*longestLine))
		if !errors.Is(err, ErrFormat) || !strings.Contains(err.Error(), "longer than") {
			t.Errorf("after %q: got %v", start, err)
		}
	}
}

func TestDamagedGzipIsErrFormat(t *testing.T) {
	whole := gzipped(file(realGeneral, "2 2 2|1 1 1.25|2 2 3.5"))
	damaged := []string{whole + "junk after the stream"}
	for n := range len(whole) {
		damaged = append(damaged, whole[:n])
	}
	for _, at := range []int{2, 10, len(whole) / 2, len(whole) - 6} {
		b := []byte(whole)
		b[at] ^= 0x55
		damaged = append(damaged, string(b))
	}
	for _, text := range damaged {
		if _, err := readText(text); !errors.Is(err, ErrFormat) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestReaderFailureIsNotErrFormat(t *testing.T) {
	broken := errors.New("cable cut")
	text := file(realGeneral, "2 2 2|1 1 1.25|2 2 3.5")
	eachBlockSize(func() {
		for _, text := range []string{text, gzipped(text)} {
			for n := range len(text) + 1 {
				_, err := Read(io.MultiReader(iotest.OneByteReader(strings.NewReader(text[:n])), iotest.ErrReader(broken)))
				if !errors.Is(err, broken) || errors.Is(err, ErrFormat) {
					t.Errorf("after %q: got %v", text[:n], err)
				}
			}
		}
	})
}

func TestReadFileErrorsNameTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.mtx")
	if _, err := ReadFile(path); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("missing file: got %v", err)
	}
	fault.Check(os.WriteFile(path, []byte(file(realGeneral, "1 1 1|1 1 x")), 0o600))
	if _, err := ReadFile(path); !errors.Is(err, ErrFormat) || !strings.HasPrefix(err.Error(), path+": line 3: ") {
		t.Errorf("bad file: got %v", err)
	}
}

func TestReadHonoursTheMemoryLimit(t *testing.T) {
	defer spargo.SetMemoryLimit(spargo.SetMemoryLimit(48))
	eachBlockSize(func() {
		for text, want := range map[string]error{
			file(realGeneral, "2147483648 1 0"):                                  spargo.ErrTooLarge,
			file(realGeneral, "1 1 99999999999999999999"):                        spargo.ErrTooLarge,
			file(realGeneral, "1 1 4|refused before this line is read"):          spargo.ErrTooLarge,
			file("matrix array real general", "4294967296 4294967296"):           spargo.ErrTooLarge,
			file("matrix array real symmetric", "3 3"):                           spargo.ErrTooLarge,
			file("matrix coordinate pattern symmetric", "3 3 2|2 1|3 1"):         spargo.ErrTooLarge,
			file("matrix coordinate pattern symmetric", "3 3 2|2 1|3 3"):         nil,
			file("matrix coordinate complex symmetric", "3 3 2|1 1 1 1|3 3 1 1"): nil,
		} {
			if _, err := readText(text); !errors.Is(err, want) || errors.Is(err, ErrFormat) {
				t.Errorf("%q: got %v, want %v", text, err, want)
			}
		}
	})
}

func TestClaimedSizeDoesNotDriveAllocation(t *testing.T) {
	defer spargo.SetMemoryLimit(spargo.SetMemoryLimit(1 << 40))
	for _, text := range []string{file(realGeneral, "9 9 100000000|1 1 1"), file("matrix array real general", "10000 10000|1")} {
		var err error
		bytes := filetest.Allocated(func() { _, err = read(strings.NewReader(text), len(text)) })
		if !errors.Is(err, ErrFormat) || bytes > 1<<20 {
			t.Errorf("%q: got %v after allocating %d bytes", text, err, bytes)
		}
	}
}

// FuzzRead checks that any input is refused in a known way or read, that the
// block size changes nothing, and that what is read survives a round trip.
func FuzzRead(f *testing.F) {
	for _, good := range goodFiles {
		f.Add(file(good.kind, good.lines), uint8(3))
	}
	for _, bad := range badFiles {
		f.Add(bad.text, uint8(7))
	}
	f.Add(gzipped(file(realGeneral, "1 1 1|1 1 1")), uint8(0))
	f.Fuzz(func(t *testing.T, text string, blockSize uint8) {
		m, err := readText(text)
		if err != nil && !errors.Is(err, ErrFormat) && !errors.Is(err, spargo.ErrTooLarge) {
			t.Fatalf("unknown kind of error: %v", err)
		}
		defer useBlocks(int(blockSize) + 1)()
		split, splitErr := readText(text)
		if err != nil && splitErr != nil {
			return // of several faults, either may be met first
		}
		want := describe(m, err)
		if got := describe(split, splitErr); got != want {
			t.Fatalf("in small blocks: got %s, want %s", got, want)
		}
		var buf bytes.Buffer
		if err := Write(&buf, m); err != nil {
			t.Fatal(err)
		}
		if got := describe(Read(&buf)); got != want {
			t.Fatalf("after a round trip: got %s, want %s", got, want)
		}
	})
}
