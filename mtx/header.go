package mtx

import (
	"errors"
	"fmt"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"

	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// field is what a file's values are.
type field uint8

const (
	realField field = iota
	integerField
	complexField
	patternField
)

var fieldNames = []string{"real", "integer", "complex", "pattern"}

// otherFieldNames are outside the standard, but common writers use them.
var otherFieldNames = map[string]string{"double": "real", "unsigned-integer": "integer"}

// symmetry says how the triangle that a file leaves out follows from the other.
type symmetry uint8

const (
	general symmetry = iota
	symmetric
	skewSymmetric
	hermitian
)

var symmetryNames = []string{"general", "symmetric", "skew-symmetric", "hermitian"}

// mirror returns the value at (j, i), given the value at (i, j).
func (s symmetry) mirror(v complex128) complex128 {
	switch s {
	case skewSymmetric:
		return -v
	case hermitian:
		return cmplx.Conj(v)
	}
	return v
}

// allowsOnDiagonal reports whether v can be its own mirror.
func (s symmetry) allowsOnDiagonal(v complex128) bool {
	return !(s == skewSymmetric && v != 0 || s == hermitian && imag(v) != 0)
}

// firstRow returns the first row of column j that a standard file lists.
func (s symmetry) firstRow(j int) int {
	switch s {
	case general:
		return 0
	case skewSymmetric:
		return j + 1
	}
	return j
}

// header is what the banner and the size line say.
type header struct {
	vector     bool // the size line and the entries have no column
	array      bool // the entries have no indices
	field      field
	symmetry   symmetry
	rows, cols int
	entries    int // lines of data
}

// width returns how many float64s hold one value.
func (h *header) width() int {
	if h.field == complexField {
		return 2
	}
	return 1
}

// layout returns the names of the numbers on a line of data.
func (h *header) layout() []string {
	values := [][]string{realField: {"value"}, integerField: {"value"}, complexField: {"real", "imaginary"}, patternField: nil}[h.field]
	switch {
	case h.array:
		return values
	case h.vector:
		return append([]string{"row"}, values...)
	}
	return append([]string{"row", "column"}, values...)
}

// mostValues returns how many values that many lines of data can yield.
func (h *header) mostValues(lines int) int {
	if h.symmetry == general || h.array {
		return lines
	}
	return store.Times(lines, 2)
}

// arrayEntriesBefore returns how many values an array file lists before column j.
func (h *header) arrayEntriesBefore(j int) int {
	if h.symmetry == general {
		return j * h.rows
	}
	return j*(h.rows-h.symmetry.firstRow(0)) - j*(j-1)/2
}

// matrix describes the result, without its arrays, if it has n values.
func (h *header) matrix(n int) *store.Matrix {
	m := &store.Matrix{Kind: store.COO, Type: promote.Float64, Rows: h.rows, Cols: h.cols, Len: n}
	if h.array {
		m.Kind, m.Len = store.Dense, store.Times(h.rows, h.cols)
	}
	if h.field == complexField {
		m.Type = promote.Complex128
	}
	return m
}

// checkSize returns ErrTooLarge if a result with n values cannot be stored.
func (h *header) checkSize(n int) (err error) {
	defer fault.Catch(&err)
	h.matrix(n).CheckSize(cpu.Device{}.Limit())
	return nil
}

// String returns the banner and the size line of a matrix.
func (h *header) String() string {
	format, size := "array", fmt.Sprint(h.rows, h.cols)
	if !h.array {
		format, size = "coordinate", fmt.Sprint(h.rows, h.cols, h.entries)
	}
	return fmt.Sprintf("%%%%MatrixMarket matrix %s %s %s\n%s\n", format, fieldNames[h.field], symmetryNames[h.symmetry], size)
}

// readHeader reads up to the end of the size line, and returns that line's number.
func readHeader(src *source) (h header, line int, err error) {
	const banner = `a banner such as "%%MatrixMarket matrix coordinate real general"`
	hasBanner := false
	for line = 1; ; line++ {
		text, err := src.line()
		content := strings.TrimSpace(text)
		switch {
		case err != nil:
			return h, line, err
		case text == "" && !hasBanner:
			return h, max(line-1, 1), malformed("the file ends without %s", banner)
		case text == "":
			return h, line - 1, malformed("the file ends without a size line")
		case !hasBanner && isBanner(content):
			if err := h.parseBanner(withoutComment(content)); err != nil {
				return h, line, err
			}
			hasBanner = true
		case content == "" || content[0] == '%':
		case !hasBanner:
			return h, line, malformed("found %s before %s", quote(content), banner)
		default:
			err := h.parseSize(withoutComment(content))
			return h, line, err
		}
	}
}

// withoutComment cuts a line at the first word, after its own first, that starts
// with a percent sign. One after a CR stays, to expose line ends of CR alone.
func withoutComment(line string) string {
	for p := 1; p < len(line) && line[p-1] != '\r'; p++ {
		if line[p] == '%' && isSpace(line[p-1]) {
			return line[:p]
		}
	}
	return line
}

// isBanner also accepts one percent sign, which is what printf leaves of two.
func isBanner(line string) bool {
	return strings.HasPrefix(line, "%") && strings.EqualFold(strings.TrimLeft(strings.Fields(line)[0], "%"), "MatrixMarket")
}

func (h *header) parseBanner(line string) (err error) {
	defer fault.Catch(&err)
	words := strings.Fields(strings.ToLower(line))
	switch {
	case len(words) > 5 && strings.Contains(line, "\r"):
		return malformed("lines end in CR alone; save the file with LF or CRLF")
	case len(words) != 5:
		return malformed("the banner needs four words after %%%%MatrixMarket (object, format, field, symmetry), but has %d", len(words)-1)
	}
	if name, ok := otherFieldNames[words[3]]; ok {
		words[3] = name
	}
	choose := func(what, word string, choices ...string) int {
		i := slices.Index(choices, word)
		if i < 0 {
			fault.Check(malformed("the %s is %s, which is none of %s", what, quote(word), strings.Join(choices, ", ")))
		}
		return i
	}
	h.vector = choose("object", words[1], "matrix", "vector") == 1
	h.array = choose("format", words[2], "coordinate", "array") == 1
	h.field = field(choose("field", words[3], fieldNames...))
	h.symmetry = symmetry(choose("symmetry", words[4], symmetryNames...))
	switch {
	case h.field == patternField && h.array:
		return malformed("an array cannot be a pattern")
	case h.field == patternField && h.symmetry == skewSymmetric:
		return malformed("a pattern cannot be skew-symmetric")
	case h.vector && h.symmetry != general:
		return malformed("a vector cannot be %s", words[4])
	}
	return nil
}

func (h *header) parseSize(line string) error {
	h.cols = 1
	names, sizes := []string{"rows"}, []*int{&h.rows}
	if !h.vector {
		names, sizes = append(names, "columns"), append(sizes, &h.cols)
	}
	if !h.array {
		names, sizes = append(names, "entries"), append(sizes, &h.entries)
	}
	words := strings.Fields(line)
	if len(words) != len(names) {
		return malformed("the size line is %s, but must be %q", quote(line), strings.Join(names, " "))
	}
	for k, word := range words {
		n, err := strconv.Atoi(word)
		switch {
		case n < 0 || errors.Is(err, strconv.ErrSyntax):
			return malformed("the number of %s is %s, which is not a count", names[k], quote(word))
		case err != nil:
			return fault.New(fault.ErrTooLarge, "the number of %s is %s", names[k], quote(word))
		}
		*sizes[k] = n
	}
	if h.symmetry != general && h.rows != h.cols {
		return malformed("a %s matrix must be square, but this is %d×%d", symmetryNames[h.symmetry], h.rows, h.cols)
	}
	if h.array {
		h.entries = h.arrayEntriesBefore(h.cols)
	}
	return h.checkSize(h.entries)
}
