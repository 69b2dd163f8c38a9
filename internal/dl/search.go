package dl

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// Search says where one vendor's libraries may be.
type Search struct {
	Named  []string // the user's folders, or installations that hold them
	Near   []string // folders to try before the usual ones
	Homes  []string // environment variables that name an installation
	Roots  []string // patterns of the usual installations
	Wheels []string // patterns of pip installations, below site-packages
}

// Find returns the files whose names match a pattern, best first. If the named
// folders hold any, it returns only those. Otherwise it looks in Near, Homes,
// the loader's path variable, the loader's folders, Roots, the active conda
// environment and Wheels, in that order.
func (s Search) Find(patterns ...string) []string {
	if files := s.FindNamed(patterns...); len(files) > 0 {
		return files
	}
	folders := slices.Clone(s.Near)
	for _, home := range s.Homes {
		folders = append(folders, libraryFolders(os.Getenv(home))...)
	}
	folders = append(folders, filepath.SplitList(os.Getenv(pathVariable))...)
	folders = append(folders, systemFolders()...)
	for _, pattern := range s.Roots {
		roots, _ := filepath.Glob(pattern)
		folders = append(folders, libraryFolders(newestFirst(roots)...)...)
	}
	folders = append(folders, libraryFolders(os.Getenv("CONDA_PREFIX"))...)
	folders = append(folders, libraryFolders(Match(sitePackages(), s.Wheels...)...)...)
	return libraries(folders, patterns)
}

// FindNamed is Find in the named folders alone.
func (s Search) FindNamed(patterns ...string) []string {
	var folders []string
	for _, named := range s.Named {
		if root, err := filepath.Abs(named); named != "" && err == nil {
			folders = append(folders, libraryFolders(root)...)
		}
	}
	return libraries(folders, patterns)
}

// Beside returns the libraries that match a pattern in the folder of path.
func Beside(path string, patterns ...string) []string {
	return libraries([]string{filepath.Dir(path), filepath.Dir(Resolve(path))}, patterns)
}

// Resolve follows symbolic links as far as it can.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Match returns the paths below each folder that match a slash-separated
// pattern, by folder, then by pattern, then newest first. It ignores relative
// folders: what a process loads must not depend on where it was started.
func Match(folders []string, patterns ...string) []string {
	var paths []string
	for _, folder := range unique(folders) {
		if !filepath.IsAbs(folder) {
			continue
		}
		for _, pattern := range patterns {
			// A file system keeps the folder's own name out of the pattern.
			names, _ := fs.Glob(os.DirFS(folder), pattern)
			for _, name := range newestFirst(names) {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
	}
	return unique(paths)
}

// libraryFolders returns the folders where installations keep libraries.
func libraryFolders(roots ...string) []string {
	return Match(roots, ".", "lib64", "lib", "targets/*/lib",
		"bin", "bin/x64", "bin/x86_64", "Library/bin", "Library/bin/x64")
}

func libraries(folders, patterns []string) []string {
	return slices.DeleteFunc(Match(folders, patterns...), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular() || foreign(path)
	})
}

func unique(paths []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		repeated := seen[path]
		seen[path] = true
		return repeated
	})
}

// newestFirst sorts paths by falling version. A path without one, such as
// /usr/local/cuda, is the system's choice and leads.
func newestFirst(paths []string) []string {
	slices.SortStableFunc(paths, func(a, b string) int {
		x, y := Numbers(a), Numbers(b)
		common := min(len(x), len(y))
		if order := slices.Compare(y[:common], x[:common]); order != 0 {
			return order
		}
		return len(x) - len(y)
	})
	return paths
}

var digits = regexp.MustCompile(`[0-9]+`)

// Numbers returns the numbers in a name, such as 12 and 5 for "libx.so.12.5".
func Numbers(name string) []int {
	var numbers []int
	for _, text := range digits.FindAllString(name, -1) {
		n, _ := strconv.Atoi(text)
		numbers = append(numbers, n)
	}
	return numbers
}
