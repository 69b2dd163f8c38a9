package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/mtx"
	"github.com/spargo-la/spargo/npz"
	"github.com/spargo-la/spargo/promote"
)

func (a *app) convertCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "convert FILE OUTPUT",
		Short: "Write a matrix in another format",
		Long: `Write a matrix in the format that OUTPUT ends in: .mtx, .mtx.gz or .npz.
An OUTPUT of - is standard output. Values stay exact unless --type narrows them.`,
		Example: `  spargo convert a.mtx a.npz --kind csr
  spargo convert a.npz a.mtx.gz --symmetry symmetric`,
		Args: operands(2, 2),
	}
	format := newChoice(command, "format", "", matrixFormats, "%s, whatever OUTPUT's name")
	kind := newChoice(command, "kind", "", map[string]store.Kind{"coo": store.COO, "csr": store.CSR, "csc": store.CSC, "dense": store.Dense},
		"store as %s")
	elem := newChoice(command, "type", "", map[string]promote.Type{
		"float32": promote.Float32, "float64": promote.Float64, "complex64": promote.Complex64, "complex128": promote.Complex128,
	}, "round to %s")
	symmetry := newChoice(command, "symmetry", "", map[string]mtx.Option{
		"symmetric": mtx.Symmetric, "skew-symmetric": mtx.SkewSymmetric, "hermitian": mtx.Hermitian,
	}, "mtx: %s")
	field := newChoice(command, "field", "", map[string]mtx.Option{"integer": mtx.Integer, "pattern": mtx.Pattern}, "mtx: %s")
	uncompressed := command.Flags().Bool("uncompressed", false, "npz: a larger file, quicker to write and read")

	command.RunE = func(_ *cobra.Command, args []string) error {
		input, output := args[0], args[1]
		if err := settleFormat(format, output, "mtx"); err != nil {
			return err
		}
		var e encoding
		for _, option := range []*choice[mtx.Option]{symmetry, field} {
			if option.given() {
				e.market = append(e.market, option.value())
			}
		}
		if *uncompressed {
			e.scipy = append(e.scipy, npz.Uncompressed)
		}
		switch isNPZ := format.word == "npz"; {
		case isNPZ && (e.market != nil || kind.word == "dense"):
			return usagef("--symmetry, --field and --kind dense are for Matrix Market, not npz")
		case !isNPZ && e.scipy != nil:
			return usagef("--uncompressed is for npz, not Matrix Market")
		}
		if err := a.checkOutput(output, input); err != nil {
			return err
		}
		m, err := a.read(input)
		if err != nil {
			return err
		}
		if elem.given() {
			if m.Type().IsComplex() && !elem.value().IsComplex() {
				return fmt.Errorf("the matrix is complex, and --type %s would drop its imaginary parts", elem)
			}
			m = spargo.Convert(m, elem.value())
		}
		if m, err = compute(a, "converting", func() (spargo.Matrix, error) { return stored(m, kind) }); err != nil {
			return err
		}
		if err := a.write(output, func(w io.Writer) error { return format.value()(e, w, m) }); err != nil {
			return err
		}
		return a.reportWritten(output, format.word, m)
	}
	return command
}

// stored is spargo.Eval, or ToCSR and its like for a type known only at run time.
func stored(m spargo.Matrix, kind *choice[store.Kind]) (_ spargo.Matrix, err error) {
	if !kind.given() {
		return spargo.Eval(m)
	}
	defer fault.Catch(&err)
	return expr.Stored(plan.To(cpu.Device{}, expr.Of(m), kind.value(), m.Type())), nil
}
