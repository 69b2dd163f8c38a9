// Bench times Spargo beside other sparse libraries, checks that their results
// agree, and prints a Markdown table. README.md has the workloads and the method.
//
// It exits with status 1 if Spargo failed a row or a result disagreed.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

type options struct {
	device, sizes, python, json string
	rows, skip                  *regexp.Regexp
	elem                        promote.Type
	peers, vendor, firstResult  bool
	budget, limit               time.Duration
}

func main() {
	if err := run(parseFlags(os.Args[1:]), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags(args []string) options {
	o := options{elem: promote.Float64}
	f := flag.NewFlagSet("bench", flag.ExitOnError)
	pattern := func(name, usage string, into **regexp.Regexp) {
		f.Func(name, usage, func(s string) (err error) { *into, err = regexp.Compile(s); return err })
	}
	f.StringVar(&o.device, "device", "cpu", "cpu or gpu")
	f.StringVar(&o.sizes, "size", "full", "sets of rows, separated by commas: "+setNames)
	pattern("run", "run only the rows that match this `regexp`, such as ^add.*/rmat", &o.rows)
	pattern("skip", "leave out the rows that match this `regexp`", &o.skip)
	f.Func("type", "element `type`: float16, float32, float64 (the default), complex64 or complex128", func(s string) error {
		for o.elem = promote.Float16; o.elem <= promote.Complex128; o.elem++ {
			if o.elem.String() == s {
				return nil
			}
		}
		return errors.New("not an element type")
	})
	f.BoolVar(&o.peers, "peers", true, "time the peers too")
	f.StringVar(&o.python, "python", "python3", "the Python that has the peers")
	f.BoolVar(&o.vendor, "vendor", false, "on a GPU, also time Spargo with the vendor's routines forced")
	f.DurationVar(&o.budget, "time", -1, "how long to repeat each measurement; if negative, 150ms on the CPU and 40ms on a GPU")
	f.DurationVar(&o.limit, "limit", 10*time.Second, "leave out a shape's largest row if its smaller sizes predict a longer run")
	f.StringVar(&o.json, "json", "", "also write every measurement to this `file`, one JSON object a line")
	f.BoolVar(&o.firstResult, firstResultFlag, false, "print one GPU result and exit, as the row named start does")
	_ = f.Parse(args) // it exits on an error
	if f.NArg() > 0 {
		f.Usage()
		os.Exit(2)
	}
	if o.budget < 0 {
		o.budget = 150 * time.Millisecond
		if o.device == "gpu" { // its times vary far less
			o.budget = 40 * time.Millisecond
		}
	}
	return o
}

// groups returns the selected rows.
func (o options) groups() (selected []group, err error) {
	for size := range strings.SplitSeq(o.sizes, ",") {
		groups, err := suite(size, o.device == "gpu")
		if err != nil {
			return nil, err
		}
		for _, g := range groups {
			g.rows = slices.DeleteFunc(g.rows, func(r row) bool {
				name := r.job + "/" + g.String()
				return o.rows != nil && !o.rows.MatchString(name) || o.skip != nil && o.skip.MatchString(name)
			})
			if len(g.rows) > 0 {
				selected = append(selected, g)
			}
		}
	}
	if len(selected) == 0 {
		return nil, errors.New("no row matches")
	}
	return selected, nil
}

// bench is one run of the program.
type bench struct {
	options
	machine        machine
	folder         string
	gpu, vendorGPU *gpu.Device // nil if not used
	others         *peers      // nil if not used
	table          table
	log            *json.Encoder
	results        []*result
}

func run(o options, out io.Writer) error {
	switch {
	case o.firstResult:
		return try(func() { firstResult(out) })
	case o.device != "cpu" && o.device != "gpu":
		return fmt.Errorf("-device %q is not cpu or gpu", o.device)
	case o.vendor && o.device != "gpu":
		return errors.New("-vendor needs -device gpu")
	}
	groups, err := o.groups()
	if err != nil {
		return err
	}
	b := &bench{options: o, table: table{out, o.vendor}, log: json.NewEncoder(io.Discard)}
	if b.folder, err = os.MkdirTemp("", "spargo-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.folder)
	if o.json != "" {
		file, err := os.Create(o.json)
		if err != nil {
			return err
		}
		defer file.Close()
		b.log = json.NewEncoder(file)
	}
	if o.peers {
		others := &peers{python: o.python, device: o.device, folder: b.folder}
		_ = others.start() // early, so that it imports while the GPU opens; begin reports a failure
		defer func() { _ = others.stop() }()
		b.others = others
	}
	if o.device == "gpu" {
		if b.gpu, err = gpu.Open(); err != nil {
			return err
		}
		defer b.gpu.Close()
	}
	if o.vendor {
		if b.vendorGPU, err = gpu.Open(gpu.WithVendorRoutines()); err != nil {
			return err
		}
		defer b.vendorGPU.Close()
	}
	return try(func() {
		b.begin()
		for _, g := range groups {
			b.runGroup(g)
		}
		b.table.means(b.results)
		b.table.outliers(b.results)
		if slices.ContainsFunc(b.results, (*result).failed) {
			panic("some rows failed or disagree; see their notes")
		}
	})
}

// begin measures the machine and prints the header.
func (b *bench) begin() {
	b.machine = machine{Device: describeDevice(b.gpu), Host: describeHost(), Threads: runtime.GOMAXPROCS(0),
		Spargo: describeBuild(), Type: b.elem.String(), Peers: "not run"}
	if b.others != nil {
		_, last, err := b.others.ask(request{})
		if b.machine.Peers = last.Versions; err != nil {
			b.machine.Peers, b.others = "none: "+brief(err.Error()), nil
		}
	}
	b.machine.CopyRate = copyRate(deviceFor[float64](b.gpu), copyBytes, b.budget)
	b.table.header(b.machine)
	check(b.log.Encode(b.machine))
}

// copyBytes is far larger than any cache. Tests lower it.
var copyBytes = 1 << 30

func (b *bench) runGroup(g group) {
	t := g.typeFor(b.elem)
	vectors := elem.Computed(t)
	if g.phases {
		vectors = promote.Result(vectors, promote.NeutralComplex)
	}
	switch vectors {
	case promote.Float32:
		runRows[float32](b, g, t)
	case promote.Float64:
		runRows[float64](b, g, t)
	case promote.Complex64:
		runRows[complex64](b, g, t)
	default:
		runRows[complex128](b, g, t)
	}
}

func runRows[T elem.Number](b *bench, g group, storage promote.Type) {
	host := map[string]any{}
	open := func(dev *gpu.Device) *operands[T] {
		return &operands[T]{workload: g.workload, dev: deviceFor[T](dev), storage: storage, folder: b.folder, host: host, kept: map[any]any{}}
	}
	ours, vendor := open(b.gpu), open(b.vendorGPU)
	defer ours.close()
	if b.vendor {
		defer vendor.close()
	}
	if b.others != nil {
		ours.python = b.python
		defer b.others.unload()
	}
	measure := func(o *operands[T], name string, j job) measurement {
		if b.gpu == nil || b.others != nil || b.vendor { // a GPU that is not shared may keep its memory
			defer o.dev.Trim()
		}
		return o.measure(name, j, b.budget)
	}
	for _, row := range g.rows {
		j, start := jobs[row.job], time.Now()
		r := &result{Job: row.job, Workload: g.String(), Type: storage.String(), Target: row.targetFor(b.elem)}
		if g.isShape() {
			r.series, r.size = row.job+"/"+g.series(), g.size
		}
		if tooSlow(r, b.results, b.limit.Seconds()) {
			r.Ours = measurement{Name: "Spargo", Error: "not run, as its smaller sizes predict more than -limit"}
		} else {
			r.Ours = measure(ours, "Spargo", j)
		}
		r.OurWall = time.Since(start).Seconds()
		compared := r.Ours.Error == "" && !row.target.Alone
		if b.vendor && !row.target.Alone {
			r.Vendor = measure(vendor, "vendor", j)
		}
		rival, plainer := j.rival()
		switch {
		case compared && rival != "":
			r.Peers = []measurement{measure(ours, rival, plainer)}
		case compared && b.others != nil:
			r.Peers = measurePeers(b.others, ours, j, b.budget)
		}
		if o, ok := any(ours).(*operands[float64]); ok && compared && b.peers && b.gpu == nil && rival == "" {
			r.Peers = append(r.Peers, measureBowman(o, j, b.budget)...)
			o.dev.Trim()
		}
		r.Wall = time.Since(start).Seconds()
		r.judge(storage, b.machine.CopyRate)
		b.results = append(b.results, r)
		b.table.row(r)
		check(b.log.Encode(r))
	}
}
