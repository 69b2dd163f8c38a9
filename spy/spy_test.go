package spy

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

var writers = map[string]func(io.Writer, spargo.Matrix, ...Option) error{"PNG": WritePNG, "SVG": WriteSVG, "text": WriteText}

func drawMatrix(t *rapid.T) spargo.Matrix {
	rows, cols := rapid.IntRange(0, 40).Draw(t, "rows"), rapid.IntRange(0, 40).Draw(t, "cols")
	minusZero := math.Copysign(0, -1)
	value := rapid.SampledFrom([]complex128{0, complex(minusZero, minusZero), 1, -2i, complex(math.NaN(), 0)})
	d := fault.Must(dense.New(rows, cols, rapid.SliceOfN(value, rows*cols, rows*cols).Draw(t, "cells")))
	a := fault.Must(csr.Random[complex128](rows, cols, rapid.Float64Range(0, 1).Draw(t, "density"), 1))
	kinds := []spargo.Matrix{d, a, fault.Must(spargo.ToCSC[complex128](a)), fault.Must(spargo.ToCOO[complex128](a)),
		diag.New(rapid.SliceOfN(value, rows, rows).Draw(t, "diagonal")), fill.Diag(rows, value.Draw(t, "fill")), fill.Zero(rows, cols),
		kron.Product(a, fill.Identity(2))}
	m := kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "kind")]
	elem := rapid.SampledFrom([]promote.Type{promote.Float16, promote.Float32, promote.Float64, promote.Complex64, promote.Complex128}).Draw(t, "type")
	if !elem.IsComplex() {
		m = spargo.Real(m)
	}
	m = spargo.Convert(m, elem)
	return []spargo.Matrix{m, spargo.Adjoint(m), spargo.Transpose(spargo.Transpose(m))}[rapid.IntRange(0, 2).Draw(t, "transposes")]
}

func TestEachEntryIsCountedInItsBlock(t *testing.T) {
	defer func(grain int) { par.Grain = grain }(par.Grain)
	par.Grain = 2
	conformance.Check(t, 1000, func(t *rapid.T) {
		m, side := drawMatrix(t), rapid.IntRange(2, 100)
		g := newGrid(m, scale{rapid.IntRange(1, 2).Draw(t, "least"), 32}, size{side.Draw(t, "width"), side.Draw(t, "height")})
		want := make([]int64, g.y.dots()*g.x.dots())
		for e := range fault.Must(spargo.Entries[complex128](m)) {
			want[e.Row/g.y.block*g.x.dots()+e.Col/g.x.block]++
		}
		if !slices.Equal(g.counts, want) {
			t.Fatalf("%v in %+v by %+v has the counts %v, want %v", m, g.y, g.x, g.counts, want)
		}
	})
}

func TestDividingByMultiplyingIsExact(t *testing.T) {
	conformance.Check(t, 5000, func(t *rapid.T) {
		block, index := rapid.IntRange(1, math.MaxInt32).Draw(t, "block"), rapid.IntRange(0, math.MaxInt32).Draw(t, "index")
		for _, index := range []int{index, index / block * block, max(0, index/block*block-1)} {
			if got := (axis{block: block}).divider().dot(int32(index)); got != index/block {
				t.Fatalf("%d / %d gave %d", index, block, got)
			}
		}
	})
}

func TestAnyShapeFitsItsRoom(t *testing.T) {
	conformance.Check(t, 5000, func(t *rapid.T) {
		length, side := rapid.IntMin(0), rapid.IntRange(2, largestSize)
		rows, cols, room := length.Draw(t, "rows"), length.Draw(t, "cols"), size{side.Draw(t, "width"), side.Draw(t, "height")}
		y, x := scale{2, 32}.fit(rows, cols, room)
		if y.pixels() > room.height || x.pixels() > room.width || min(y.pitch, x.pitch) < 2 ||
			rows == cols && y != x {
			t.Fatalf("got %+v by %+v", y, x)
		}
	})
}

func decodePNG(m spargo.Matrix, options ...Option) image.Image {
	var file bytes.Buffer
	fault.Check(WritePNG(&file, m, options...))
	return fault.Must(png.Decode(&file))
}

// bluePixels returns the pixels that show entries.
func bluePixels(picture image.Image) map[image.Point]color.RGBA {
	found := map[image.Point]color.RGBA{}
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if c := color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA); slices.Contains(blues[:], c) {
				found[image.Pt(x, y)] = c
			}
		}
	}
	return found
}

func TestSVGShowsWhatPNGDoes(t *testing.T) {
	conformance.Check(t, 100, func(t *rapid.T) {
		m, side := drawMatrix(t), rapid.IntRange(2, 120)
		room := WithSize(side.Draw(t, "width"), side.Draw(t, "height"))
		var file bytes.Buffer
		fault.Check(WriteSVG(&file, m, room))
		var svg struct {
			Paths []struct {
				Fill string `xml:"fill,attr"`
				D    string `xml:"d,attr"`
			} `xml:"path"`
		}
		fault.Check(xml.Unmarshal(file.Bytes(), &svg))
		got := map[image.Point]string{}
		for _, path := range svg.Paths[3:] { // after the paper and the frame
			for box := range strings.SplitSeq(strings.TrimSuffix(path.D, "z"), "z") {
				var x, y, width, height int
				fault.Must(fmt.Sscanf(box, "M%d %dh%dv%d", &x, &y, &width, &height))
				for pixel := range width * height {
					got[image.Pt(x+pixel%width, y+pixel/width)] = path.Fill
				}
			}
		}
		want := bluePixels(decodePNG(m, room))
		for at, c := range want {
			if got[at] != hex(c) {
				t.Fatalf("%v is %q, but %s in the PNG", at, got[at], hex(c))
			}
		}
		if entries := fault.Must(spargo.ToCSR[complex128](m)).NNZ(); len(got) != len(want) || (entries == 0) != (len(want) == 0) {
			t.Fatalf("%d entries take %d pixels, but %d in the PNG", entries, len(got), len(want))
		}
	})
}

func TestOneEntryShowsInAnyShape(t *testing.T) {
	const huge = math.MaxInt32
	for _, shape := range [][2]int{{1, 1}, {huge, huge}, {huge, 1}, {1, huge}, {huge, 1000}, {501, 499}} {
		m := fault.Must(coo.New(shape[0], shape[1], []int32{int32(shape[0] - 1)}, []int32{int32(shape[1] - 1)}, []float32{0}))
		if n := len(bluePixels(decodePNG(m))); n < loneDot*loneDot {
			t.Errorf("the entry of a %v matrix takes %d pixels", shape, n)
		}
		var text strings.Builder
		fault.Check(WriteText(&text, m))
		lines := strings.Split(text.String(), "\n")
		if last := []rune(lines[len(lines)-4]); len(lines) > 36+4 || len(last) > 80 || strings.ContainsRune("\u2800 ", last[len(last)-2]) {
			t.Errorf("the last cell of a %v matrix does not show in\n%s", shape, &text)
		}
	}
}

func TestFullerBlocksAreDarker(t *testing.T) {
	// The last block is one cell, and full.
	g := grid{axis{1, 100, 2}, axis{401, 100, 2}, []int64{0, 1, 10, 100, 1}}
	if got, want := g.shades(3), []uint8{0, 1, 2, 3, 3}; !slices.Equal(got, want) {
		t.Errorf("got the shades %v, want %v", got, want)
	}
}

func TestTheLargestIdentityIsADiagonal(t *testing.T) {
	var text strings.Builder
	fault.Check(WriteText(&text, fill.Identity(math.MaxInt), WithSize(4, 2)))
	if want := "┌────┐\n│⠑⢄⠀⠀│\n│⠀⠀⠑⢄│\n└────┘\n9,223,372,036,854,775,807 × "; !strings.HasPrefix(text.String(), want) {
		t.Errorf("got\n%s", &text)
	}
	if n := len(bluePixels(decodePNG(fill.Identity(math.MaxInt)))); n != 500*2*2 {
		t.Errorf("the diagonal takes %d pixels", n)
	}
}

func TestAStoredMatrixIsNotCopied(t *testing.T) {
	const n = 700
	a := fault.Must(csr.Random[float32](n, n, 1, 1))
	half := fault.Must(spargo.Eval(spargo.Convert(a, promote.Float16)))
	for _, m := range []spargo.Matrix{a, half, fault.Must(spargo.ToCSC[float32](a)), fault.Must(spargo.ToCOO[float32](a)),
		fault.Must(dense.Random[complex64](n, n, 1)), diag.New(make([]float64, n*n))} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		fault.Check(WriteText(io.Discard, m, WithSize(10, 5)))
		fault.Check(WriteText(io.Discard, spargo.Adjoint(m), WithSize(10, 5)))
		runtime.ReadMemStats(&after)
		if bytes := after.TotalAlloc - before.TotalAlloc; bytes > n*n {
			t.Errorf("drawing a %T took %d bytes", m, bytes)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestErrorsComeBeforeOutput(t *testing.T) {
	one, huge := fill.Identity(1), fill.Identity(1<<40)
	for name, write := range writers {
		for _, c := range []struct {
			m    spargo.Matrix
			room Option
			want error
		}{
			{nil, WithSize(9, 9), spargo.ErrData},
			{spargo.Transpose(spargo.Add(one, huge)), WithSize(9, 9), spargo.ErrShape},
			{spargo.HStack(huge, huge), WithSize(9, 9), spargo.ErrTooLarge},
			{one, WithSize(1, 9), spargo.ErrData},
			{one, WithSize(9, largestSize+1), spargo.ErrData},
			{one, WithSize(9, 9), io.ErrShortWrite},
		} {
			if err := write(fullDisk{}, c.m, c.room); !errors.Is(err, c.want) {
				t.Errorf("%s: got %v, want %v", name, err, c.want)
			}
		}
	}
}

func TestFilesFollowTheirNames(t *testing.T) {
	folder := t.TempDir()
	for name, start := range map[string]string{"a.PNG": "\x89PNG", "a.svg": "<svg"} {
		path := filepath.Join(folder, name)
		fault.Check(WriteFile(path, fill.Identity(3)))
		if err := WriteFile(path, nil); !errors.Is(err, spargo.ErrData) {
			t.Errorf("a nil matrix gave %v", err)
		}
		if file := fault.Must(os.ReadFile(path)); !bytes.HasPrefix(file, []byte(start)) {
			t.Errorf("%s starts with %.4q", name, file)
		}
	}
	if err := WriteFile(filepath.Join(folder, "a.mtx"), fill.Identity(3)); !errors.Is(err, spargo.ErrData) {
		t.Errorf("another extension gave %v", err)
	}
	if left := fault.Must(os.ReadDir(folder)); len(left) != 2 {
		t.Errorf("the folder has %v", left)
	}
}

// BenchmarkPNG draws 10⁸ entries, and needs 3 GB.
func BenchmarkPNG(b *testing.B) {
	line := fault.Must(csr.ConstBanded(156, 156, []int{-1, 0, 1}, []float32{1, 1, 1}))
	random := func() spargo.Matrix { return fault.Must(csr.Random[float32](1e7, 1e7, 1e-6, 1)) }
	for _, c := range []struct {
		name string
		make func() spargo.Matrix
	}{
		{"stencil", func() spargo.Matrix { return fault.Must(spargo.Eval(kron.Product(line, line, line))) }},
		{"random", random},
		{"triplets", func() spargo.Matrix { return fault.Must(spargo.ToCOO[float32](random())) }},
		{"dense", func() spargo.Matrix { return fault.Must(dense.Random[float64](1e4, 1e4, 1)) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			m := c.make()
			b.ReportAllocs()
			for b.Loop() {
				fault.Check(WritePNG(io.Discard, m))
			}
		})
	}
}
