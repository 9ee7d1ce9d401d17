//go:build xla && linux && amd64

package backend

import (
	"os"
	"path/filepath"

	"github.com/gomlx/go-xla/installer"
)

// installCUDA installs CUDA 13's plugin and libraries. Unlike go-xla's automatic
// installer it does so without a GPU too, as on a cluster's login node.
func installCUDA() error {
	home, err := installer.DefaultHomeLibPath()
	if err != nil {
		return err
	}
	folder := filepath.Join(home, "go-xla")
	if _, err := os.Stat(filepath.Join(folder, "nvidia", installer.NVIDIAPJRTPluginFileName)); err == nil {
		return nil
	}
	return installer.CudaInstall("cuda13", "latest", folder, true, installer.Normal)
}
