// Package rocm drives AMD GPUs through HIP, hipRTC and rocSPARSE of ROCm 6 and 7.
//
// It has never run on AMD hardware. Its compiler is tested with the real hipRTC;
// the rest is checked against headers and run against stand-ins.
package rocm

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/native"
	"github.com/spargo-la/spargo/internal/dl"
)

// Platform returns AMD's platform. Libraries in dirs win over all others.
// Nothing is loaded until the platform is used.
func Platform(dirs []string) driver.Platform {
	where := search(dirs)
	return native.NewPlatform("AMD", func() (native.Vendor, error) { return load(where) })
}

// vendor is the loaded HIP runtime.
type vendor struct {
	api   *hipAPI
	where dl.Search
	major int
}

func load(where dl.Search) (native.Vendor, error) {
	path, err := findRuntime(where)
	if err != nil {
		return nil, err
	}
	var table dl.Table
	api := declareHIP(&table)
	if err := dl.Load(path, &table); err != nil {
		return nil, err
	}
	// The other libraries should come from the runtime's own installation.
	where.Near = []string{filepath.Dir(path)}
	return &vendor{api, where, majorOf(path)}, nil
}

func (v *vendor) Runtime() *native.Runtime { return &v.api.Runtime }

func (v *vendor) Describe(device int32, info *driver.Info) error {
	var properties deviceProperties
	if err := v.api.Check("reading the device's properties", v.api.properties(&properties, device)); err != nil {
		return err
	}
	var version int32
	if err := v.api.Check("reading HIP's version", v.api.Version(&version)); err != nil {
		return err
	}
	info.Vendor = "AMD"
	info.Arch = baseArch(dl.GoString(&properties.Arch[0]))
	info.Driver = fmt.Sprintf("HIP %d.%d", version/10_000_000, version/100_000%100)
	// AMD counts a grid in threads, with 32 bits.
	info.MaxBlocks = min(info.MaxBlocks, math.MaxUint32/256)
	return nil
}

// baseArch drops the features from a name such as "gfx90a:sramecc+:xnack-".
// Code for the bare name runs whichever way they are set.
func baseArch(arch string) string {
	base, _, _ := strings.Cut(arch, ":")
	return base
}

func (v *vendor) Libraries(info driver.Info) (driver.Compiler, native.SparseLoader, error) {
	compiler, err := newCompiler(v.where, info.Arch, v.major)
	if err != nil {
		return nil, nil, err
	}
	path, err := findSparse(v.where, v.major)
	if err != nil {
		return nil, nil, err
	}
	return compiler, func(d *native.Device) (native.Sparse, error) { return loadSparse(d, path) }, nil
}

// Attach has nothing to claim, because HIP has devices but no contexts.
func (v *vendor) Attach(device int32) (native.Context, error) {
	var caller dl.Caller
	return native.Context{
		Enter: func() native.Status { return caller.Call(v.api.setDevice.Addr, uintptr(device)) },
		// HIP may lock the host's pages and copy from them later.
		LateUploads: true,
	}, nil
}
