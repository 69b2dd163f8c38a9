package main

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/mtx"
	"github.com/spargo-la/spargo/npz"
)

// fileFormat is a way to keep the workload in a file.
type fileFormat struct {
	name  string // of the file, as in peers/peer_scipy.py
	read  func(path string) (spargo.Matrix, error)
	write func(path string, m spargo.Matrix) error
}

var fileFormats = map[string]fileFormat{
	"mtx":    {"a.mtx", mtx.ReadFile, func(path string, m spargo.Matrix) error { return mtx.WriteFile(path, m) }},
	"npz":    {"a.npz", npz.ReadFile, func(path string, m spargo.Matrix) error { return npz.WriteFile(path, m) }},
	"stored": {"stored.npz", npz.ReadFile, func(path string, m spargo.Matrix) error { return npz.WriteFile(path, m, npz.Uncompressed) }},
}

// read parses the workload from a file, which stays for the peers.
func (o *operands[T]) read(format string) trial {
	f := fileFormats[format]
	path := filepath.Join(o.folder, f.name)
	check(f.write(path, o.hostCSR()))
	if format == "npz" && o.python != "" { // users read SciPy's compression, which is slower to undo than ours
		const script = "import sys, scipy.sparse as s; s.save_npz(sys.argv[1], s.load_npz(sys.argv[1]))"
		check(exec.Command(o.python, "-c", script, path).Run())
	}
	return trial{
		run:     func() any { return must(f.read(path)) },
		carried: int(must(os.Stat(path)).Size()),
	}
}

// write saves the workload. What reads back is the result to check.
func (o *operands[T]) write(format string) trial {
	f, m := fileFormats[format], o.hostCSR()
	path := filepath.Join(o.folder, f.name)
	check(f.write(path, m))
	return trial{
		run:     func() any { check(f.write(path, m)); return nil },
		export:  func(any) spargo.Matrix { return must(f.read(path)) },
		carried: int(must(os.Stat(path)).Size()),
	}
}
