//go:build !xla

package device

import (
	"errors"

	"github.com/gomlx/compute"
)

// HasXLA reports whether go-xla is linked into this program.
const HasXLA = false

var errNotLinked = errors.New("this program was built without XLA; use bin/rdlab-xla from `make xla`, or build with -tags xla")

func openXLA(string) (compute.Backend, error) { return nil, errNotLinked }

// Plugins returns the names of the installed PJRT plugins.
func Plugins() []string { return nil }

// InstallPlugin downloads the stock PJRT plugin of that name into the user's home.
func InstallPlugin(string) error { return errNotLinked }
