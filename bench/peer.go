package main

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

//go:embed peers/*.py
var scripts embed.FS

// peerTimeout ends a peer that hangs.
const peerTimeout = 3 * time.Minute

// peers is the Python process that runs the other libraries. It answers each
// line of JSON with a line for each measurement and a last one that has Done set.
type peers struct {
	python, device, folder string

	cmd      *exec.Cmd // nil when not running
	requests io.WriteCloser
	replies  *json.Decoder
	holds    string // the workload that the process has loaded
}

// request asks for the peers' versions, to load a workload, or to time a job.
type request struct {
	Load   *load   `json:"load,omitempty"`
	Job    *job    `json:"job,omitempty"`
	Budget float64 `json:"budget,omitempty"`
}

// load describes a workload. Files has the CSR arrays, each in parts, of one
// that the peers cannot make themselves.
type load struct {
	Kind  string              `json:"kind"`
	Size  int                 `json:"size"`
	Type  string              `json:"type"`
	Shape [2]int              `json:"shape"`
	Files map[string][]string `json:"files"`
}

type reply struct {
	measurement
	Done     bool   `json:"done"`
	Versions string `json:"versions"`
}

// start launches the process without waiting for its imports.
func (p *peers) start() error {
	if _, err := os.Stat(filepath.Join(p.folder, "peers")); err != nil {
		if err := os.CopyFS(p.folder, scripts); err != nil {
			return err
		}
	}
	cmd := exec.Command(p.python, filepath.Join(p.folder, "peers", "main.py"), p.device, p.folder)
	cmd.Env, cmd.Stderr = peerEnvironment(), os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.requests, p.replies = cmd, in, json.NewDecoder(out)
	return nil
}

// peerEnvironment gives the peers our thread count and their best conditions.
func peerEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENBLAS_CORETYPE=") || strings.HasPrefix(v, "OPENBLAS_L2_SIZE=")
	})
	for _, library := range []string{"OMP", "MKL", "OPENBLAS"} {
		env = append(env, fmt.Sprintf("%s_NUM_THREADS=%d", library, runtime.GOMAXPROCS(0)))
	}
	return append(env,
		"GLIBC_TUNABLES=glibc.malloc.hugetlb=1", // huge pages, which Spargo asks for too
		"KMP_BLOCKTIME=5",                       // idle OpenMP threads spin this many ms
	)
}

// stop ends the process and returns how it ended.
func (p *peers) stop() error {
	if p.cmd == nil {
		return nil
	}
	cmd := p.cmd
	p.cmd, p.holds = nil, ""
	p.requests.Close()
	defer time.AfterFunc(5*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
	return cmd.Wait()
}

// ask returns the measurements that a request brings, and the last reply. If the
// process dies, those so far come with the error, and the next call starts another.
func (p *peers) ask(q request) (all []measurement, last reply, err error) {
	if p.cmd == nil {
		if err := p.start(); err != nil {
			return nil, last, err
		}
	}
	process := p.cmd.Process
	defer time.AfterFunc(peerTimeout, func() { _ = process.Kill() }).Stop()
	for err = json.NewEncoder(p.requests).Encode(q); err == nil; {
		var r reply
		if err = p.replies.Decode(&r); err != nil {
			break
		}
		if r.Done && r.Error != "" {
			return all, r, errors.Join(fmt.Errorf("%s %s; -python names another", p.python, r.Error), p.stop())
		}
		if r.Done {
			return all, r, nil
		}
		all = append(all, r.measurement)
	}
	return all, last, fmt.Errorf("%s stopped: %w", p.python, errors.Join(p.stop(), err))
}

// measurePeers times a job on every peer that has it.
func measurePeers[T elem.Number](p *peers, o *operands[T], j job, budget time.Duration) (all []measurement) {
	err := try(func() {
		if p.holds != o.String() {
			loadWorkload(p, o)
		}
		var err error
		all, _, err = p.ask(request{Job: &j, Budget: budget.Seconds()})
		check(err)
	})
	if err != nil {
		all = append(all, measurement{Name: "peers", Error: err.Error()})
	}
	return all
}

// madeByPeers lists the workloads that need no handing over.
var madeByPeers = []string{"poisson7", "heisenberg", "lindblad", "zeeman", "stencil27", "elastic", "dense", "slice"}

func loadWorkload[T elem.Number](p *peers, o *operands[T]) {
	l := load{Kind: o.kind, Size: o.size, Type: fmt.Sprintf("%T", *new(T))}
	if o.file != nil || !slices.Contains(madeByPeers, o.kind) {
		m := o.hostCSR()
		l.Shape[0], l.Shape[1] = m.Dims()
		folder, files := share(m)
		defer os.RemoveAll(folder)
		l.Files = files
	}
	_, _, err := p.ask(request{Load: &l})
	check(err)
	p.holds = o.String()
}

// unload frees the workload that the process holds.
func (p *peers) unload() {
	if p.holds != "" {
		p.holds = ""
		_, _, _ = p.ask(request{Load: &load{}}) // a process that fails here has freed it too
	}
}

// share writes m's arrays to a new folder, in memory if there is room.
func share[T elem.Number](m *csr.Matrix[T]) (folder string, files map[string][]string) {
	ptr, idx, v := m.Raw()
	arrays := map[string]store.Array{"ptr": store.Host(ptr), "idx": store.Host(idx), "values": store.Host(v)}
	var err error
	for _, parent := range []string{"/dev/shm", ""} {
		if folder, err = os.MkdirTemp(parent, "spargo-bench"); err != nil {
			continue
		}
		if files, err = writeParts(folder, arrays); err == nil {
			return folder, files
		}
		os.RemoveAll(folder)
	}
	panic(err)
}

// writeParts uses many files because writes to one are serialised.
func writeParts(folder string, arrays map[string]store.Array) (map[string][]string, error) {
	files := map[string][]string{}
	var paths []string
	var parts [][]byte
	for name, a := range arrays {
		files[name] = []string{}
		for part := range slices.Chunk(store.View[byte](a), 64<<20) {
			path := filepath.Join(folder, fmt.Sprint(len(paths)))
			files[name], paths, parts = append(files[name], path), append(paths, path), append(parts, part)
		}
	}
	errs := make([]error, len(parts))
	par.Each(len(parts), func(i int) { errs[i] = os.WriteFile(paths[i], parts[i], 0o600) })
	return files, errors.Join(errs...)
}
