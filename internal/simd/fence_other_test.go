//go:build !unix

package simd

import (
	"testing"

	"github.com/spargo-la/spargo/internal/store"
)

func fenced(_ *testing.T, a store.Array, _ bool) store.Array { return a }
