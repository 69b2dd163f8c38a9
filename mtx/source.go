package mtx

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// longestLine stops input without line ends from filling memory.
const longestLine = 16 << 20

// source hands out the text of a file in whole lines.
type source struct {
	text       *bufio.Reader
	compressed bool
}

func newSource(r io.Reader) (*source, error) {
	raw := bufio.NewReaderSize(r, 32<<10)
	magic, err := raw.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	s := &source{compressed: string(magic) == "\x1f\x8b"}
	if r = raw; s.compressed {
		if r, err = gzip.NewReader(raw); err != nil {
			return nil, s.classify(err)
		}
	}
	s.text = bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 512)
	return s, nil
}

// classify makes damage to a gzip stream ErrFormat, and leaves I/O errors as they are.
func (s *source) classify(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	if s.compressed && (corrupt || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrHeader) || errors.Is(err, gzip.ErrChecksum)) {
		return malformed("the gzip stream is truncated or damaged: %v", err)
	}
	return err
}

// start returns the first bytes of the text, without consuming them.
func (s *source) start() string {
	start, _ := s.text.Peek(s.text.Size()) // the decoder repeats its error at the next read
	return string(start)
}

// line returns the next line with its line end, or "" after the last.
func (s *source) line() (string, error) {
	var buf bytes.Buffer
	_, err := s.finishLine(&buf)
	return buf.String(), err
}

// lines replaces buf's contents with at least size bytes of whole lines, or all
// that are left. After an error buf holds the whole lines before it.
func (s *source) lines(buf *bytes.Buffer, size int) (more bool, err error) {
	buf.Reset()
	if _, err = buf.ReadFrom(io.LimitReader(s.text, int64(size))); err == nil && buf.Len() == size {
		more, err = s.finishLine(buf)
	}
	if err != nil {
		buf.Truncate(bytes.LastIndexByte(buf.Bytes(), '\n') + 1)
	}
	return more, s.classify(err)
}

// finishLine appends text to buf up to the next line end or the end of the input.
func (s *source) finishLine(buf *bytes.Buffer) (more bool, err error) {
	for start := buf.Len(); buf.Len()-start <= longestLine; {
		part, err := s.text.ReadSlice('\n')
		buf.Write(part)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF):
			return false, nil
		default:
			return err == nil, s.classify(err)
		}
	}
	return false, malformed("the line is longer than %d MiB", longestLine>>20)
}
