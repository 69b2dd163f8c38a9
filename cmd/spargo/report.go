package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"
)

// report prints a command's result: as JSON if that was asked for, and otherwise
// what its String method gives.
func (a *app) report(w io.Writer, result fmt.Stringer) error {
	if !a.json {
		_, err := io.WriteString(w, result.String())
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// number is a float64 that is null in JSON where JSON has no such number.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// table is a report's text: a name and a value on each line.
type table struct{ strings.Builder }

func (t *table) row(name, format string, args ...any) {
	fmt.Fprintf(t, "%-16s%s\n", name, fmt.Sprintf(format, args...))
}
