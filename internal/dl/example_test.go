package dl_test

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/dl"
)

// A table is declared first. dl.Load(path, &table) would then make seek callable.
func ExampleTable() {
	var table dl.Table
	var seek func(file dl.Handle, offset int, whence int32) int32
	table.Func("fseek", &seek)
	fromEnd := table.Const("SEEK_END", 2)
	fmt.Println(table.Funcs[0].Name, table.Funcs[0].Type, fromEnd)
	// Output: fseek func(dl.Handle, int, int32) int32 2
}
