package main

import (
	"os"
	"path/filepath"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/mtx"
	"github.com/spargo-la/spargo/promote"
)

// job is an operation on named operands. A peer takes part if it has a method
// called Op.
type job struct {
	Op       string   `json:"op"`
	Operands []string `json:"operands"`
	Columns  int      `json:"columns"` // of the block in a product
}

// jobs has the first half of every row's name.
var jobs = map[string]job{
	"kron-identity":   {"kron", []string{"a", "identity16"}, 0},
	"identity-kron":   {"kron", []string{"identity16", "a"}, 0},
	"kron-identity10": {"kron", []string{"a", "identity10"}, 0},
	"kron-diagonal":   {"kron", []string{"a", "diagonal16"}, 0},
	"kron-random":     {"kron", []string{"a", "random"}, 0},
	"assemble":        {"assemble", []string{"model"}, 0},
	"add":             {"add", []string{"a", "transposed"}, 0},
	"add-shifted":     {"add", []string{"a", "shifted"}, 0},
	"add-diagonal":    {"add", []string{"a", "diagonal"}, 0},
	"dense-diagonal":  {"add_dense", []string{"a", "diagonal"}, 0},
	"square":          {"mul", []string{"a", "a"}, 0},
	"triplets":        {"compress", []string{"triplets"}, 0},
	"transpose":       {"transpose", []string{"a"}, 0},
	"spmv":            {"prepared", []string{"a"}, 1},
	"spmm":            {"prepared", []string{"a"}, 16},
	"apply":           {"prepared", []string{"model"}, 1},
	"spmv-once":       {"unprepared", []string{"a"}, 1},
	"upload":          {"upload", nil, 0},
	"download":        {"download", nil, 0},
	"read":            {"read", nil, 0},
}

// trial is a job made ready to be timed.
type trial struct {
	// run does the work and returns the matrix that it made, if any.
	run func() spargo.Matrix
	// output returns the vector that run wrote, if it makes no matrix.
	output func() (y vector, n int)
	// setUp repeats the work that was done once for all runs.
	setUp func()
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
	form := func(how func(spargo.Matrix) spargo.Matrix, m spargo.Matrix) trial {
		return trial{run: func() spargo.Matrix { return how(m) }, moved: moved}
	}
	switch j.Op {
	case "kron":
		return form(o.dev.toCSR, kron.Product(in...))
	case "add":
		return form(o.dev.toCSR, spargo.Add(in...))
	case "add_dense":
		return form(o.dev.eval, spargo.Add(in...))
	case "mul":
		return form(o.dev.toCSR, spargo.Mul(in...))
	case "transpose":
		return form(o.dev.toCSR, spargo.Transpose(in[0]))
	case "assemble", "compress":
		return form(o.dev.toCSR, in[0])
	case "unprepared":
		return o.product(in[0], moved, j.Columns, func(y, x vector, k int) { o.dev.mul(y, in[0], x, k) })
	case "prepared":
		op, mul := o.dev.prepare(in[0])
		forRow(o, op)
		t := o.product(in[0], moved, j.Columns, mul)
		t.setUp = func() {
			again, _ := o.dev.prepare(in[0])
			forRow(o, again)
		}
		return t
	case "upload", "download":
		return o.transfer(j.Op == "upload")
	case "read":
		return o.read()
	}
	panic("unknown operation " + j.Op)
}

func (o *operands[T]) product(m spargo.Matrix, moved, k int, mul func(y, x vector, k int)) trial {
	rows, cols := m.Dims()
	x, y := o.noise(inputStream, cols*k), forRow(o, o.dev.zeros(rows*k))
	return trial{
		run:    func() spargo.Matrix { mul(y, x, k); return nil },
		output: func() (vector, int) { return y, rows * k },
		moved:  moved + (rows+cols)*k*elem.Size(promote.Of[T]()),
	}
}

// transfer copies a slice of o.size MiB to or from a GPU.
func (o *operands[T]) transfer(up bool) trial {
	n := o.size << 20 / elem.Size(promote.Of[T]())
	t := trial{carried: o.size << 20}
	if up {
		host, v := noise[T](inputStream, n), forRow(o, o.dev.zeros(n)).(*gpu.Vector[T])
		t.run = func() spargo.Matrix { check(v.Write(host)); return nil }
		t.output = func() (vector, int) { return v, n }
	} else {
		host, v := make([]T, n), o.noise(inputStream, n).(*gpu.Vector[T])
		t.run = func() spargo.Matrix { check(v.Read(host)); return nil }
		t.output = func() (vector, int) { return forRow(o, o.dev.vector(host)), n }
	}
	return t
}

// read parses the workload from a file, which stays for the peers.
func (o *operands[T]) read() trial {
	path := filepath.Join(o.folder, "a.mtx")
	check(mtx.WriteFile(path, o.hostCSR()))
	return trial{
		run:     func() spargo.Matrix { return must(mtx.ReadFile(path)) },
		carried: int(must(os.Stat(path)).Size()),
	}
}
