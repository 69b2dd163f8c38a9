package mpi

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spargo-la/spargo/internal/dl"
	"github.com/spargo-la/spargo/internal/fault"
)

// libraryVariable names the library, for launchers that belong to none, such as srun.
const libraryVariable = "SPARGO_MPI_LIBRARY"

var errUnknownABI = errors.New("it has the ABI of neither Open MPI nor MPICH")

// family is the implementations that share an ABI.
type family struct {
	name, install string
	files         []string
	launchers     []string // the programs that start ranks on a host
	sizeVariable  string   // in which they give the number of ranks

	inPlace, anySource, sharedMemory int32
}

var (
	openMPI = &family{
		name: "Open MPI", install: "Open MPI (apt install openmpi-bin, dnf install openmpi, or conda install openmpi)",
		files:     []string{"libmpi.so.40"},
		launchers: []string{"orterun", "orted", "prte", "prted", "prterun"}, sizeVariable: "OMPI_COMM_WORLD_SIZE",
		inPlace: 1, anySource: -1, sharedMemory: 0,
	}
	mpich = &family{
		name: "MPICH", install: "MPICH (apt install mpich, dnf install mpich, or conda install mpich)",
		files:     []string{"libmpi.so.12", "libmpich.so.12"},
		launchers: []string{"hydra_pmi_proxy"}, sizeVariable: "PMI_SIZE",
		inPlace: -1, anySource: -2, sharedMemory: 1,
	}
	families = []*family{openMPI, mpich}
)

// launcher is what started this process.
type launcher struct {
	family *family // nil if it is unknown, or there is none
	prefix string  // where it is installed, if that is known
	ranks  int     // 0 if it does not say
}

// findLauncher looks among this process's ancestors first, because a variable
// may be left over from an outer job.
func findLauncher() launcher {
	ranks := func(variable string) int {
		n, _ := strconv.Atoi(os.Getenv(variable))
		return n
	}
	for _, program := range ancestors() {
		for _, f := range families {
			if slices.Contains(f.launchers, filepath.Base(program)) {
				return launcher{f, filepath.Dir(filepath.Dir(program)), ranks(f.sizeVariable)}
			}
		}
	}
	for _, f := range families {
		if n := ranks(f.sizeVariable); n > 0 {
			return launcher{family: f, ranks: n}
		}
	}
	return launcher{ranks: ranks("SLURM_STEP_NUM_TASKS")}
}

var parentLine = regexp.MustCompile(`(?m)^PPid:\s*(\d+)`)

// ancestors returns the programs of the parent process, its parent, and so on.
func ancestors() (programs []string) {
	for process := "self"; ; {
		status, _ := os.ReadFile("/proc/" + process + "/status")
		parent := parentLine.FindSubmatch(status)
		if parent == nil {
			return programs
		}
		process = string(parent[1])
		if program, err := os.Readlink("/proc/" + process + "/exe"); err == nil {
			programs = append(programs, program)
		}
	}
}

// library returns the path of the library to use: one that the program has
// loaded, else the one that the user names, else the launcher's own.
func (l launcher) library() string {
	if path := loadedLibrary(); path != "" {
		return path
	}
	if path := os.Getenv(libraryVariable); path != "" {
		return path
	}
	wanted := families
	if l.family != nil {
		wanted = []*family{l.family}
	}
	search := dl.Search{
		Near:  dl.Match([]string{l.prefix}, "lib", "lib64", "lib/*-linux-gnu"),
		Homes: []string{"MPI_HOME"},
		Roots: []string{"/usr/lib64/openmpi", "/usr/lib64/mpich"},
	}
	var files, installs []string
	for _, f := range wanted {
		files, installs = append(files, f.files...), append(installs, f.install)
	}
	found := search.Find(files...)
	if len(found) == 0 {
		fault.Raise(ErrNoMPI, "found no %s%s: install %s, or set %s to the library's path",
			strings.Join(files, " or "), l.clause(), strings.Join(installs, " or "), libraryVariable)
	}
	return found[0]
}

func (l launcher) clause() string {
	if l.family == nil {
		return ""
	}
	return fmt.Sprintf(", which %s's launcher needs", l.family.name)
}

var mappedLibrary = regexp.MustCompile(`(?m) (/.*/libmpi(ch)?\.so[.0-9]*)$`)

func loadedLibrary() string {
	maps, _ := os.ReadFile("/proc/self/maps")
	if found := mappedLibrary.FindSubmatch(maps); found != nil {
		return string(found[1])
	}
	return ""
}
