package npz

import (
	"testing"

	"github.com/spargo-la/spargo/internal/files/filetest"
)

func TestPublicMatrices(t *testing.T) { filetest.PublicMatrices(t, ".npz", ReadFile, ErrFormat) }
