package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spargo-la/spargo/promote"
)

// shapeJobs returns the jobs that suit a shape and have a peer.
func shapeJobs(shape string) []string {
	jobs := []string{"spmv", "spmv-once", "spmv-transposed", "spmv-adjoint", "spmm5", "transpose",
		"add-lowered", "hadamard-lowered", "hstack-lowered", "vstack-lowered", "kron-identity2", "identity2-kron",
		"band-times", "times-band", "slice-rows", "slice", "permute-rows", "select-cols", "triu",
		"diagonal", "row-sums", "col-sums", "norm-one", "norm-inf", "norm-frobenius", "norm-max", "map"}
	switch shape {
	case "tall":
		return append(jobs, "gram-cols")
	case "wide":
		return append(jobs, "gram-rows")
	case "even": // its square would be eight times its size
	default:
		jobs = append(jobs, "square")
	}
	return append(jobs, "add-diagonal", "permute", "trace", "is-symmetric")
}

// shapes returns every shape as CSR, beside the peers.
func shapes(largest int) (groups []group) {
	for _, name := range shapeNames {
		for _, size := range []int{2, 5, largest} {
			groups = append(groups, on(name, size, plain(shapeJobs(name)...)...).and(plain("triplets", "real")...))
		}
	}
	return groups
}

// sweep returns every job in every shape, kind and type, with no peers.
func sweep(largest int, onGPU bool) (groups []group) {
	shapesOf := map[string][]string{"csr": shapeNames, "csc": shapeNames, "coo": shapeNames,
		"dense": {"even", "tall", "wide"}, "diag": {"even"}, "fill": {"even"}}
	for t := promote.Float16; t <= promote.Complex128; t++ {
		for _, kind := range []string{"csr", "csc", "coo", "dense", "diag", "fill"} {
			for _, name := range shapesOf[kind] {
				var rows []row
				for _, j := range sweptJobs(name, kind, onGPU) {
					rows = append(rows, row{j, target{Alone: true}})
				}
				for _, size := range []int{2, 5, largest} {
					overflows := func(r row) bool { return t == promote.Float16 && size == largest && strings.HasPrefix(r.job, "gram") }
					groups = append(groups, group{workload{kind: name, size: size, storedAs: kind, elem: t}, slices.DeleteFunc(slices.Clone(rows), overflows)})
				}
			}
		}
	}
	return groups
}

func sweptJobs(shape, kind string, onGPU bool) []string {
	jobs := append(shapeJobs(shape), "to-csr", "scale", "adjoint", "imag", "convert", "prune", "block-diag-lowered", "prepare")
	if shape != "tall" && shape != "wide" {
		jobs = append(jobs, "kron-sum", "apply-kron-sum")
		if kind != "dense" && (shape != "hub" || !onGPU) { // hub is one chain of dependent rows
			jobs = append(jobs, "solve")
		}
	}
	if kind == "csr" {
		jobs = append(jobs, "add-lowered-again")
	}
	if !onGPU {
		jobs = append(jobs, "to-csc", "to-coo", "entries")
	}
	return jobs
}

// outliers prints the swept rows that are furthest from their floor. The time
// of the same row at the smallest size counts as overhead.
func (t table) outliers(results []*result) {
	const shown, noticeable, leastOverhead = 60, 100e-6, 20e-6
	type outlier struct {
		*result
		floors float64
	}
	var worst []outlier
	overhead := map[string]float64{}
	for _, r := range results {
		if r.series == "" || r.Floor == 0 {
			continue
		}
		if r.size == 2 {
			overhead[r.series] = r.Ours.Seconds
		} else if extra := r.Ours.Seconds - overhead[r.series]; extra > noticeable {
			worst = append(worst, outlier{r, extra / (r.Floor + max(overhead[r.series], leastOverhead))})
		}
	}
	slices.SortFunc(worst, func(a, b outlier) int { return cmp.Compare(b.floors, a.floors) })
	if len(worst) > 0 {
		fmt.Fprint(t.out, "\n| furthest from the floor | ours | floors |\n| --- | --: | --: |\n")
	}
	for _, o := range worst[:min(shown, len(worst))] {
		fmt.Fprintf(t.out, "| %s/%s | %s | %s |\n", o.Job, o.Workload, duration(o.Ours.Seconds), figure(o.floors, ""))
	}
}

// tooSlow reports whether r would pass the limit if its time grew with its size
// as it did between the two smaller sizes.
func tooSlow(r *result, earlier []*result, seconds float64) bool {
	times := map[int]float64{}
	for _, e := range earlier {
		if e.series == r.series {
			times[e.size] = e.Ours.Seconds
		}
	}
	return r.series != "" && times[2] > 0 && (times[5]-times[2])*math.Pow10(r.size-5) > seconds
}
