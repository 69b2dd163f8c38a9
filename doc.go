// Package spargo is sparse linear algebra for simulations: complex and
// half-precision sparse matrices, structured diagonals and Kronecker products,
// on the CPU and, through package gpu, on a GPU.
//
// Write an operator as on paper, with [Add], [Mul], [Scale], kron.Product and
// the like. That builds an expression, costs nothing and cannot fail. One call
// then does the work and returns the one error to check:
//
//   - [Eval] assembles it in the cheapest kind that holds the result.
//   - [ToCSR], [ToCSC], [ToCOO] and [ToDense] assemble it in the kind you name.
//   - [MulVec] applies it to a vector once, and [Prepare] sets up for many products.
//
// Stored matrices come from packages coo, csr, csc, dense, diag and fill, or
// from files through packages mtx and npz. Any kinds and element types can be mixed.
//
// Package solve has iterative methods, device runs one function on the CPU or a
// GPU, and dist spreads the work over MPI ranks.
//
// # Rules
//
// A result has the widest precision of its operands and is complex if any is.
// Identities, zero matrices and the scalar of Scale widen nothing.
//
// Matrices are immutable. They borrow the slices that they are made from, so
// those must not be changed afterwards.
//
// CSR and CSC are always sorted and free of duplicates. Stored and computed
// zeros stay until [Prune] drops them, except that kron and conversion to a
// sparse kind skip the exact zeros of a diagonal, fill or dense operand. Absent
// entries contribute nothing, even against NaN.
//
// Results repeat bit for bit, whatever the number of threads. The file
// docs/rules.md has the rules in full.
package spargo
