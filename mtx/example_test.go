package mtx_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/mtx"
)

func ExampleRead() {
	m, err := mtx.Read(strings.NewReader(`%%MatrixMarket matrix coordinate real symmetric
2 2 2
1 1 4
2 1 -1.5
`))
	if err != nil {
		log.Fatal(err)
	}
	a, err := spargo.ToCSR[float64](m)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.NNZ(), a.At(0, 1))
	// Output: 3 -1.5
}

func ExampleRead_malformed() {
	_, err := mtx.Read(strings.NewReader(`%%MatrixMarket matrix coordinate real general
2 2 1
3 1 0.5
`))
	fmt.Println(errors.Is(err, mtx.ErrFormat))
	fmt.Println(err)
	// Output:
	// true
	// line 3: bad Matrix Market data: the row "3" is outside the 2 rows
}

func ExampleWrite() {
	a, err := csr.New(2, 2, []int{0, 1, 2}, []int32{1, 0}, []complex128{2i, 0.5})
	if err != nil {
		log.Fatal(err)
	}
	if err := mtx.Write(os.Stdout, spargo.Add(a, spargo.Adjoint(a)), mtx.Hermitian); err != nil {
		log.Fatal(err)
	}
	// Output:
	// %%MatrixMarket matrix coordinate complex hermitian
	// 2 2 1
	// 2 1 0.5 -2
}
