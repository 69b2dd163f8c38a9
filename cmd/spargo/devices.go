package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/par"
)

func (a *app) devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "devices",
		Short: "List the CPU and the GPUs, and check each GPU",
		Long: `List the CPU and the GPUs, and run each GPU's self-check. If there is no GPU, say
what was looked for. Having none is no failure, but one that does not work is.`,
		Args: operands(0, 0),
		RunE: func(*cobra.Command, []string) error {
			found, err := compute(a, "checking the GPUs", func() (devices, error) {
				infos, missing := gpu.Devices()
				return survey(infos, missing, selfCheck), nil
			})
			if err != nil {
				return err
			}
			if err := a.report(a.stdout, found); err != nil {
				return err
			}
			if slices.ContainsFunc(found.GPUs, func(c card) bool { return !c.Works }) {
				return errors.New("a GPU was found that cannot be used")
			}
			return nil
		},
	}
}

func selfCheck(index int) error {
	dev, err := gpu.Open(gpu.WithIndex(index))
	if err != nil {
		return err
	}
	return dev.Close()
}

type devices struct {
	CPU struct {
		Arch    string `json:"arch"`
		Threads int    `json:"threads"`
	} `json:"cpu"`
	GPUs    []card   `json:"gpus"`
	Missing []string `json:"missing"` // why each vendor has no GPU, if none has one
}

type card struct {
	Index  int    `json:"index"`
	Vendor string `json:"vendor"`
	Name   string `json:"name"`
	Arch   string `json:"arch"`
	Driver string `json:"driver"`
	Memory int    `json:"memory_bytes"`
	Works  bool   `json:"works"`
	Error  string `json:"error,omitempty"`
}

func survey(infos []gpu.Info, missing error, check func(index int) error) devices {
	d := devices{GPUs: []card{}, Missing: []string{}}
	d.CPU.Arch, d.CPU.Threads = runtime.GOARCH, par.Threads()
	if missing != nil {
		d.Missing = strings.Split(strings.ReplaceAll(message(missing), message(gpu.ErrNoDevice)+": ", ""), "\n")
	}
	for i, info := range infos {
		c := card{i, info.Vendor, info.Name, info.Arch, info.Driver, info.Memory, true, ""}
		if err := check(i); err != nil {
			c.Works, c.Error = false, message(err)
		}
		d.GPUs = append(d.GPUs, c)
	}
	return d
}

func (d devices) String() string {
	var t table
	t.row("CPU", "%s, %d threads", d.CPU.Arch, d.CPU.Threads)
	for _, c := range d.GPUs {
		t.row(fmt.Sprint("GPU ", c.Index), "%s, %s, %.1f GiB, %s", c.Name, c.Arch, float64(c.Memory)/(1<<30), c.Driver)
		if c.Works {
			t.row("", "passed the self-check")
		} else {
			t.row("", "cannot be used: %s", c.Error)
		}
		if c.Vendor == "AMD" {
			t.row("", "Spargo's AMD back end has never run on hardware")
		}
	}
	if len(d.GPUs) == 0 {
		t.row("GPU", "none found")
	}
	for _, why := range d.Missing {
		t.row("", "%s", why)
	}
	return t.String()
}
