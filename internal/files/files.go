// Package files holds what the file formats share: opening a file, replacing
// one atomically, distrusting its sizes, and passing its blocks through all cores.
package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Read calls read with the file at path and its size, which is zero for a pipe.
// Errors name the file.
func Read[T any](path string, read func(f *os.File, size int64) (T, error)) (result T, err error) {
	f, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err == nil {
		result, err = read(f, info.Size())
	}
	return result, naming(path, err)
}

// Replace makes what write writes the file at path, in one step: after an error
// the old file is intact. It follows a symbolic link and keeps a file's
// permissions; a new file gets what the umask allows. Errors name the file.
func Replace(path string, write func(io.Writer) error) error {
	return naming(path, replace(path, write))
}

func replace(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	permissions := fs.FileMode(0o666)
	old, err := os.Stat(path)
	if err == nil {
		if permissions = old.Mode().Perm(); !old.Mode().IsRegular() {
			return errors.New("only a regular file can be replaced")
		}
	}
	folder, _ := filepath.Split(path)
	f, err := os.OpenFile(folder+".spargo-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return errors.Unwrap(err) // without the temporary name
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if old != nil {
		_ = f.Chmod(permissions) // undoes the umask, where the file system has permissions
	}
	if err := write(f); err != nil {
		return err
	}
	if err := cmp.Or(f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

func naming(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Capacity returns the room to give an array that is claimed to reach some
// length, when the input has borne out only known elements: at least those, and
// about eight times as many at most. Sizes are counted down from the claim, so growing to
// a true one copies a seventh of it.
func Capacity(claimed, known int) int {
	const growth = 8
	for claimed/growth >= max(known, 1) {
		claimed /= growth
	}
	return claimed
}
