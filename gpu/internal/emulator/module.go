package emulator

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

type checksum = [sha256.Size]byte

// A library is a loaded image. Devices share it, and it is never unloaded.
type library struct {
	handle uintptr
	// running is held during a launch, as __shared__ variables are statics.
	running sync.Mutex
}

var (
	librariesLock sync.Mutex
	libraries     = map[checksum]*library{}
)

// Load loads an image, at little cost if any device has done so before.
func (d *Device) Load(image []byte) (m driver.Module, err error) {
	err = d.call("Load", func() error {
		lib, err := loadImage(image)
		if err != nil {
			return err
		}
		d.count(func(s *Stats) { s.Loads++ })
		m = module{d, lib}
		return nil
	})
	return m, err
}

func loadImage(image []byte) (*library, error) {
	// The system's loader crashes on a damaged file.
	size := len(image) - sha256.Size
	if size < 0 || sha256.Sum256(image[:size]) != checksum(image[size:]) {
		return nil, fault("the image is damaged")
	}
	sum := checksum(image[size:])
	librariesLock.Lock()
	defer librariesLock.Unlock()
	if libraries[sum] == nil {
		handle, err := loadObject(image[:size], false)
		if err != nil {
			return nil, fault(err.Error())
		}
		libraries[sum] = &library{handle: handle}
	}
	return libraries[sum], nil
}

// loadObject loads a shared object. Later ones see its symbols if it is global.
func loadObject(object []byte, global bool) (uintptr, error) {
	// The loader takes a name that it has seen before for the same object.
	f, err := os.CreateTemp("", fmt.Sprintf("spargo-emulator-%.8x-*.so", sha256.Sum256(object)))
	if err != nil {
		return 0, err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(object)
	if err := errors.Join(err, f.Close()); err != nil {
		return 0, err
	}
	return openLibrary(f.Name(), global)
}

type module struct {
	device  *Device
	library *library
}

type kernel struct {
	name    string
	library *library
}

func (m module) Kernel(name string) (k driver.Kernel, err error) {
	err = m.device.call("Kernel", func() error {
		description, err := findSymbol(m.library.handle, "emu_kernel_"+name)
		if err != nil {
			return faultf("the module has no kernel %s", name)
		}
		k = driver.Kernel(description)
		m.device.kernels[k] = kernel{name, m.library}
		return nil
	})
	return k, err
}
