package mpi

import (
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/spargo-la/spargo/internal/abitest"
	"github.com/spargo-la/spargo/internal/dl"
	"github.com/spargo-la/spargo/internal/mpitest"
	"github.com/spargo-la/spargo/internal/toolchain"
)

// inC returns a signature with the types that one family has for handle and status.
func inC(t reflect.Type, replaced map[reflect.Type]reflect.Type) reflect.Type {
	switch {
	case replaced[t] != nil:
		return replaced[t]
	case t.Kind() == reflect.Pointer:
		return reflect.PointerTo(inC(t.Elem(), replaced))
	case t.Kind() == reflect.Func:
		var params []reflect.Type
		for param := range t.Ins() {
			params = append(params, inC(param, replaced))
		}
		return reflect.FuncOf(params, []reflect.Type{inC(t.Out(0), replaced)}, false)
	}
	return t
}

func TestBindingsMatchTheHeaders(t *testing.T) {
	mpitest.EachLauncher(t, func(t *testing.T, launcher string) {
		program := dl.Resolve(launcher)
		f, folder := openMPI, "lib/*/openmpi/include"
		var cHandle, cStatus any = dl.Handle(0), struct{ _ [3]uint64 }{}
		if strings.Contains(program, "hydra") {
			f, folder, cHandle, cStatus = mpich, "include/*/mpich", int32(0), struct{ _ [5]int32 }{}
		}
		headers := dl.Match([]string{filepath.Dir(filepath.Dir(program))}, "include/mpi.h", folder+"/mpi.h")
		if len(headers) == 0 {
			toolchain.Missing(t, "no mpi.h for "+program+"; install libopenmpi-dev or libmpich-dev")
		}
		if reflect.TypeOf(cStatus).Size() > reflect.TypeFor[status]().Size() {
			t.Error("status is too small")
		}

		var a api
		table := a.declare(f)
		table.Struct("MPI_Status", cStatus)
		table.Const("LONGEST_TEXT", longestText)
		for i, function := range table.Funcs {
			table.Funcs[i].Type = inC(function.Type, map[reflect.Type]reflect.Type{
				reflect.TypeFor[handle](): reflect.TypeOf(cHandle), reflect.TypeFor[status](): reflect.TypeOf(cStatus)})
		}
		flags := []string{"-I" + filepath.Dir(headers[0]), "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX",
			"-DLONGEST_TEXT=(MPI_MAX_LIBRARY_VERSION_STRING > 8192 || MPI_MAX_ERROR_STRING > 8192 ? 0 : 8192)"}
		if err := abitest.Check(t, table, "mpi.h", flags...); err != nil {
			t.Error(err)
		}
		for _, p := range a.predefined() {
			if f == openMPI && !strings.Contains(expansion(t, p.name, flags), "("+p.symbol+")") {
				t.Errorf("%s is not the address of %s", p.name, p.symbol)
			}
		}
	})
}

// expansion returns what a macro of mpi.h stands for.
func expansion(t *testing.T, macro string, flags []string) string {
	cmd := exec.Command(toolchain.CXX(t), append(flags, "-E", "-P", "-xc", "-")...)
	cmd.Stdin = strings.NewReader("#include <mpi.h>\n@" + macro)
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(output[strings.LastIndexByte(string(output), '@'):])
}
