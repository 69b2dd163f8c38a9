// Package interop converts between Spargo's matrices and those of gonum and of
// github.com/james-bowman/sparse.
//
// [FromGonum] takes the matrices of both libraries, and [FromGonumComplex]
// gonum's complex ones. Dense and diagonal ones are borrowed where their layout
// allows, and sparse and banded ones are never read cell by cell.
//
// [ToGonum] and [ToGonumComplex] return read-only views. [ToBowmanCSR] and its
// like return copies, because that library writes to its arrays.
//
// The file docs/interop.md has a table of what each type becomes.
package interop
