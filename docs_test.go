package spargo_test

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// given declares what each page's code uses without making it.
var given = map[string]string{
	"README.md":          "damp []float64, x, b []complex128",
	"algebra.md":         "steps int, dt float64, triplets *coo.Matrix[float64], stiffness func() []float64, mass spargo.Matrix, free, fixed []float64",
	"devices.md":         "m spargo.Matrix, x []float64",
	"functions.md":       "a spargo.Matrix, w, x, y []float64, dx, dy *gpu.Vector[complex128]",
	"gpu.md":             "host, levels spargo.Matrix, values, result []complex128",
	"interop.md":         "m mat.Matrix",
	"mpi.md":             "t spargo.Matrix, mine []float64",
	"operators.md":       "times []float64, y, v []complex128",
	"pictures.md":        "m spargo.Matrix, w io.Writer",
	"preconditioners.md": "a, motions spargo.Matrix, op *spargo.Operator[float64], x, b []float64",
	"solvers.md":         "a spargo.Matrix, n int, x, b []float64, hamiltonian *spargo.Operator[complex128], psi []complex128, dt complex128",
	"triangular.md":      "a spargo.Matrix, x, b []float64, k int",
}

const givenToAll = "var ctx context.Context; var dev *gpu.Device"

var goBlock = regexp.MustCompile("(?ms)^ *```go\n(.*?)^ *```")

// program joins a page's Go blocks. One that declares a function stands alone. The
// others make up one function, in which each sees the names of those before it.
func program(page, text string, imports []string) string {
	var declarations, body, ends string
	for _, at := range goBlock.FindAllStringSubmatchIndex(text, -1) {
		code := fmt.Sprintf("\n//line %s:%d\n%s", page, 1+strings.Count(text[:at[2]], "\n"), text[at[2]:at[3]])
		if strings.Contains(code, "\nfunc ") {
			declarations += code
		} else {
			body, ends = body+"{"+code, ends+"}"
		}
	}
	return fmt.Sprintf("package page; import (\"%s\"); %s; func _(%s) {%s%s}\n%s",
		strings.Join(imports, `"; "`), givenToAll, given[filepath.Base(page)], body, ends, declarations)
}

// Pages leave out imports and the handling of errors, so unused names are the one mistake allowed.
func TestCodeInTheManualCompiles(t *testing.T) {
	imports := strings.Fields("context errors fmt io log math os slices gonum.org/v1/gonum/mat github.com/spargo-la/spargo")
	for name := range strings.FieldsSeq("coo csc csr dense device diag dist fill gpu interop kron mtx npz promote solve spy") {
		imports = append(imports, "github.com/spargo-la/spargo/"+name)
	}
	list, err := exec.Command("go", append([]string{"list", "-export", "-f", "{{.Export}}"}, imports...)...).Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	compiled := map[string]string{}
	for i, file := range strings.Split(strings.TrimSpace(string(list)), "\n") {
		compiled[imports[i]] = file
	}
	files := token.NewFileSet()
	config := types.Config{
		Importer: importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) }),
		Error: func(err error) {
			if !strings.Contains(err.Error(), " and not used") {
				t.Error(err)
			}
		},
	}
	pages, _ := filepath.Glob("docs/*.md") // the pattern is valid
	for _, page := range append(pages, "README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		source := program(page, strings.ReplaceAll(string(text), "\r", ""), imports)
		if _, expected := given[filepath.Base(page)]; expected && !strings.Contains(source, "//line") {
			t.Errorf("%s has no Go code", page)
		}
		file, err := parser.ParseFile(files, "docs_test.go's frame for "+filepath.Base(page), source, 0)
		if err != nil {
			t.Error(err)
			continue
		}
		_, _ = config.Check("page", files, []*ast.File{file}, nil) // config.Error has had them all
	}
}
