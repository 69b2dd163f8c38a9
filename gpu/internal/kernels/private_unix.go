//go:build unix

package kernels

import (
	"os"
	"syscall"
)

// isPrivate reports whether only this user can write to a folder.
func isPrivate(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o022 == 0
}
