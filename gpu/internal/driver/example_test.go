package driver_test

import (
	"errors"
	"fmt"

	"github.com/spargo-la/spargo/gpu/internal/cuda"
	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/rocm"
)

func ExamplePlatform() {
	for _, platform := range []driver.Platform{cuda.Platform(nil), rocm.Platform(nil)} {
		infos, err := platform.Devices()
		if errors.Is(err, driver.ErrNoDevice) {
			continue
		}
		for _, info := range infos {
			fmt.Println(info.Name, info.Arch, info.Wave)
		}
	}
}
