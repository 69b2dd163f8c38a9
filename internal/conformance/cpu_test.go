package conformance

import "testing"

func TestCPU(t *testing.T) { Run(t, CPU(FullChecks)) }
