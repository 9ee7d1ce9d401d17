//go:build xla

package backend

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/installer"
)

// errBrokenPlugin stands for a file that is named as a plugin, but is none.
var errBrokenPlugin = errors.New("an XLA plugin will not load (the warning above names it); delete that file, and install the plugin again")

// Plugins returns the names of the installed PJRT plugins. A CUDA plugin counts
// only on a machine with an NVIDIA GPU.
func Plugins() (names []string, err error) {
	// go-xla logs why a library cannot be opened, and then closes its nil handle.
	defer func() {
		cause := recover()
		if _, isNil := cause.(runtime.Error); isNil {
			err = errBrokenPlugin
		} else if cause != nil {
			panic(cause)
		}
	}()
	xla.EnableAutoInstall(false)
	return xla.GetAvailablePlugins(), nil
}

// HasGPU reports whether this machine has an NVIDIA GPU.
func HasGPU() bool { return installer.HasNvidiaGPU() }

// InstallPlugin downloads the stock PJRT plugin "cpu" or "cuda" into the user's
// home, unless it is there. Nothing else in this package downloads anything.
func InstallPlugin(name string) error {
	if name == "cuda" {
		return installCUDA()
	}
	return installer.AutoInstallPlugin(name, "", true, installer.Normal)
}

// jaxToolkit returns the folder with ptxas and libdevice that belongs to JAX's
// plugin, site-packages/jax_plugins/xla_cudaNN/xla_cuda_plugin.so, or else "".
func jaxToolkit(plugin string) string {
	version, isJAX := strings.CutPrefix(filepath.Base(filepath.Dir(plugin)), "xla_cuda")
	if !isJAX || !filepath.IsAbs(plugin) {
		return ""
	}
	// From CUDA 13 on the toolkit is one folder. Before, each part had its own.
	for _, name := range []string{"cu" + version, "cuda_nvcc"} {
		toolkit := filepath.Join(plugin, "..", "..", "..", "nvidia", name)
		if info, err := os.Stat(toolkit); err == nil && info.IsDir() {
			return toolkit
		}
	}
	return ""
}
