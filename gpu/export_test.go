package gpu

import (
	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/engine"
)

// OpenOn is Open on a given driver. It exists only in tests, so users can never
// get an emulated device.
func OpenOn(drv driver.Device, config engine.Config) (*Device, error) { return open(drv, config) }

// WithConfig replaces all of the engine's settings.
func WithConfig(config engine.Config) Option { return func(s *settings) { s.Config = config } }

// ConfigOf returns the engine's settings that options give.
func ConfigOf(options ...Option) engine.Config { return apply(options).Config }
