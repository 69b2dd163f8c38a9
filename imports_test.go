package spargo_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// purego makes a program depend on the system's dynamic loader, even with no cgo.
func TestOnlyGPUProgramsCarryPurego(t *testing.T) {
	const gpu, purego = "github.com/spargo-la/spargo/gpu", "github.com/ebitengine/purego"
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
			switch {
			case !slices.Contains(deps, purego):
			case name == gpu:
				found = true
			case strings.HasPrefix(name, gpu+"/"), isProgram && slices.Contains(deps, gpu):
			default:
				t.Errorf("on %s, %s carries purego", system, name)
			}
		}
		if !found {
			t.Errorf("on %s, package gpu does not carry %s, so this test proves nothing", system, purego)
		}
	}
}
