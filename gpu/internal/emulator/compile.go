package emulator

import (
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

//go:embed native
var native embed.FS

var (
	commonFlags = []string{
		"-std=c++17", "-shared", "-fPIC", "-pipe", "-fvisibility=hidden", "-fno-plt",
		"-fno-exceptions", "-fno-rtti", "-fno-stack-protector", "-fno-strict-aliasing",
		// callPath in native/fiber.h walks the frames.
		"-fno-omit-frame-pointer", "-fno-optimize-sibling-calls",
	}
	moduleFlags = []string{
		// Higher levels duplicate and merge calls, which would hide or invent divergence.
		"-Og", "-fno-thread-jumps",
		"-ffp-contract=off", "-fno-math-errno", "-fsigned-char", "-Werror=return-type",
		"-fsanitize=alignment,bounds", "-fno-sanitize-recover=all",
		"-fno-threadsafe-statics", "-fno-gnu-unique", "-fno-asynchronous-unwind-tables",
		// The runtime brings the C library with it, and linking takes half as long.
		"-nostdlib", "-lgcc",
	}
	runtimeFlags = []string{"-O2", "-nodefaultlibs", "-Wl,--no-as-needed", "-lm", "-lpthread", "-lc", "-lgcc"}
)

const (
	moduleHeader = "#include \"native/hip.h\"\n#include \"native/export.h\"\n#line 1 %q\n"
	moduleExport = "\nEMU_EXPORT(%s)"
)

var kernelDeclaration = regexp.MustCompile(`(?m)^KERNEL\s+(\w+)\s*\(`)

// toolchainID hashes everything but the source that an image depends on.
var toolchainID = sync.OnceValues(func() (string, error) {
	version, err := exec.Command("g++", "--version").Output()
	if err != nil {
		return "", fmt.Errorf("emulator: g++ --version: %w", err)
	}
	h := sha256.New()
	fmt.Fprintln(h, string(version), runtime.GOARCH, commonFlags, moduleFlags, moduleHeader, moduleExport, kernelDeclaration)
	err = fs.WalkDir(native, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := native.ReadFile(path)
		h.Write(text)
		return err
	})
	return fmt.Sprintf("emulator-%.12x", h.Sum(nil)), err
})

type compiler struct {
	device *Device
	id     string
}

func newCompiler(d *Device) (*compiler, error) {
	if _, err := exec.LookPath("g++"); err != nil {
		return nil, ErrNoCompiler
	}
	id, err := toolchainID()
	if d.config.Rewrite != nil {
		// A planted fault must never come out of a cache, nor be hidden by one.
		id += "-rewritten-" + rand.Text()
	}
	return &compiler{device: d, id: id}, err
}

// Compiler returns g++ dressed as a GPU's compiler. It needs no Enter.
func (d *Device) Compiler() driver.Compiler { return d.compiler }

func (c *compiler) ID() string { return c.id }

// Compile returns a shared object followed by its checksum.
func (c *compiler) Compile(name, source string) ([]byte, error) {
	c.device.count(func(s *Stats) { s.Compiles++ })
	if rewrite := c.device.config.Rewrite; rewrite != nil {
		source = rewrite(source)
	}
	var text strings.Builder
	fmt.Fprintf(&text, moduleHeader, name)
	text.WriteString(source)
	for _, match := range kernelDeclaration.FindAllStringSubmatch(source, -1) {
		fmt.Fprintf(&text, moduleExport, match[1])
	}
	object, err := build(text.String(), moduleFlags)
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", driver.ErrCompile, name, err)
	}
	sum := sha256.Sum256(object)
	return append(object, sum[:]...), nil
}

// build makes a shared object of source, which may include the embedded files.
func build(source string, flags []string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "spargo-emulator-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, native); err != nil {
		return nil, err
	}
	cmd := exec.Command("g++", slices.Concat([]string{"-x", "c++", "-", "-o", "out.so"}, commonFlags, flags)...)
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(source)
	if log, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("g++: %w\n%s", err, log)
	}
	return os.ReadFile(filepath.Join(dir, "out.so"))
}
