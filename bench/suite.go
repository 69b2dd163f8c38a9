package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spargo-la/spargo/mtx"
	"github.com/spargo-la/spargo/promote"
)

// group is the rows that share one workload.
type group struct {
	workload
	rows []row
}

// row is a job with its target.
type row struct {
	job    string
	target target
}

// targetFor returns the target when type t is asked for.
func (r row) targetFor(t promote.Type) target {
	if t != promote.Float64 { // the other types have only to keep up
		return target{Alone: r.target.Alone}
	}
	goal := r.target
	if j := jobs[r.job]; j.Op == "prepared" && j.Operands[0] != "model" {
		goal.SetUp = 30
	}
	return goal
}

func on(kind string, size int, rows ...row) group {
	return group{workload{kind: kind, size: size}, slices.Clone(rows)} // the flags delete rows in place
}

func (g group) and(rows ...row) group {
	g.rows = append(g.rows, rows...)
	return g
}

// plain returns rows whose only target is to be no slower than the peers.
func plain(jobs ...string) (rows []row) {
	for _, j := range jobs {
		rows = append(rows, row{job: j})
	}
	return rows
}

const setNames = "full, small, mesh, files, algebra, operators, products, solvers, shapes, sweep"

// suite returns the groups of one value of the -size flag.
func suite(set string, onGPU bool) ([]group, error) {
	size := func(cpu, gpu int) int {
		if onGPU {
			return gpu
		}
		return cpu
	}
	switch set {
	case "full":
		if onGPU {
			return fullGPU(), nil
		}
		return fullCPU(), nil
	case "small":
		return small(), nil
	case "mesh":
		return []group{on("mesh", size(18, 21), general()...)}, nil
	case "files":
		return files(os.Getenv("SPARGO_MATRICES"))
	case "algebra":
		return algebra(size, onGPU), nil
	case "operators":
		return operators(size, onGPU), nil
	case "products":
		return products(size, onGPU), nil
	case "solvers":
		return solvers(onGPU), nil
	case "shapes":
		return shapes(size(7, 8)), nil
	case "sweep":
		return sweep(size(7, 8), onGPU), nil
	}
	return nil, fmt.Errorf("-size %q is none of %s", set, setNames)
}

func fullGPU() []group {
	large := func(kind string, size int, spmv float64) group {
		return on(kind, size, row{"add", meanFaster(6)}, row{"add-shifted", meanFaster(6)},
			row{"add-diagonal", meanFaster(10)}, row{"spmv", faster(spmv)}, row{job: "spmv-once"},
			row{"triplets", faster(15)}, row{job: "transpose"}, row{"hstack", ofFloor(0.6)}, row{"hadamard", faster(2)})
	}
	assemble, spmm, square := row{"assemble", ofFloor(0.2)}, row{"spmm", meanFaster(2.5)}, row{"square", meanFaster(4)}
	kron := ofFloor(0.7)
	return []group{
		on("stencil27", 64, row{"kron-identity", kron}, row{"identity-kron", kron}, row{"kron-diagonal", kron}),
		on("poisson7", 24, row{"kron-random", kron}),
		on("random", 100, row{"kron-identity10", faster(30)}),
		on("dense", 16384, row{"dense-diagonal", ofFloor(0.85)}),
		on("slice", 1024, row{"upload", target{Rate: 25e9}}, row{"download", target{Rate: 25e9}}),
		large("poisson7", 256, 3.5).and(spmm, assemble),
		large("stencil27", 160, 1.4).and(spmm),
		large("elastic", 64, 1.4).and(spmm),
		large("heisenberg", 24, 3.5).and(assemble, row{"apply", faster(5)}),
		large("rmat", 22, 1.3),
		on("poisson7", 160, square),
		on("stencil27", 80, square),
		on("elastic", 32, square),
		on("heisenberg", 20, square),
		on("rmat", 16, square),
		on("lindblad", 4, plain("assemble", "apply")...),
		on("lindblad", 5, plain("assemble", "apply")...),
		on("lindblad", 6, plain("assemble", "apply")...),
		on("lindblad", 7, assemble, row{"apply", faster(4)}),
		on("lindblad", 8, row{"apply", within(5e-3)}),
	}
}

func fullCPU() []group {
	large := func(kind string, size int, spmv float64) group {
		return on(kind, size, row{"add", faster(2)}, row{"add-shifted", faster(2)}, row{job: "add-diagonal"},
			row{"spmv", faster(spmv)}, row{job: "spmv-once"}, row{"spmm", faster(1.3)},
			row{"triplets", faster(2.5)}, row{"transpose", faster(1.5)}, row{job: "hstack"}, row{job: "hadamard"})
	}
	assemble, apply := row{"assemble", faster(10)}, row{"apply", faster(3)}
	square, kron := row{"square", faster(1.5)}, faster(2.5)
	saved := append([]row{{"read", faster(1.5)}}, plain("write", "read-npz", "write-npz", "read-npz-stored", "write-npz-stored")...)
	return []group{
		on("poisson7", 56, row{"kron-identity", kron}),
		on("stencil27", 36, row{"kron-identity", kron}, row{"identity-kron", kron}, row{"kron-diagonal", kron}),
		on("rmat", 16, row{"kron-identity", kron}),
		on("poisson7", 12, row{"kron-random", kron}),
		on("dense", 4096, row{job: "dense-diagonal"}),
		large("poisson7", 128, 3).and(square, row{job: "assemble"}),
		large("stencil27", 80, 1.2).and(square),
		large("elastic", 40, 1.2),
		large("heisenberg", 20, 3).and(assemble, apply),
		large("rmat", 20, 1.1),
		on("lindblad", 4, assemble, apply),
		on("lindblad", 5, assemble, apply),
		on("lindblad", 6, assemble, apply),
		on("poisson7", 96, saved...),
		on("stencil27", 48, saved...),
		on("rmat", 18, saved...),
		on("stencil27", 22, saved...), // a tenth of the entries, to show that time follows size
	}
}

func algebra(size func(cpu, gpu int) int, onGPU bool) []group {
	all := func(kind string, size int) group {
		g := on(kind, size, plain("vstack", "block", "block-diag", "slice-rows", "slice",
			"permute-rows", "permute", "select-cols", "triu", "real", "diagonal", "trace", "row-sums", "col-sums",
			"norm-one", "norm-inf", "norm-frobenius", "norm-max", "is-symmetric", "map", "solve", "add-again")...)
		if !onGPU {
			g = g.and(plain("random", "entries")...)
		}
		return g
	}
	triplets, square := row{"triplets-again", faster(5)}, row{job: "square-again"}
	return []group{
		all("poisson7", size(128, 256)).and(triplets),
		all("rmat", size(20, 22)).and(triplets),
		on("elements", size(56, 120), row{"elements-again", faster(5)}),
		on("poisson7", size(96, 160), square),
		on("rmat", size(14, 16), square),
		all("poisson7", 3).and(row{job: "triplets-again"}, square),
		all("rmat", 10).and(row{job: "triplets-again"}, square),
		all("poisson7", 28).and(row{job: "triplets-again"}, square),
		on("elements", 4, row{job: "elements-again"}),
	}
}

func operators(size func(cpu, gpu int) int, onGPU bool) []group {
	alone := target{Alone: true}
	assemble, apply := row{"assemble", alone}, row{job: "apply"}
	groups := []group{
		on("longrange", size(17, 20), assemble, apply),
		on("mixed", size(13, 15), assemble, apply),
		on("lattice", size(6, 7), assemble, apply),
		on("jaynes", size(21, 24), assemble, apply),
		on("pauli", size(20, 23), assemble, apply),
		on("poisson7", size(128, 256), apply),
		on("heisenberg", size(20, 24), row{"update", within(100e-6)}),
	}
	if onGPU {
		groups = append(groups, group{workload{kind: "heisenberg", size: 32, elem: promote.Float32}, []row{{"apply-sampled", alone}}})
	}
	return groups
}

func products(size func(cpu, gpu int) int, onGPU bool) []group {
	common := func(kind string, size int) group {
		return on(kind, size, plain("spmv-adjoint", "spmv-transposed", "add-four")...)
	}
	groups := []group{
		common("poisson7", size(128, 256)),
		common("rmat", size(20, 22)).and(row{job: "spmm"}),
		on("elastic", size(40, 64), plain("spmm2", "spmm5", "spmm64", "spmm256")...),
	}
	if onGPU {
		groups = append(groups, on("rmat", 24, plain("spmv", "spmv-once")...), on("poisson7", firstResultSize, row{"start", within(1.5)}))
	}
	return groups
}

func solvers(onGPU bool) []group {
	others := plain("jacobi20", "minres20", "bicgstab20", "gmres40", "lsmr40")
	multigrid := row{"multigrid", faster(1)}
	evolving := func(spins int, evolve row) group {
		return group{workload{kind: "heisenberg", size: spins, phases: true}, []row{evolve}}
	}
	if onGPU {
		evolve := row{"evolve", target{Alone: true}}
		return []group{
			on("poisson7", 10, others...),
			on("poisson7", 32, row{"cg100", faster(10)}),
			on("poisson7", 128, row{"cg100", faster(4)}),
			on("poisson7", 256, row{"cg100", faster(3)}, row{job: "cg"}, multigrid).and(others...),
			on("heisenberg", 24, row{"ground", faster(3)}),
			on("zeeman", 22, row{job: "lowest4"}),
			evolving(24, evolve),
			on("lindblad", 7, evolve),
		}
	}
	cg100, cg, ground, evolve := row{"cg100", faster(3)}, row{"cg", faster(3)}, row{"ground", faster(3)}, row{"evolve", faster(3)}
	return []group{
		on("poisson7", 10, others...),
		on("poisson7", 32, cg100),
		on("poisson7", 64, cg),
		on("poisson7", 128, cg100, cg, multigrid).and(others...),
		on("heisenberg", 16, ground),
		on("heisenberg", 20, ground),
		on("zeeman", 16, row{job: "lowest4"}),
		evolving(16, evolve),
		evolving(20, evolve),
		on("lindblad", 4, evolve),
		on("lindblad", 5, evolve),
	}
}

// anyShape returns the rows for any sparse matrix, and general those for a square one.
func anyShape() []row { return plain("spmv", "spmv-once", "spmm", "triplets", "transpose") }

func general() []row {
	return append(anyShape(), plain("add", "add-shifted", "add-diagonal", "square", "hstack", "hadamard")...)
}

func small() []group {
	groups := []group{on("random", 100, row{job: "kron-identity10"}), on("dense", 10, row{job: "dense-diagonal"})}
	add := func(kind string, sizes ...int) {
		for _, size := range sizes {
			g := on(kind, size, plain("kron-identity", "identity-kron", "kron-diagonal")...).and(general()...)
			if models[kind] != nil {
				g = g.and(plain("assemble", "apply")...)
			}
			groups = append(groups, g)
		}
	}
	add("poisson7", 3, 6, 12, 28)
	add("stencil27", 4, 16)
	add("elastic", 4)
	add("heisenberg", 4, 12)
	add("rmat", 4, 10)
	add("lindblad", 2, 3)
	add("mesh", 10)
	return groups
}

func files(root string) (groups []group, err error) {
	paths, _ := filepath.Glob(filepath.Join(root, "real", "*.mtx"))
	if root == "" || len(paths) == 0 {
		return nil, errors.New("-size files needs Matrix Market files in $SPARGO_MATRICES/real")
	}
	for _, path := range paths {
		m, err := mtx.ReadFile(path)
		if err != nil {
			return nil, err
		}
		g := group{workload{kind: strings.TrimSuffix(filepath.Base(path), ".mtx"), file: m}, anyShape()}
		if rows, cols := m.Dims(); rows == cols {
			g.rows = general()
		}
		groups = append(groups, g.and(row{job: "kron-diagonal"}))
	}
	return groups, nil
}
