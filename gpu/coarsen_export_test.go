package gpu

import "github.com/spargo-la/spargo/gpu/internal/engine"

// EngineOf lets tests run single steps.
func EngineOf(d *Device) *engine.Device { return d.engine }
