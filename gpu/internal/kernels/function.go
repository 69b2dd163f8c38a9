package kernels

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/promote"
)

// Function is a user's expression of i, j, v and p, as the source of the
// kernels in function.cu.
type Function struct {
	// Module tells this function from others; it names no file.
	Module Module
	// UsesRow and UsesCol say whether the expression mentions i and j.
	UsesRow, UsesCol bool
	// ByAddress says that the kernels take the address of the parameters in
	// device memory. Otherwise they take the parameters, in at least one word.
	ByAddress bool

	expression string
	generated  string
}

// mostByValue is the most bytes of parameters that travel with a launch.
const mostByValue = 1024

const functionFormat = `#line 1 "parameters"
namespace formula {
%s
DEVICE T evaluate(const i64 i, const i64 j, const Value v, const Parameters& p) {
#line 1 "expression"
  return result(%s);
}
}
%s
`

const (
	byValue = `typedef formula::Parameters Argument;
DEVICE const formula::Parameters& parameters(const Argument& p) { return p; }`
	byAddress = `typedef const formula::Parameters* Argument;
DEVICE const formula::Parameters& parameters(Argument p) { return *p; }`
)

// NewFunction generates the function with values of type t and parameters of
// type params. It finds the mistakes that need no compiler.
func NewFunction(expression string, t promote.Type, params reflect.Type) (_ *Function, err error) {
	defer fault.Catch(&err)
	structs := declareParameters(params)
	code := translate(expression, params)
	f := &Function{
		UsesRow: code.usesRow, UsesCol: code.usesCol, expression: expression,
		// A launch's parameters are slow to read at addresses that differ between threads.
		ByAddress: params.Size() > mostByValue || code.computesIndex,
	}
	argument := byValue
	if f.ByAddress {
		argument = byAddress
	}
	f.generated = fmt.Sprintf(functionFormat, structs, code.text, argument)
	f.Module = Module{File: File(fmt.Sprintf("%x", sha256.Sum256([]byte(f.generated)))), T: t}
	return f, nil
}

// firstError finds the message of the first error in any compiler's log.
var firstError = regexp.MustCompile(`(?m)[\d)]: error: (.*)$`)

// Image compiles the function for a wave width, unless cache has it. A compile
// error shows the user's expression, and none of the source around it.
func (f *Function) Image(cache Cache, compiler driver.Compiler, wave int) ([]byte, error) {
	source := Module{File: "formula", T: f.Module.T}.Source(wave) + f.generated + read("function.cu")
	image, err := cache.Image(compiler, "function.cu", source)
	if errors.Is(err, driver.ErrCompile) {
		if match := firstError.FindStringSubmatch(err.Error()); match != nil {
			err = badExpression(f.expression, strings.ReplaceAll(strings.TrimSuffix(match[1], ":"), "formula::", ""))
		}
	}
	return image, err
}

func badExpression(expression, why string) error {
	return fault.New(driver.ErrCompile, "in %q: %s", expression, why)
}
