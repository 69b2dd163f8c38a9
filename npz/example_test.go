package npz_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/npz"
)

func Example() {
	var file bytes.Buffer // or npz.WriteFile and npz.ReadFile
	if err := npz.Write(&file, kron.Product(fill.Identity(2), dense.Of([][]float32{{1, 2}}))); err != nil {
		log.Fatal(err)
	}
	m, err := npz.Read(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%T\n", m)
	fmt.Println(m.Dims())
	// Output:
	// *csr.Matrix[float32]
	// 2 4
}
