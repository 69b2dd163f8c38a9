package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
)

const firstResultFlag, firstResultSize = "first-result", 16

// firstResult is the whole work of the process that start times.
func firstResult(out io.Writer) {
	dev := must(gpu.Open())
	defer dev.Close()
	m := must(dev.ToCSR(poisson7(firstResultSize, cpuDevice[float64]{}.Upload)))
	fmt.Fprintln(out, must(spargo.ToCSR[float64](m)).NNZ())
}

// start times a new process up to its first result. The warm-up fills the kernel cache.
func (o *operands[T]) start() trial {
	var count float64
	return trial{
		run: func() any {
			cmd := exec.Command(must(os.Executable()), "-"+firstResultFlag)
			cmd.Stderr = os.Stderr
			out := must(cmd.StdoutPipe())
			check(cmd.Start())
			if _, err := fmt.Fscan(out, &count); err != nil {
				panic(fmt.Sprint("the new process gave no result: ", cmd.Wait()))
			}
			return process{cmd}
		},
		output: func(any) (vector, int) { return o.vectorOf(complex(count, 0)), 1 },
	}
}

// process is waited for when it is released, so that its exit is not timed.
type process struct{ cmd *exec.Cmd }

func (p process) Close() error { return p.cmd.Wait() }
