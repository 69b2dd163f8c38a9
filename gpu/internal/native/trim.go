package native

// Trim gives the pool's unused memory back to the system.
func (d *Device) Trim() error {
	if err := d.Sync(); err != nil || d.pool == 0 {
		return err
	}
	return d.api.Check("trimming the memory pool", d.api.TrimPool(d.pool, 0))
}
