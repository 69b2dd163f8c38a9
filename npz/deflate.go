package npz

import (
	"bytes"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/files"
)

// deflater compresses each write on all cores. Its blocks refer to nothing before
// them and end on a byte, so joined they are one stream, whatever the thread count.
type deflater struct{ w io.Writer }

var compressors = sync.Pool{New: func() any { return fault.Must(flate.NewWriter(nil, flate.DefaultCompression)) }}

func (d deflater) Write(p []byte) (int, error) {
	type block struct {
		plain  []byte
		packed bytes.Buffer
	}
	left, written := p, 0
	err := files.Pipeline(func(b *block) bool {
		n := min(len(left), bytesPerBlock)
		b.plain, left = left[:n], left[n:]
		return len(left) > 0
	}, func(b *block) {
		c := compressors.Get().(*flate.Writer)
		defer compressors.Put(c)
		b.packed.Reset()
		c.Reset(&b.packed)
		_, _ = c.Write(b.plain) // a Buffer never fails
		_ = c.Flush()
	}, func(b *block) error {
		_, err := d.w.Write(b.packed.Bytes())
		if err == nil {
			written += len(b.plain)
		}
		return err
	})
	return written, err
}

// Close ends the stream with an empty last block.
func (d deflater) Close() error {
	_, err := d.w.Write([]byte{1, 0, 0, 0xff, 0xff})
	return err
}
