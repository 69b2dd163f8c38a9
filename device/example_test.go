package device_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/gpu"
)

// expectation returns ⟨ψ|h|ψ⟩/⟨ψ|ψ⟩ on either device.
func expectation[V any](dev device.Device[float64, V], h spargo.Matrix, state []float64) (float64, error) {
	psi, err := dev.NewVector(state)
	if err != nil {
		return 0, err
	}
	hPsi, err := dev.MakeVector(len(state))
	defer device.Close(psi, hPsi)
	if err != nil {
		return 0, err
	}
	norm, err := dev.Norm(psi)
	if err := errors.Join(err, dev.Scale(psi, 1/norm), dev.MulVec(hPsi, h, psi)); err != nil {
		return 0, err
	}
	return dev.Dot(psi, hPsi)
}

func Example() {
	h, state := dense.Of([][]float64{{0, 1}, {1, 0}}), []float64{3, 4}

	var energy float64
	card, err := gpu.Open()
	if err == nil {
		defer card.Close()
		energy, err = expectation(device.GPU[float64](card), h, state)
	} else if errors.Is(err, gpu.ErrNoDevice) {
		energy, err = expectation(device.CPU[float64](), h, state)
	}
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("%.2f\n", energy)
	// Output: 0.96
}
