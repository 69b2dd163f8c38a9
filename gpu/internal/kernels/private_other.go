//go:build !unix

package kernels

import "os"

// isPrivate trusts the access list that a folder inherits, which for the user's
// cache folder on Windows admits only that user.
func isPrivate(os.FileInfo) bool { return true }
