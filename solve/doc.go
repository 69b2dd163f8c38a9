// Package solve has iterative methods for linear systems, least squares, extreme
// eigenpairs and exp(t·A)·x.
//
// The same call runs on the CPU, on a GPU or across MPI ranks: the vectors decide.
// V is []T, *gpu.Vector[T] or package dist's vector, where T is float32, float64,
// complex64 or complex128. An operator comes from the Prepare of the same place,
// or is your own type with one method.
//
//	CG        Hermitian definite systems
//	MINRES    Hermitian systems
//	BiCGStab  any square system, in little memory
//	GMRES     any square system
//	LSMR      least squares, of any shape
//	Lanczos   the lowest or highest eigenpairs of a Hermitian operator
//	ExpMV     time evolution
//
// [Jacobi], [Chebyshev], [ILU0], [IC0] and [Multigrid] make preconditioners, and
// [Preconditioner.Update] gives them new values.
//
// Nil settings, and zero fields in them, are defaults. A nil error means that the
// answer was checked against the true residual, or for ExpMV against its error
// bound or a second result. A method that falls short returns an ErrNotConverged, a
// result that says how far it came, and its best answer. The file docs/solvers.md
// has the details.
package solve
