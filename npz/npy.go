package npz

import (
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/spargo-la/spargo/internal/store"
)

// The .npy layer is here because npyio allocates whatever a header claims, panics
// on some bad headers, and cannot read the sizes that Python 2 wrote.

// dtype is NumPy's description of an element, such as "<f8".
type dtype struct {
	order byte // '<', '>', or a sign that it is the machine's or does not matter
	kind  byte // 'b'ool, 'i'nt, 'u'nsigned, 'f'loat, 'c'omplex, 'S' bytes or 'U'nicode
	size  int  // in bytes
}

// nativeOrder is this machine's byte order, as a dtype has it.
var nativeOrder = "<>"[binary.NativeEndian.Uint16([]byte{0, 1})&1]

func (d dtype) String() string { return fmt.Sprintf("%c%c%d", d.order, d.kind, d.size) }

func (d dtype) isSwapped() bool { return d.order != nativeOrder && (d.order == '<' || d.order == '>') }

func (d dtype) isInteger() bool { return d.kind == 'i' || d.kind == 'u' }

// header is what starts a .npy file.
type header struct {
	dtype
	shape       []int
	columnMajor bool
}

// count returns the number of elements, or math.MaxInt if that overflows.
func (h header) count() int {
	n := 1
	for _, size := range h.shape {
		n = store.Times(n, size)
	}
	return n
}

const (
	npyMagic = "\x93NUMPY"
	// longestHeader is NumPy's own limit.
	longestHeader = 10000
)

// The entries of the header's Python dictionary. Python 2 put an L after sizes.
var (
	descrEntry = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([^'"]*)['"]`)
	orderEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry = regexp.MustCompile(`['"]shape['"]\s*:\s*\(((?:\s*\d+L?\s*,)*(?:\s*\d+L?)?)\s*\)`)
	knownDescr = regexp.MustCompile(`^([<>|=]?)(b1|[iu][1248]|f(?:2|4|8|12|16)|c(?:8|16|24|32)|[SU][1-9]\d?)$`)
)

// readHeader reads up to the first element, and returns how many bytes that was.
func readHeader(r io.Reader) (h header, length int, err error) {
	const versionEnd = len(npyMagic) + 2
	var start [versionEnd + 4]byte
	if _, err := io.ReadFull(r, start[:versionEnd]); err != nil {
		return h, 0, err
	}
	switch version := start[len(npyMagic)]; {
	case string(start[:len(npyMagic)]) != npyMagic:
		return h, 0, malformed("it is not a NumPy array")
	case version == 1:
		length = versionEnd + 2
	case version == 2 || version == 3:
		length = versionEnd + 4
	default:
		return h, 0, malformed("its version is %d, but only 1 to 3 are known", version)
	}
	if _, err := io.ReadFull(r, start[versionEnd:length]); err != nil {
		return h, 0, err
	}
	size := binary.LittleEndian.Uint32(start[versionEnd:])
	if size > longestHeader {
		return h, 0, malformed("its header has %d bytes, but the most is %d", size, longestHeader)
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(r, text); err != nil {
		return h, 0, err
	}
	h, err = parseHeader(string(text))
	return h, length + len(text), err
}

func parseHeader(text string) (h header, err error) {
	descr, order, shape := descrEntry.FindStringSubmatch(text), orderEntry.FindStringSubmatch(text), shapeEntry.FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil {
		return h, malformed("its header %.100q lacks a plain descr, a fortran_order or a shape", strings.TrimSpace(text))
	}
	parts := knownDescr.FindStringSubmatch(descr[1])
	if parts == nil {
		return h, malformed("its type %.20q is not a number or short text; pickled objects are never read", descr[1])
	}
	h.order, h.kind, h.columnMajor = (parts[1] + "=")[0], parts[2][0], order[1] == "True"
	if h.size, _ = strconv.Atoi(parts[2][1:]); h.kind == 'U' {
		h.size *= 4
	}
	for word := range strings.FieldsFuncSeq(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(word) // math.MaxInt on overflow, which no data bears out
		h.shape = append(h.shape, n)
	}
	return h, nil
}

// encode returns the header of a row-major array, padded so that the elements are aligned.
func (h header) encode() []byte {
	const before, alignment = len(npyMagic) + 4, 64
	text := fmt.Sprintf("{'descr': '%v', 'fortran_order': False, 'shape': %s, }", h.dtype, tuple(h.shape))
	text += strings.Repeat(" ", alignment-1-(before+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(text))), text...)
}

// tuple returns a shape as Python prints it.
func tuple(shape []int) string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	if len(shape) == 1 {
		text += ","
	}
	return "(" + text + ")"
}
