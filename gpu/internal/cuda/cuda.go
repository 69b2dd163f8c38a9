// Package cuda drives NVIDIA GPUs through the driver API, NVRTC and cuSPARSE of
// CUDA 12 and 13.
package cuda

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/native"
	"github.com/spargo-la/spargo/internal/dl"
)

// The major versions of CUDA that the bindings are checked against.
const (
	oldestMajor = 12
	newestMajor = 13
)

// Platform returns NVIDIA's platform. Libraries in dirs win over all others.
// Nothing is loaded until the platform is used.
func Platform(dirs []string) driver.Platform {
	where := search(dirs)
	return native.NewPlatform("NVIDIA", func() (native.Vendor, error) { return load(where) })
}

// vendor is the loaded driver.
type vendor struct {
	api          *driverAPI
	where        dl.Search
	major, minor int // the newest CUDA that the driver runs
}

func load(where dl.Search) (native.Vendor, error) {
	lib, err := openDriver(where)
	if err != nil {
		return nil, err
	}
	var table dl.Table
	api := declareDriver(&table)
	const update = "update the NVIDIA driver to version 525 or later"
	if err := lib.Bind(&table); err != nil {
		return nil, fmt.Errorf("%w; %s", err, update)
	}
	var version int32
	if status := api.Version(&version); status != 0 {
		return nil, fmt.Errorf("the driver does not answer: %s (status %d)", api.Explain(status), status)
	}
	v := &vendor{api, where, int(version / 1000), int(version % 1000 / 10)}
	if v.major < oldestMajor {
		return nil, fmt.Errorf("the driver runs only CUDA %d.%d; %s", v.major, v.minor, update)
	}
	return v, nil
}

// openDriver asks the system's loader before it searches, because the library
// must be the one that matches the kernel's module.
func openDriver(where dl.Search) (*dl.Library, error) {
	name := "libcuda.so.1"
	if runtime.GOOS == "windows" {
		name = "nvcuda.dll"
	}
	if named := where.FindNamed(name); len(named) > 0 {
		return dl.Open(named[0])
	}
	if lib, err := dl.Open(name); err == nil {
		return lib, nil
	}
	if found := where.Find(name); len(found) > 0 {
		return dl.Open(found[0])
	}
	return nil, fmt.Errorf("%s was not found; it comes with the NVIDIA driver", name)
}

func (v *vendor) Runtime() *native.Runtime { return &v.api.Runtime }

func (v *vendor) Describe(device int32, info *driver.Info) error {
	major, errMajor := v.api.Attribute(device, v.api.majorAttribute)
	minor, errMinor := v.api.Attribute(device, v.api.minorAttribute)
	info.Vendor = "NVIDIA"
	info.Arch = fmt.Sprintf("sm_%d%d", major, minor)
	info.Driver = fmt.Sprintf("CUDA %d.%d", v.major, v.minor)
	return cmp.Or(errMajor, errMinor)
}

func (v *vendor) Libraries(info driver.Info) (driver.Compiler, native.SparseLoader, error) {
	sm, err := parseArch(info.Arch)
	if err != nil {
		return nil, nil, err
	}
	major := usableMajor(v.major, sm)
	compiler, err := newCompiler(v.where, sm, major)
	if err != nil {
		return nil, nil, err
	}
	path, err := cusparseLibrary.find(v.where, major)
	if err != nil {
		return nil, nil, err
	}
	return compiler, func(d *native.Device) (native.Sparse, error) { return loadSparse(d, path) }, nil
}

// Attach shares the primary context with cuSPARSE and the rest of the process.
func (v *vendor) Attach(device int32) (native.Context, error) {
	api := v.api
	// A device that reads ordinary host memory needs no staging copy of it.
	readsHost, err := api.Attribute(device, api.hostPagesAttribute)
	if err != nil {
		return native.Context{}, err
	}
	var context dl.Handle
	if err := api.Check("creating a context", api.retainContext(&context, device)); err != nil {
		return native.Context{}, err
	}
	var caller dl.Caller
	return native.Context{
		Enter:       func() native.Status { return caller.Call(api.setContext.Addr, uintptr(context)) },
		Release:     func() native.Status { return api.releaseContext(device) },
		LateUploads: readsHost != 0,
	}, nil
}
