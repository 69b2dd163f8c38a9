// Package kernels holds the GPU kernels, written once in the subset that CUDA
// and HIP share, and keeps their compiled images on disk.
package kernels

import (
	"embed"
	"fmt"
	"strings"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

//go:embed src
var sources embed.FS

// headers go before every file, in this order.
var headers = []string{"platform.cuh", "number.cuh", "grid.cuh", "matrix.cuh", "product.cuh", "rowwise.cuh", "sliced.cuh"}

// needs has the further sources that go before some files.
var needs = map[File][]string{Pass: {"pass.cuh"}, SlicedDot: {"pass.cuh"}, KronSumDot: {"pass.cuh", "kronsum_apply.cu"}}

// Block is the number of threads in a block of every kernel.
const Block = 256

// File is a source file, compiled as a whole.
type File string

// The files.
const (
	SelfCheck      File = "selfcheck"
	Pattern        File = "pattern"
	ProductSurvey  File = "product_survey"
	ProductPattern File = "product_pattern"
	Convert        File = "convert"
	Reduce         File = "reduce"
	Elementwise    File = "elementwise"
	Compress       File = "compress"
	Sort           File = "sort"
	Kron           File = "kron"
	Merge          File = "merge"
	ProductValues  File = "product_values"
	ProductMerge   File = "product_merge"
	Rearrange      File = "rearrange"
	KronSum        File = "kronsum"
	KronSumApply   File = "kronsum_apply"
	Slice          File = "slice"
	SlicedApply    File = "sliced_apply"
	SlicedBlock    File = "sliced_block"
	SpMV           File = "spmv"
	SpMVTransposed File = "spmv_transposed"
	SpMM           File = "spmm"
	Triangular     File = "triangular"
	Pass           File = "pass"
	SlicedDot      File = "sliced_dot"
	KronSumDot     File = "kronsum_dot"
	Coarsen        File = "coarsen"
)

// typings says, for each file, which pairs of types T and S it is compiled for.
// Neutral stands for a type that the file does not use.
var typings = map[File]func(t, s promote.Type) bool{
	SelfCheck: untyped, Pattern: untyped, ProductSurvey: untyped, ProductPattern: untyped,
	Elementwise: arithmetic, Compress: arithmetic, Sort: arithmetic, Kron: arithmetic, Merge: arithmetic, ProductValues: arithmetic,
	ProductMerge: arithmetic, Triangular: arithmetic, Rearrange: arithmetic, KronSum: arithmetic, Pass: arithmetic, Coarsen: arithmetic,
	SpMV: mixed, SpMVTransposed: mixed, SpMM: mixed, SlicedApply: mixed, SlicedBlock: mixed, SlicedDot: mixed,
	Reduce: stored, Slice: stored,
	KronSumApply: samePrecision, KronSumDot: samePrecision,
	Convert: func(t, s promote.Type) bool { return !elem.IsNeutral(t) && !elem.IsNeutral(s) },
}

func untyped(t, s promote.Type) bool    { return t == promote.Neutral && s == promote.Neutral }
func arithmetic(t, s promote.Type) bool { return t == elem.Computed(t) && s == promote.Neutral }
func stored(t, s promote.Type) bool     { return t == promote.Neutral && !elem.IsNeutral(s) }
func mixed(t, s promote.Type) bool {
	return t == elem.Computed(t) && !elem.IsNeutral(s) && elem.Holds(t, s)
}

func samePrecision(t, s promote.Type) bool { return mixed(t, s) && s.Real() == t.Real() }

// Module is a file with its types chosen.
type Module struct {
	File File
	T, S promote.Type
}

// Modules lists every module that can be launched.
func Modules() (all []Module) {
	for file, allows := range typings {
		for t := range promote.Complex128 + 1 {
			for s := range promote.Complex128 + 1 {
				if allows(t, s) {
					all = append(all, Module{file, t, s})
				}
			}
		}
	}
	return all
}

var typeNames = map[promote.Type]string{
	promote.Float16: "Half", promote.Float32: "float", promote.Float64: "double",
	promote.Complex64: "Complex64", promote.Complex128: "Complex128",
}

// Name returns a name for the module in a compiler's messages.
func (m Module) Name() string { return string(m.File) + typeNames[m.T] + typeNames[m.S] + ".cu" }

// Source returns the module's self-contained source for a wave width.
func (m Module) Source(wave int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "#define WAVE %d\n", wave)
	for _, name := range headers {
		text.WriteString(read(name))
	}
	if name, used := typeNames[m.T]; used {
		fmt.Fprintf(&text, "typedef %s T;\n", name)
	}
	if name, used := typeNames[m.S]; used {
		fmt.Fprintf(&text, "typedef %s S;\n", name)
	}
	for _, name := range needs[m.File] {
		text.WriteString(read(name))
	}
	text.WriteString(read(string(m.File) + ".cu"))
	return text.String()
}

func read(name string) string {
	text, err := sources.ReadFile("src/" + name)
	if err != nil {
		panic(err) // the files are embedded
	}
	return fmt.Sprintf("#line 1 %q\n%s", name, text)
}
