package mtx

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/files"
)

// Write evaluates m and writes it to w: as an array if it is dense, and
// otherwise as coordinates. Values read back exactly, widened to double
// precision. The file is general, and real or complex, unless options ask for
// more. Nothing is written if m or the options have an error.
func Write(w io.Writer, m spargo.Matrix, options ...Option) error {
	l, err := newListing(m, options)
	if err != nil {
		return err
	}
	return l.write(w)
}

// WriteFile is Write for the file at path, which is gzipped if path ends in
// .gz. It replaces the file atomically: after an error, the old one is intact.
func WriteFile(path string, m spargo.Matrix, options ...Option) error {
	return files.Replace(path, func(w io.Writer) error {
		if !strings.EqualFold(filepath.Ext(path), ".gz") {
			return Write(w, m, options...)
		}
		z := gzip.NewWriter(w)
		return cmp.Or(Write(z, m, options...), z.Close())
	})
}

func (l *listing) write(w io.Writer) error {
	if _, err := io.WriteString(w, l.String()); err != nil {
		return err
	}
	return l.eachSpan(l.format, func(s *span) error {
		_, err := w.Write(s.text)
		return err
	})
}

// format sets s's text to the lines of its entries.
func (l *listing) format(s *span) {
	const usualLine = 40
	text := slices.Grow(s.text, (s.hi-s.lo)*usualLine)
	for e := s.lo; e < s.hi; e++ {
		i, j, v := l.entry(e)
		if i < l.symmetry.firstRow(j) {
			continue
		}
		if !l.array {
			text = append(appendCount(text, uint64(i+1)), ' ')
			text = append(appendCount(text, uint64(j+1)), ' ')
		}
		switch l.field {
		case realField:
			text = appendReal(text, real(v))
		case complexField:
			text = appendReal(append(appendReal(text, real(v)), ' '), imag(v))
		case integerField:
			text = appendInteger(text, real(v))
		case patternField:
			text = text[:len(text)-1]
		}
		text = append(text, '\n')
	}
	s.text = text
}
