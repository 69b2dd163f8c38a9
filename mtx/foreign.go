package mtx

import "strings"

// signatures mark the files that are most often mistaken for Matrix Market.
var signatures = []struct {
	at          int
	magic, what string
}{
	{257, "ustar", "a tar archive; unpack it, and read the .mtx file inside"},
	{0, "BZh", "compressed by bzip2; unpack it, or use gzip"},
	{0, "\xfd7zXZ", "compressed by xz; unpack it, or use gzip"},
	{0, "\x28\xb5\x2f\xfd", "compressed by zstd; unpack it, or use gzip"},
	{0, "PK\x03\x04", "a zip or npz archive"},
	{0, "\x93NUMPY", "a dense NumPy array; save it with scipy.io.mmwrite"},
	{0, "MATLAB ", "a MATLAB file; save its matrix with scipy.io.mmwrite"},
	{0, "%\x00", "UTF-16 with no byte-order mark; save it as UTF-8"},
	{0, "\x00%", "UTF-16 with no byte-order mark; save it as UTF-8"},
}

// foreign returns an error that names the format of a file that starts so, if it is a known one.
func foreign(start string) error {
	for _, s := range signatures {
		if len(start) > s.at && strings.HasPrefix(start[s.at:], s.magic) {
			return malformed("the file is %s", s.what)
		}
	}
	return nil
}
