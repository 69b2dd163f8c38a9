package gpu

import (
	"errors"

	"github.com/spargo-la/spargo/gpu/internal/cuda"
	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/gpu/internal/rocm"
	"github.com/spargo-la/spargo/internal/fault"
)

// The kinds of error, for errors.Is, besides those of package spargo.
var (
	// ErrNoDevice means that there is no GPU or no driver for one.
	ErrNoDevice = driver.ErrNoDevice
	// ErrLibrary means that there is a GPU, but a library that it needs is
	// missing or unusable. The text says which, and how to get it.
	ErrLibrary = driver.ErrLibrary
	// ErrOutOfMemory means that the device is full. It still works, and the
	// failed call has kept nothing.
	ErrOutOfMemory = driver.ErrOutOfMemory
	// ErrCompile means that a kernel did not compile. The text has the log.
	ErrCompile = driver.ErrCompile
	// ErrDevice means that the device or a vendor's library failed, or gave a
	// wrong answer in a self-check.
	ErrDevice = driver.ErrDevice
	// ErrOtherDevice means that operands belong to different Devices.
	ErrOtherDevice = engine.ErrOtherDevice
)

// Option changes how a device is found or used.
type Option func(*settings)

type settings struct {
	engine.Config
	index int
	dirs  []string
}

// WithIndex picks a device by its position in Devices. The default is 0.
func WithIndex(i int) Option { return func(s *settings) { s.index = i } }

// WithLibraries names folders that are searched first for the vendor's libraries.
func WithLibraries(dirs ...string) Option {
	return func(s *settings) { s.dirs = append(s.dirs, dirs...) }
}

// WithMemoryLimit sets the most bytes that one matrix may take; a larger one is
// spargo.ErrTooLarge. The default is the device's memory.
func WithMemoryLimit(bytes int) Option { return func(s *settings) { s.MemoryLimit = bytes } }

// WithCacheDir sets the folder for compiled kernels. The default is
// spargo/kernels in os.UserCacheDir. A folder that others can write to is not used.
func WithCacheDir(dir string) Option { return func(s *settings) { s.CacheDir = dir } }

// WithVendorRoutines makes products, sums and transpositions use cuSPARSE or
// rocSPARSE wherever those take the operands. Results may then differ in their
// last bits from run to run.
func WithVendorRoutines() Option { return func(s *settings) { s.Vendor = true } }

// Info describes a GPU.
type Info struct {
	Vendor string // "NVIDIA" or "AMD"
	Name   string
	Arch   string // such as "sm_90" or "gfx942"
	Driver string // such as "CUDA 13.0"
	Memory int    // bytes
}

func infoOf(i driver.Info) Info { return Info{i.Vendor, i.Name, i.Arch, i.Driver, i.Memory} }

// Devices lists the GPUs, NVIDIA's first. With none, the error is ErrNoDevice
// and says what was looked for.
func Devices(options ...Option) ([]Info, error) {
	found, err := find(apply(options))
	var infos []Info
	for _, f := range found {
		infos = append(infos, infoOf(f.info))
	}
	return infos, err
}

// Open opens a GPU and checks that it computes correctly. With no GPU the error
// is ErrNoDevice; with one that lacks a library, ErrLibrary.
func Open(options ...Option) (*Device, error) {
	s := apply(options)
	found, err := find(s)
	if err != nil {
		return nil, err
	}
	if s.index < 0 || s.index >= len(found) {
		return nil, fault.New(ErrNoDevice, "device %d was asked for, but there are %d", s.index, len(found))
	}
	drv, err := found[s.index].platform.Open(found[s.index].info.Index)
	if err != nil {
		return nil, err
	}
	return open(drv, s.Config)
}

func open(drv driver.Device, config engine.Config) (*Device, error) {
	e, err := engine.Open(drv, config)
	if err != nil {
		return nil, err
	}
	return &Device{e}, nil
}

func apply(options []Option) (s settings) {
	for _, option := range options {
		option(&s)
	}
	return s
}

type candidate struct {
	platform driver.Platform
	info     driver.Info
}

func find(s settings) (found []candidate, err error) {
	for _, platform := range []driver.Platform{cuda.Platform(s.dirs), rocm.Platform(s.dirs)} {
		infos, missing := platform.Devices()
		err = errors.Join(err, missing)
		for _, info := range infos {
			found = append(found, candidate{platform, info})
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	return nil, err
}
