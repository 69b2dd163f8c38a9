package conformance

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo/internal/reference"
)

// CheckExpressions holds a property to random expressions, half of them sums of
// Kronecker products. Their values are small multiples of ½.
func CheckExpressions(t *testing.T, checks int, property func(*rapid.T, *reference.Expr)) {
	t.Helper()
	Check(t, checks, func(t *rapid.T) {
		g := newGenerator(t, dyadic)
		g.structured = g.flip()
		property(t, g.root())
	})
}
