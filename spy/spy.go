// Package spy draws where a matrix has entries: as PNG, as SVG, or as text for
// a terminal.
//
// A large matrix is cut into equal blocks, and a block with any entry is a dot,
// darker the fuller it is. The entries are the stored ones of a sparse matrix,
// zeros included, and the nonzeros of a dense or diagonal one.
//
// A stored matrix is read in place, on all cores. An expression is computed
// first, and a matrix on a GPU is downloaded.
package spy

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/files"
)

// Option changes how a picture is drawn.
type Option func(*size)

type size struct{ width, height int }

const largestSize = 8192

// WithSize bounds the area inside the frame, in pixels or, for text, in
// characters. The defaults are 1000×1000 and 78×36. A side outside 2 to 8192 is
// spargo.ErrData.
func WithSize(width, height int) Option { return func(s *size) { *s = size{width, height} } }

func (s size) with(options []Option) size {
	for _, option := range options {
		option(&s)
	}
	if min(s.width, s.height) < 2 || max(s.width, s.height) > largestSize {
		fault.Raise(fault.ErrData, "a picture cannot be %d×%d: each side must be from 2 to %d", s.width, s.height, largestSize)
	}
	return s
}

// WriteFile writes a picture of m to a file whose name ends in .png or .svg. It
// replaces the file atomically: after an error, the old one is intact.
func WriteFile(path string, m spargo.Matrix, options ...Option) error {
	var write func(io.Writer, spargo.Matrix, ...Option) error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		write = WritePNG
	case ".svg":
		write = WriteSVG
	default:
		return fault.New(fault.ErrData, "%s: the name of a picture must end in .png or .svg", path)
	}
	return files.Replace(path, func(w io.Writer) error { return write(w, m, options...) })
}
