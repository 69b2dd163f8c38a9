package native

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/dl"
)

// RTC is NVRTC or hipRTC, set up for one target.
type RTC struct {
	Create    func(program *dl.Handle, source, name string, headerCount int32, headers, headerNames **byte) Status
	Destroy   func(program *dl.Handle) Status
	Compile   func(program dl.Handle, optionCount int32, options **byte) Status
	LogSize   func(program dl.Handle, bytes *int) Status
	Log       func(program dl.Handle, log *byte) Status
	ImageSize func(program dl.Handle, bytes *int) Status
	Image     func(program dl.Handle, image *byte) Status
	Explain   func(Status) string

	Target string // the option that selects the architecture
}

type compiler struct {
	id      string
	options []string
	load    func() (*RTC, error)
}

// NewCompiler returns the compiler in the library at path. It calls load once,
// at the first compilation.
func NewCompiler(path, arch string, options []string, load func() (*RTC, error)) (driver.Compiler, error) {
	file, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", driver.ErrLibrary, err)
	}
	id := fmt.Sprintf("%s %d %d %s %s", dl.Resolve(path), file.Size(), file.ModTime().UnixNano(), arch, strings.Join(options, " "))
	return &compiler{id, options, sync.OnceValues(load)}, nil
}

func (c *compiler) ID() string { return c.id }

func (c *compiler) Compile(name, source string) ([]byte, error) {
	rtc, err := c.load()
	if err != nil {
		return nil, err
	}
	var program dl.Handle
	if status := rtc.Create(&program, source, name, 0, nil, nil); status != 0 {
		return nil, fmt.Errorf("%w: %s: %s", driver.ErrCompile, name, rtc.Explain(status))
	}
	defer rtc.Destroy(&program)

	var options []*byte
	for _, option := range slices.Concat(c.options, []string{rtc.Target}) {
		options = append(options, dl.CString(option))
	}
	var image []byte
	status := rtc.Compile(program, int32(len(options)), &options[0])
	if status == 0 {
		image, status = output(program, rtc.ImageSize, rtc.Image)
	}
	if status != 0 {
		log, _ := output(program, rtc.LogSize, rtc.Log)
		return nil, fmt.Errorf("%w: %s: %s\n%s", driver.ErrCompile, name, rtc.Explain(status), strings.TrimRight(string(log), "\x00\n"))
	}
	return image, nil
}

// output reads a program's image or log.
func output(program dl.Handle, size func(dl.Handle, *int) Status, read func(dl.Handle, *byte) Status) ([]byte, Status) {
	var n int
	if status := size(program, &n); status != 0 {
		return nil, status
	}
	data := make([]byte, n+1) // the size may leave out a final NUL
	return data[:n], read(program, &data[0])
}
