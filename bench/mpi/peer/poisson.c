// Assembles and solves the benchmark's Poisson problem with PETSc, and prints one line of JSON.
//
// Usage: poisson ORDER TOLERANCE [PETSc options]
#include <petscksp.h>
#include <stdlib.h>
#include <sys/resource.h>

typedef struct {
  PetscInt *ptr, *idx, len;
  PetscScalar *val;
} Rows;

static PetscErrorCode allocate(Rows *m, PetscInt rows, PetscInt entries) {
  m->len = 0;
  return PetscMalloc3(rows + 1, &m->ptr, entries, &m->idx, entries, &m->val);
}

// PETSc's quickest way in: it adopts a rank's two blocks of CSR without copying them.
static PetscErrorCode assemble(PetscInt n, Mat *a) {
  PetscInt order = n * n * n, rows = PETSC_DECIDE, end;
  Rows own, outer;
  PetscCall(PetscSplitOwnership(PETSC_COMM_WORLD, &rows, &order));
  PetscCallMPI(MPI_Scan(&rows, &end, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  const PetscInt first = end - rows, offsets[] = {-n * n, -n, -1, 0, 1, n, n * n};
  PetscCall(allocate(&own, rows, 7 * rows));
  PetscCall(allocate(&outer, rows, 2 * (n * n + n + 1)));
  for (PetscInt i = first; i < end; i++) {
    const PetscInt x = i % n, y = i / n % n, z = i / n / n;
    const int present[] = {z > 0, y > 0, x > 0, 1, x < n - 1, y < n - 1, z < n - 1};
    own.ptr[i - first] = own.len, outer.ptr[i - first] = outer.len;
    for (int k = 0; k < 7; k++) {
      if (!present[k]) continue;
      const PetscInt j = i + offsets[k];
      Rows *m = j >= first && j < end ? &own : &outer;
      m->idx[m->len] = m == &own ? j - first : j;
      m->val[m->len++] = k == 3 ? 6 : -1;
    }
  }
  own.ptr[rows] = own.len, outer.ptr[rows] = outer.len;
  PetscCall(MatCreateMPIAIJWithSplitArrays(PETSC_COMM_WORLD, rows, rows, order, order, own.ptr, own.idx, own.val,
                                           outer.ptr, outer.idx, outer.val, a));
  char format[32];
  PetscBool converts;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-format", format, sizeof format, &converts));
  PetscCall(MatSetOption(*a, MAT_SPD, PETSC_TRUE));
  if (converts) PetscCall(MatConvert(*a, format, MAT_INPLACE_MATRIX, a));
  return PETSC_SUCCESS;
}

static double together(void) {
  MPI_Barrier(PETSC_COMM_WORLD);
  return MPI_Wtime();
}

static long peak_memory(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  long bytes = usage.ru_maxrss * 1024;
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_LONG, MPI_MAX, PETSC_COMM_WORLD);
  return bytes;
}

int main(int argc, char **argv) {
  Mat a;
  Vec x, b, r;
  KSP solver;
  PC jacobi;
  PetscInt iterations;
  PetscReal norm, residual, scale;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));

  const long resident = peak_memory();
  const double start = together();
  PetscCall(assemble(atoi(argv[1]), &a));
  PetscCall(MatCreateVecs(a, &x, &b));
  PetscCall(VecSet(b, 1));
  const double assembled = together();
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(KSPSetOperators(solver, a, a));
  PetscCall(KSPSetType(solver, KSPCG));
  PetscCall(KSPSetNormType(solver, KSP_NORM_UNPRECONDITIONED));
  PetscCall(KSPSetTolerances(solver, atof(argv[2]), 0, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPGetPC(solver, &jacobi));
  PetscCall(PCSetType(jacobi, PCJACOBI));
  PetscCall(KSPSetFromOptions(solver));
  PetscCall(KSPSolve(solver, b, x));
  const double solved = together();

  const long peak = peak_memory();
  PetscCall(KSPGetIterationNumber(solver, &iterations));
  PetscCall(VecDuplicate(b, &r));
  PetscCall(MatResidual(a, b, x, r));
  PetscCall(VecNorm(r, NORM_2, &residual));
  PetscCall(VecNorm(b, NORM_2, &scale));
  PetscCall(VecNorm(x, NORM_2, &norm));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "{\"Version\": \"PETSc %d.%d\", \"Assembly\": %.6f, \"Solve\": %.6f, \"Iterations\": %d, "
                        "\"Residual\": %.6e, \"Norm\": %.15e, \"Start\": %ld, \"Peak\": %ld}\n",
                        PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, assembled - start, solved - assembled,
                        (int)iterations, residual / scale, norm, resident, peak));
  return PetscFinalize();
}
