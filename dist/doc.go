// Package dist spreads operators and vectors over the ranks of an MPI job, by
// contiguous blocks of rows. It loads the system's Open MPI or MPICH, on Linux.
// Start the program with mpirun.
//
// An [Operator] and its [Vector]s go to the methods of package solve as they are.
// Each rank keeps its part on the CPU or on a GPU.
//
// A call that is collective must be made by all ranks, in the same order. If it
// fails on one rank it fails on all, and the ranks can go on afterwards.
package dist
