//go:build !linux

package mpi

import "time"

// No library is found on these systems, so Open fails before any of this matters.

func threadID() int       { return 0 }
func keepSignals() func() { return func() {} }

// Yield does nothing.
func Yield() {}

// Nap sleeps.
func Nap(d time.Duration) { time.Sleep(d) }

// Cores reports none.
func Cores() (allowed [MostCores]bool) { return allowed }
