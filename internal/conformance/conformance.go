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
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Run runs the whole suite on an engine, as subtests of t.
func Run(t *testing.T, engine Engine) {
	for _, p := range properties {
		t.Run(p.name, func(t *testing.T) {
			for _, v := range []values{dyadic, general, nonFinite} {
				t.Run(string(v), func(t *testing.T) {
					Check(t, engine.Checks()/v.rarity(), func(t *rapid.T) {
						g := newGenerator(t, v)
						try(t, engine, g.flip, func(tr *trial) { p.check(tr, g) })
					})
				})
			}
		})
	}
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
