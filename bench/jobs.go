package main

import (
	"math"
	"strings"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// job is an operation on named operands. A peer takes part if it has a method
// called Op.
type job struct {
	Op       string   `json:"op"`
	Operands []string `json:"operands"`
	Columns  int      `json:"columns"` // of the block in a product
	problem
	// again makes Spargo use an Assembler, and its fresh assembly the only peer.
	again bool
}

func do(op string, operands ...string) job { return job{Op: op, Operands: operands} }

func (j job) times(columns int) job { j.Columns = columns; return j }
func (j job) repeated() job         { j.again = true; return j }

// rival returns Spargo's plainer way, and its name, for a job that has no other peer.
func (j job) rival() (name string, plainer job) {
	switch {
	case j.again:
		name, j.again = "Spargo afresh", false
	case j.Preconditioner == "multigrid":
		name, j.Preconditioner = "plain CG", ""
	}
	return name, j
}

// jobs has the first half of every row's name.
var jobs = map[string]job{
	"kron-identity":   do("kron", "a", "identity16"),
	"identity-kron":   do("kron", "identity16", "a"),
	"kron-identity10": do("kron", "a", "identity10"),
	"kron-diagonal":   do("kron", "a", "diagonal16"),
	"kron-random":     do("kron", "a", "random"),
	"assemble":        do("assemble", "model"),
	"add":             do("add", "a", "transposed"),
	"add-shifted":     do("add", "a", "shifted"),
	"add-diagonal":    do("add", "a", "diagonal"),
	"add-four":        do("add", "a", "transposed", "shifted", "lowered"),
	"dense-diagonal":  do("add_dense", "a", "diagonal"),
	"square":          do("mul", "a", "a"),
	"triplets":        do("compress", "triplets"),
	"transpose":       do("transpose", "a"),

	"triplets-again": do("compress", "triplets").repeated(),
	"elements-again": do("compress", "elements").repeated(),
	"add-again":      do("add", "a", "shifted").repeated(),
	"square-again":   do("mul", "a", "a").repeated(),

	"spmv":            do("prepared", "a").times(1),
	"spmv-adjoint":    do("prepared", "adjoint").times(1),
	"spmv-once":       do("unprepared", "a").times(1),
	"spmv-transposed": do("unprepared", "flipped").times(1),
	"spmm2":           do("prepared", "a").times(2),
	"spmm5":           do("prepared", "a").times(5),
	"spmm":            do("prepared", "a").times(16),
	"spmm64":          do("prepared", "a").times(64),
	"spmm256":         do("prepared", "a").times(256),
	"apply":           do("prepared", "model").times(1),
	"apply-sampled":   do("sampled", "model"),
	"update":          do("update", "model", "drive"),
	"solve":           do("solve", "triangle").times(1),

	"hstack":         do("hstack", "a", "transposed"),
	"vstack":         do("vstack", "a", "transposed"),
	"block":          do("block", "a", "transposed", "a"),
	"block-diag":     do("block_diag", "a", "transposed"),
	"hadamard":       do("hadamard", "a", "transposed"),
	"slice-rows":     do("slice_rows", "a"),
	"slice":          do("slice", "a"),
	"permute-rows":   do("permute_rows", "a"),
	"permute":        do("permute", "a"),
	"select-cols":    do("select_cols", "a"),
	"triu":           do("triu", "a"),
	"real":           do("real", "complex"),
	"map":            do("map", "a"),
	"diagonal":       do("diagonal", "a"),
	"trace":          do("trace", "a"),
	"row-sums":       do("row_sums", "a"),
	"col-sums":       do("col_sums", "a"),
	"norm-one":       do("norm_one", "a"),
	"norm-inf":       do("norm_inf", "a"),
	"norm-frobenius": do("norm_frobenius", "a"),
	"norm-max":       do("norm_max", "a"),
	"is-symmetric":   do("is_symmetric", "a"),
	"random":         do("random", "a"),
	"entries":        do("entries", "a"),

	"add-lowered":        do("add", "a", "lowered"),
	"add-lowered-again":  do("add", "a", "lowered").repeated(),
	"hadamard-lowered":   do("hadamard", "a", "lowered"),
	"hstack-lowered":     do("hstack", "a", "lowered"),
	"vstack-lowered":     do("vstack", "a", "lowered"),
	"block-diag-lowered": do("block_diag", "a", "lowered"),
	"kron-identity2":     do("kron", "a", "identity2"),
	"identity2-kron":     do("kron", "identity2", "a"),
	"kron-sum":           do("kron_sum", "a", "band2"),
	"apply-kron-sum":     do("prepared_sum", "a", "band2").times(1),
	"band-times":         do("mul", "band_rows", "a"),
	"times-band":         do("mul", "a", "band_cols"),
	"gram-rows":          do("mul", "a", "transposed"),
	"gram-cols":          do("mul", "transposed", "a"),
	"to-csr":             do("to_csr", "a"),
	"to-csc":             do("to_csc", "a"),
	"to-coo":             do("to_coo", "a"),
	"scale":              do("scale", "a"),
	"adjoint":            do("assemble", "adjoint"),
	"imag":               do("imag", "complex"),
	"convert":            do("convert", "a"),
	"prune":              do("prune", "a"),
	"prepare":            do("prepare", "a"),

	"cg":         linear("cg", 0),
	"cg100":      linear("cg", 100),
	"multigrid":  linear("cg", 0).preconditioned("multigrid"),
	"jacobi20":   linear("cg", 20).preconditioned("jacobi"),
	"minres20":   linear("minres", 20),
	"bicgstab20": linear("bicgstab", 20),
	"gmres40":    linear("gmres", 40),
	"lsmr40":     linear("lsmr", 40),
	"ground":     lowest(1),
	"lowest4":    lowest(4),
	"evolve":     do("evolve", "model"),

	"upload":   do("upload"),
	"download": do("download"),
	"start":    do("start"),

	"read":             do("read_mtx"),
	"write":            do("write_mtx"),
	"read-npz":         do("read_npz"),
	"write-npz":        do("write_npz"),
	"read-npz-stored":  do("read_stored"),
	"write-npz-stored": do("write_stored"),
}

// trial is a job made ready to be timed.
type trial struct {
	// run does the work and returns what it made, if anything.
	run func() any
	// output turns that into a vector to check. It is nil if run makes a matrix.
	output func(made any) (y vector, n int)
	// export turns a matrix of another library into one of Spargo's.
	export func(made any) spargo.Matrix
	// setUp repeats the work that was done once for all runs.
	setUp func()
	// reached says how far an iterative method came. Such a job has no floor.
	reached func(made any) convergence
	// slack is as in digest.
	slack float64
	// moved is the size of the inputs and of a vector output, for the floor.
	moved int
	// carried is the size of a file or transfer, which has a rate instead of a floor.
	carried int
}

func (o *operands[T]) trial(j job) trial {
	var in []spargo.Matrix
	moved := 0
	for _, name := range j.Operands {
		m := o.get(name)
		in, moved = append(in, m.Matrix), moved+m.bytes
	}
	t := o.operation(j, in)
	if t.reached == nil {
		t.moved += moved
	}
	return t
}

func (o *operands[T]) operation(j job, in []spargo.Matrix) trial {
	toCSR := o.form()
	if j.again {
		toCSR = forRow(o, o.dev.Assembler()).call
	}
	switch j.Op {
	case "kron":
		return form(toCSR, kron.Product(in...))
	case "kron_sum":
		return form(toCSR, kron.Sum(in...))
	case "prepared_sum":
		return o.prepared(kron.Sum(in...), j.Columns)
	case "prepare":
		return o.preparing(in[0])
	case "add":
		return form(toCSR, spargo.Add(in...))
	case "add_dense":
		return form(o.dev.Eval, spargo.Add(in...))
	case "mul":
		return form(toCSR, spargo.Mul(in...))
	case "transpose":
		return form(toCSR, spargo.Transpose(in[0]))
	case "assemble", "compress":
		return form(toCSR, in[0])
	case "unprepared":
		return o.product(in[0], j.Columns, func(y, x vector, k int) { o.dev.Mul(y, in[0], x, k) })
	case "prepared":
		return o.prepared(in[0], j.Columns)
	case "sampled":
		return o.sampled(in[0])
	case "update":
		return o.update(in[0], in[1])
	case "solve":
		return o.product(in[0], j.Columns, forRow(o, o.dev.Solver(in[0])).call)
	case "linear", "lowest", "evolve":
		return o.iterative(j, in[0])
	case "upload", "download":
		return o.transfer(j.Op == "upload")
	case "read_mtx", "read_npz", "read_stored":
		return o.read(strings.TrimPrefix(j.Op, "read_"))
	case "write_mtx", "write_npz", "write_stored":
		return o.write(strings.TrimPrefix(j.Op, "write_"))
	case "start":
		return o.start()
	}
	return o.algebra(j.Op, in)
}

func form(how formFunc, m spargo.Matrix) trial {
	return trial{run: func() any { return how(m) }}
}

func (o *operands[T]) product(m spargo.Matrix, k int, mul blockFunc) trial {
	rows, cols := m.Dims()
	x, y := o.noise(inputStream, cols*k), forRow(o, o.dev.Zeros(rows*k))
	return trial{
		run:    func() any { mul(y, x, k); return nil },
		output: func(any) (vector, int) { return y, rows * k },
		moved:  (rows + cols) * k * elem.Size(promote.Of[T]()),
	}
}

func (o *operands[T]) prepared(m spargo.Matrix, k int) trial {
	t := o.product(m, k, forRow(o, o.dev.Prepare(m)).call)
	t.setUp = func() { forRow(o, o.dev.Prepare(m)) }
	return t
}

// preparing times the set-up of a product.
func (o *operands[T]) preparing(m spargo.Matrix) trial {
	return trial{
		run: func() any { return o.dev.Prepare(m) },
		output: func(op any) (vector, int) {
			product := o.product(m, 1, op.(operator).call)
			return product.output(product.run())
		},
	}
}

// update gives h0 + f·h1 a new f in each run, and ends with one product.
func (o *operands[T]) update(h0, h1 spargo.Matrix) trial {
	now := 0.0
	next := func() spargo.Matrix {
		now += 0.01
		return spargo.Add(h0, spargo.Scale(math.Cos(now), h1))
	}
	op := forRow(o, o.dev.Prepare(next()))
	product := o.product(h0, 1, op.call)
	return trial{
		run:    func() any { op.update(next()); return nil },
		output: func(any) (vector, int) { return product.output(product.run()) },
	}
}

// transfer copies a slice of o.size MiB to or from a GPU.
func (o *operands[T]) transfer(up bool) trial {
	n := o.size << 20 / elem.Size(promote.Of[T]())
	t := trial{carried: o.size << 20}
	if up {
		host, v := noise[T](inputStream, n), forRow(o, o.dev.Zeros(n)).(*gpu.Vector[T])
		t.run = func() any { check(v.Write(host)); return nil }
		t.output = func(any) (vector, int) { return v, n }
	} else {
		host, v := make([]T, n), o.noise(inputStream, n).(*gpu.Vector[T])
		t.run = func() any { check(v.Read(host)); return nil }
		t.output = func(any) (vector, int) { return forRow(o, o.dev.Vector(host)), n }
	}
	return t
}
