package step

import (
	"math"

	"github.com/spargo-la/spargo/internal/store"
)

// Surveyor is a Device that can check a matrix for triangular solves.
type Surveyor interface {
	Device
	// Survey looks over a square CSR matrix of any type but float16.
	Survey(m *store.Matrix) Survey
}

// Survey holds the first cells of a square matrix that decide whether it is
// triangular and can be solved with. Cell (i, j) has the number i·cols + j.
// The kernel in triangular.cu has the same layout.
type Survey struct {
	Below, Above Side
	Singular     int // the first cell of the diagonal that is zero or absent
}

// Side holds the first stored and the first nonzero cell on one side of the diagonal.
type Side struct{ Stored, Nonzero int }

// NoCell comes after every cell, and means that there is none.
const NoCell = math.MaxInt

// NothingFound is the Survey of no rows.
var NothingFound = Survey{Side{NoCell, NoCell}, Side{NoCell, NoCell}, NoCell}

// Substitution sets x = a⁻¹·b for Dense x and b of a's type, which are not
// empty. a is CSR, with all of its diagonal and nothing on the other side. x may be b.
type Substitution func(x, a *store.Matrix, lower bool, b *store.Matrix)
