package dl

import (
	"os"
	"os/exec"
	"path/filepath"
)

// sitePackages returns the folders that pip installs into. They follow from
// the layout, so Python is never run.
func sitePackages() []string {
	prefixes := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"), os.Getenv("PYTHONUSERBASE")}
	if home, err := os.UserHomeDir(); err == nil {
		prefixes = append(prefixes, filepath.Join(home, ".local"))
	}
	prefixes = append(prefixes, Match([]string{os.Getenv("APPDATA")}, "Python/Python3*")...)
	for _, name := range []string{"python3", "python"} {
		python, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		// A virtual environment's python is a link that leads out of it.
		for _, path := range []string{python, Resolve(python)} {
			bin := filepath.Dir(path)
			prefixes = append(prefixes, filepath.Dir(bin), bin)
		}
	}
	return Match(prefixes, "lib/python3*/*-packages", "lib64/python3*/*-packages",
		"local/lib/python3*/*-packages", "Lib/site-packages", "site-packages")
}
