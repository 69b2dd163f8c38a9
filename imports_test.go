package spargo_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// purego makes a program depend on the system's dynamic loader, even with no cgo.
func TestOnlyGPUAndMPIProgramsCarryPurego(t *testing.T) {
	const module, purego = "github.com/spargo-la/spargo/", "github.com/ebitengine/purego"
	const gpu = module + "gpu"
	loaders := []string{"gpu", "device", "dist", "examples/internal", "internal/dl", "internal/abitest", "internal/toolchain", "internal/mpitest", "internal/disttest", "internal/devicetest"}
	for _, system := range []string{"linux", "windows"} {
		list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{.Name}} {{join .Deps " "}}`, "./...")
		list.Env = append(list.Environ(), "GOOS="+system, "GOARCH=amd64", "CGO_ENABLED=0")
		out, err := list.Output()
		if err != nil {
			t.Fatalf("go list: %v", err)
		}
		found := false
		for line := range strings.Lines(string(out)) {
			fields := strings.Fields(line)
			name, isProgram, deps := fields[0], fields[1] == "main", fields[2:]
			isLoader := slices.ContainsFunc(loaders, func(folder string) bool { return strings.HasPrefix(name+"/", module+folder+"/") })
			switch {
			case !slices.Contains(deps, purego):
			case name == gpu:
				found = true
			case isLoader, isProgram && slices.Contains(deps, gpu):
			default:
				t.Errorf("on %s, %s carries purego", system, name)
			}
		}
		if !found {
			t.Errorf("on %s, package gpu does not carry %s, so this test proves nothing", system, purego)
		}
	}
}
