package plan

import (
	"fmt"
	"strings"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
)

// Explain lists the summands, with the layout and routine of each stage.
func (op *Operator) Explain(dev step.Device) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d×%d operator on %v vectors\n", op.Rows, op.Cols, op.vector)
	op.explain(&text, dev.Kernels(elem.Computed(op.vector)), op.summands, "")
	return text.String()
}

func (op *Operator) explain(text *strings.Builder, k step.Kernels, summands []summand, indent string) {
	for _, s := range summands {
		if c := op.values[s.scale].value; imag(c) == 0 {
			fmt.Fprintf(text, "%s+ %v\n", indent, real(c))
		} else {
			fmt.Fprintf(text, "%s+ %v\n", indent, c)
		}
		for _, st := range s.stages {
			fmt.Fprintf(text, "%s  × ", indent)
			switch m, sum := st.matrix, st.sum; {
			case sum != nil:
				fmt.Fprintf(text, "matrix-free sum of %d Kronecker products, each %d×%d ⊗ %d×%d, with %d %v entries in all\n",
					sum.Terms, sum.Left.Rows/sum.Terms, sum.Left.Cols, sum.RightRows, sum.Right.Cols, sum.Left.Len+sum.Right.Len, sum.t)
			case m == nil:
				text.WriteString("the sum of\n")
				op.explain(text, k, st.summands, indent+"    ")
			case m.Len == 0:
				fmt.Fprintf(text, "%v\n", m)
			default:
				fmt.Fprintf(text, "stored %v: %s\n", m, k.Explain(m))
			}
		}
	}
}
