package emulator

// Trim is Sync: the device keeps no pool.
func (d *Device) Trim() error { return d.Sync() }
