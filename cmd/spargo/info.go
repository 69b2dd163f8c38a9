package main

import (
	"github.com/spf13/cobra"
)

func (a *app) infoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "info FILE",
		Short: "Describe a matrix: shape, type, entries, symmetry and bandwidth",
		Long: `Describe a matrix. Entries are counted with the file's symmetry expanded and its
duplicates summed. The symmetry is found from the values, exactly, whatever the
file says. It and the bandwidth ignore stored zeros.`,
		Args: operands(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			m, err := a.read(args[0])
			if err != nil {
				return err
			}
			f, err := compute(a, "examining", func() (*facts, error) { return examine(m) })
			if err != nil {
				return err
			}
			return a.report(a.stdout, f)
		},
	}
}

func (f *facts) String() string {
	var t table
	t.row("shape", "%d × %d", f.Rows, f.Cols)
	t.row("type", "%s", f.Type)
	t.row("stored as", "%s", f.Kind)
	t.row("entries", "%d", f.Entries)
	for _, unusual := range []struct {
		name  string
		count int
	}{{"  zero", f.Zeros}, {"  NaN or Inf", f.NonFinite}, {"duplicates", f.Duplicates}} {
		if unusual.count > 0 {
			t.row(unusual.name, "%d", unusual.count)
		}
	}
	t.row("in a row", "%d to %d", f.ShortestRow, f.LongestRow)
	t.row("diagonal", "%d of %d nonzero", f.Diagonal, min(f.Rows, f.Cols))
	if f.Symmetry == general && f.SymmetricPattern {
		t.row("symmetry", "%s, with a symmetric pattern", f.Symmetry)
	} else {
		t.row("symmetry", "%s", f.Symmetry)
	}
	t.row("bandwidth", "%d below, %d above", f.LowerBandwidth, f.UpperBandwidth)
	t.row("Frobenius norm", "%.6g", f.Norm)
	return t.String()
}
