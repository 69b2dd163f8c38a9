package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/spargo-la/spargo/gpu"
)

// machine says where and with what the results were measured.
type machine struct {
	Device   string  `json:"device"`
	CopyRate float64 `json:"copy_bytes_per_second"`
	Host     string  `json:"host"`
	Threads  int     `json:"threads"`
	Spargo   string  `json:"spargo"`
	Type     string  `json:"type"`
	Peers    string  `json:"peers"`
}

func describeDevice(g *gpu.Device) string {
	if g == nil {
		return "CPU"
	}
	info := g.Info()
	return fmt.Sprintf("%s (%s, %.0f GiB), driver %v", info.Name, info.Arch, float64(info.Memory)/(1<<30), info.Driver)
}

func describeHost() string {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	text, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if name := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(text); name != nil {
		return fmt.Sprintf("%s, %s", name[1], platform)
	}
	return platform
}

func describeBuild() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version + ", " + runtime.Version()
	}
	return runtime.Version()
}
