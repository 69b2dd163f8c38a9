// Package conformance holds an Engine to the rules of the algebra. The same
// suite runs on the CPU, on an emulated GPU and on real ones.
//
// Its random cases are the same in every run. Draw others with -rapid.seed, and
// more with -rapid.checks. To add an operation, mirror it in package reference
// and give it a line in operations.go.
package conformance

import (
	"flag"
	"hash/crc32"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Run runs the whole suite on an engine, as subtests of t.
func Run(t *testing.T, engine Engine) {
	t.Run("Random", func(t *testing.T) { runProperties(t, engine) })
	t.Run("Structured", func(t *testing.T) { runStructured(t, engine) })
	t.Run("Pairs", func(t *testing.T) { runPairs(t, engine) })
	t.Run("Cases", func(t *testing.T) {
		runCases(t, engine, kronCases, layoutCases, reductionCases, assemblyCases, sizeCases, valueCases)
	})
	t.Run("Errors", func(t *testing.T) { runCases(t, engine, errorCases, layoutErrors, reductionErrors) })
	t.Run("Files", func(t *testing.T) { runFiles(t, engine) })
}

// fixedCase is a test whose input is written out.
type fixedCase struct {
	name  string
	check func(*trial)
}

func runCases(t *testing.T, engine Engine, lists ...[]fixedCase) {
	for _, c := range slices.Concat(lists...) {
		t.Run(c.name, func(t *testing.T) { try(t, engine, alternately(), c.check) })
	}
}

// share returns as many of items as the engine has time for. Successive rounds
// get different ones.
func share[T any](engine Engine, items []T, round int) []T {
	n := min(len(items), 1+len(items)*engine.Checks()/FullChecks)
	first := round * n % len(items)
	return slices.Concat(items, items)[first : first+n]
}

// Check is rapid.Check with the given number of checks and a fixed seed, unless
// the command line sets them.
func Check(t *testing.T, checks int, property func(*rapid.T)) {
	t.Helper()
	defaults := map[string]string{
		"rapid.checks":     strconv.Itoa(max(checks, 1)),
		"rapid.seed":       strconv.Itoa(int(crc32.ChecksumIEEE([]byte(t.Name())))),
		"rapid.nofailfile": "true",
	}
	flag.Visit(func(f *flag.Flag) { delete(defaults, f.Name) })
	for name, value := range defaults {
		// Unlike flag.Set, this does not count as given on the command line.
		if err := flag.Lookup(name).Value.Set(value); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}
