package mtx

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/internal/fault"
)

// file returns a banner of the given kind and the lines that follow, split at "|".
func file(kind, lines string) string {
	return "%%MatrixMarket " + kind + "\n" + strings.ReplaceAll(lines, "|", "\n") + "\n"
}

// describe prints all that a read returns, with enough digits to tell any two values apart.
func describe(m spargo.Matrix, err error) string {
	if err != nil {
		return err.Error()
	}
	rows, cols := m.Dims()
	shape := fmt.Sprintf("%d×%d ", rows, cols)
	switch m := m.(type) {
	case *coo.Matrix[float64]:
		return shape + fmt.Sprint(m.Raw())
	case *coo.Matrix[complex128]:
		return shape + fmt.Sprint(m.Raw())
	case *dense.Matrix[float64]:
		return shape + fmt.Sprint(m.Raw())
	case *dense.Matrix[complex128]:
		return shape + fmt.Sprint(m.Raw())
	}
	return fmt.Sprintf("unexpected %T", m)
}

func readText(text string) (spargo.Matrix, error) { return Read(strings.NewReader(text)) }

// useBlocks sets the block sizes until the function that it returns is called.
func useBlocks(size int) (restore func()) {
	oldBytes, oldEntries := bytesPerBlock, entriesPerBlock
	bytesPerBlock, entriesPerBlock = size, size
	return func() { bytesPerBlock, entriesPerBlock = oldBytes, oldEntries }
}

// eachBlockSize runs a check with a line or two in each block, and with all in one.
func eachBlockSize(check func()) {
	for _, size := range []int{1, 9, bytesPerBlock} {
		func() {
			defer useBlocks(size)()
			check()
		}()
	}
}

func gzipped(text string) string {
	var buf bytes.Buffer
	z := gzip.NewWriter(&buf)
	fault.Must(io.WriteString(z, text))
	fault.Check(z.Close())
	return buf.String()
}
