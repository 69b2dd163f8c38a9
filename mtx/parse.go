package mtx

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// triplets are the arrays of a result. An array file has only values.
type triplets struct {
	row, col []int32
	val      []float64 // two for each complex value
}

// block is a run of whole lines of data, and what they hold.
type block struct {
	text    bytes.Buffer
	readErr error // why the input stopped after text, if it failed

	triplets     // mirrored entries included
	entries  int // lines of data
	lines    int // all lines, or those before err
	triangle triangle
	err      error
}

// triangle is the set of sides of the diagonal that have entries.
type triangle uint8

const (
	lower triangle = 1 << iota
	upper
	bothTriangles = lower | upper
)

// parse reads b's text, of which at most room lines may be data. seen is what
// the lines before it have listed.
func (b *block) parse(h *header, room int, seen triangle) {
	size := b.text.Len()
	b.text.WriteString("\n" + padding)
	text := b.text.Bytes()
	b.text.Truncate(size)

	b.triplets = triplets{b.row[:0], b.col[:0], b.val[:0]}
	b.entries, b.lines, b.triangle, b.err = 0, 0, seen, nil
	if cap(b.val) == 0 {
		b.reserve(h, bytes.Count(text, []byte("\n")))
	}
	for p := 0; p < size; p, b.lines = p+1, b.lines+1 {
		switch p = skipBlanks(text, p); {
		case text[p] == '\n':
		case text[p] == '%':
			p += bytes.IndexByte(text[p:], '\n')
		case b.entries == room:
			b.err = malformed("the file has more than the %d entries that its size line promises", h.entries)
			return
		default:
			if p, b.err = b.parseEntry(h, text, p); b.err != nil {
				return
			}
			b.entries++
		}
	}
}

// reserve spares a new block the copies of growing by append.
func (b *block) reserve(h *header, lines int) {
	n := h.mostValues(lines)
	b.val = slices.Grow(b.val, n*h.width())
	if !h.array {
		b.row, b.col = slices.Grow(b.row, n), slices.Grow(b.col, n)
	}
}

// parseEntry reads the line of data at start, and returns where it ends.
func (b *block) parseEntry(h *header, text []byte, start int) (p int, err error) {
	var (
		i, j   int32
		re, im = 1.0, 0.0
		end    int
		ok     bool
	)
	p = start
	if !h.array {
		if i, end, ok = scanIndex(text, p, h.rows); !ok {
			return p, h.badLine(text[start:], badIndex("row", wordAt(text, p), h.rows))
		}
		if p = skipBlanks(text, end); !h.vector {
			if j, end, ok = scanIndex(text, p, h.cols); !ok {
				return p, h.badLine(text[start:], badIndex("column", wordAt(text, p), h.cols))
			}
			p = skipBlanks(text, end)
		}
	}
	if h.field != patternField {
		if re, end, ok = scanReal(text, p); !ok {
			return p, h.badLine(text[start:], badReal(wordAt(text, p)))
		}
		if h.field == integerField && !holdsInteger(re, text, p) {
			return p, malformed("%s is not an integer that a float64 holds exactly; to read it, change the banner's field to real", quote(wordAt(text, p)))
		}
		p = skipBlanks(text, end)
	}
	if h.field == complexField {
		if im, end, ok = scanReal(text, p); !ok {
			return p, h.badLine(text[start:], badReal(wordAt(text, p)))
		}
		p = skipBlanks(text, end)
	}
	if text[p] != '\n' {
		if text[p] != '%' {
			return p, h.badLine(text[start:], badReal(wordAt(text, p)))
		}
		p += bytes.IndexByte(text[p:], '\n')
	}
	b.add(h, i, j, complex(re, im))
	if h.symmetry != general && !h.array {
		err = b.addMirror(h, i, j, complex(re, im))
	}
	return p, err
}

func (b *block) add(h *header, i, j int32, v complex128) {
	if !h.array {
		b.row = append(b.row, i)
		b.col = append(b.col, j)
	}
	b.val = append(b.val, real(v))
	if h.field == complexField {
		b.val = append(b.val, imag(v))
	}
}

// addMirror adds the entry that symmetry implies from the one at (i, j).
func (b *block) addMirror(h *header, i, j int32, v complex128) error {
	switch {
	case i == j:
		return h.checkDiagonal(int(i), v)
	case i > j:
		b.triangle |= lower
	default:
		b.triangle |= upper
	}
	if b.triangle == bothTriangles {
		return malformed("a %s file lists one triangle, but (%d, %d) is across the diagonal from earlier entries; if the file lists every entry, change the banner's symmetry to general",
			symmetryNames[h.symmetry], i+1, j+1)
	}
	b.add(h, j, i, h.symmetry.mirror(v))
	return nil
}

func (h *header) checkDiagonal(i int, v complex128) error {
	if h.symmetry.allowsOnDiagonal(v) {
		return nil
	}
	return malformed("a %s matrix cannot have %v on its diagonal, at (%d, %[3]d)", symmetryNames[h.symmetry], shown(v), i+1)
}

// shown returns v as an error message prints it.
func shown(v complex128) any {
	if imag(v) == 0 {
		return real(v)
	}
	return v
}

// badLine returns the error for the line that starts text. A stray character or
// a wrong number of words explains more than the cause that the scanner met.
func (h *header) badLine(text []byte, cause error) error {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	line = []byte(withoutComment(string(line)))
	for _, r := range string(line) {
		if r > '~' || r < '\t' {
			return malformed("the line has the character %#U, but data must be plain ASCII", r)
		}
	}
	if layout := h.layout(); len(bytes.Fields(line)) != len(layout) {
		return malformed("the line is %s, but must be %q", quote(string(bytes.TrimSpace(line))), strings.Join(layout, " "))
	}
	return cause
}

func badIndex(name, word string, n int) error {
	switch index, err := strconv.Atoi(word); {
	case errors.Is(err, strconv.ErrSyntax):
		return malformed("the %s %s is not an integer", name, quote(word))
	case index == 0:
		return malformed("the %s is 0, but indices start at 1", name)
	}
	return malformed("the %s %s is outside the %d %[1]ss", name, quote(word), n)
}

func badReal(word string) error {
	switch _, err := strconv.ParseFloat(withExponentE(word), 64); {
	case errors.Is(err, strconv.ErrRange):
		return malformed("%s is outside the range of a float64", quote(word))
	case strings.Contains(word, ","):
		return malformed("%s has a comma; write numbers with a decimal point and no separators", quote(word))
	}
	return malformed("%s is not a decimal number", quote(word))
}
