package store

// Window is the cells (i, j) with R0 ≤ i < R1, C0 ≤ j < C1 and
// Lowest ≤ j−i ≤ Highest.
type Window struct{ R0, R1, C0, C1, Lowest, Highest int }

// Whole returns the window that covers a rows×cols matrix.
func Whole(rows, cols int) Window { return Window{0, rows, 0, cols, -rows, cols} }

// T returns the same cells of the transpose.
func (w Window) T() Window { return Window{w.C0, w.C1, w.R0, w.R1, -w.Highest, -w.Lowest} }

// IsRectangle reports whether the diagonals cut nothing off.
func (w Window) IsRectangle() bool { return w.Lowest <= w.C0-w.R1+1 && w.Highest >= w.C1-w.R0-1 }

// Columns returns the range of the window's columns in row i. It is empty if hi ≤ lo.
func (w Window) Columns(i int) (lo, hi int) { return max(w.C0, i+w.Lowest), min(w.C1, i+w.Highest+1) }

// DiagonalLength returns the number of cells on diagonal k, where k > 0 lies
// above the main one.
func DiagonalLength(rows, cols, k int) int { return max(0, min(rows+min(k, 0), cols-max(k, 0))) }
