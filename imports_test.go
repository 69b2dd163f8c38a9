package spargo_test

import (
	"cmp"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/spargo-la/spargo/"

// purego makes a program depend on the system's dynamic loader, even with no cgo.
func TestOnlyGPUAndMPIProgramsCarryPurego(t *testing.T) {
	const gpu, purego = module + "gpu", "github.com/ebitengine/purego"
	loaders := []string{"gpu", "device", "dist", "examples/internal", "internal/dl", "internal/abitest", "internal/toolchain", "internal/mpitest", "internal/disttest", "internal/devicetest", "internal/solvetest"}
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

// Each public package may import only those in the layers below its own.
func TestImportsPointOneWay(t *testing.T) {
	layers := []string{"promote", "coo csc csr dense diag fill", "kron", ".", "interop mtx npz spy", "solve", "gpu", "device dist"}
	layerOf := func(path string) int {
		name := cmp.Or(strings.TrimPrefix(strings.TrimPrefix(path, strings.TrimSuffix(module, "/")), "/"), ".")
		return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), name) })
	}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	checked := 0
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		if own := layerOf(paths[0]); own >= 0 {
			checked++
			for _, path := range paths[1:] {
				if layerOf(path) >= own {
					t.Errorf("%s depends on %s", paths[0], path)
				}
			}
		}
	}
	if want := len(strings.Fields(strings.Join(layers, " "))); checked != want {
		t.Errorf("%d packages were checked, of %d", checked, want)
	}
}
