package kernels

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

// Cache is a folder of compiled images that processes may share. It only ever
// saves time: with no usable folder, or a damaged file, kernels are compiled.
type Cache struct{ dir string }

// OpenCache returns the cache in dir, or in the user's cache folder if dir is
// empty. Images are code, so a folder that others can write to is not used.
func OpenCache(dir string) Cache {
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return Cache{}
		}
		dir = filepath.Join(base, "spargo", "kernels")
	}
	if os.MkdirAll(dir, 0o700) != nil {
		return Cache{}
	}
	if info, err := os.Stat(dir); err != nil || !isPrivate(info) {
		return Cache{}
	}
	return Cache{dir}
}

// Image returns the compiled source, from the cache if it is there and whole.
func (c Cache) Image(compiler driver.Compiler, name, source string) ([]byte, error) {
	if c.dir == "" {
		return compiler.Compile(name, source)
	}
	key := fmt.Sprintf("%x", sha256.Sum256([]byte(compiler.ID()+"\x00"+source)))
	path := filepath.Join(c.dir, key)
	if file, err := os.ReadFile(path); err == nil && len(file) > sha256.Size {
		if image := file[sha256.Size:]; bytes.Equal(file[:sha256.Size], seal(key, image)) {
			return image, nil
		}
	}
	image, err := compiler.Compile(name, source)
	if err == nil {
		c.save(path, append(seal(key, image), image...))
	}
	return image, err
}

// seal ties an image to its name, so that a file that was cut, changed or moved fails.
func seal(key string, image []byte) []byte {
	sum := sha256.Sum256(append([]byte(key), image...))
	return sum[:]
}

// save writes a file that other processes see whole or not at all.
func (c Cache) save(path string, file []byte) {
	temp, err := os.CreateTemp(c.dir, "partial-")
	if err != nil {
		return
	}
	_, err = temp.Write(file)
	if errors.Join(err, temp.Close()) != nil || os.Rename(temp.Name(), path) != nil {
		_ = os.Remove(temp.Name()) // the image is compiled again next time
	}
}
