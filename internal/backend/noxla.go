//go:build !xla

package backend

import "errors"

// Plugins returns the names of the installed PJRT plugins.
func Plugins() ([]string, error) { return nil, nil }

// HasGPU reports whether XLA could use an NVIDIA GPU here.
func HasGPU() bool { return false }

// InstallPlugin downloads the stock PJRT plugin of that name into the user's home.
func InstallPlugin(string) error {
	return errors.New("this program was built without XLA: use bin/rdlab-xla from `make xla`")
}
