//go:build xla

package device

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/installer"
)

// HasXLA reports whether go-xla is linked into this program.
const HasXLA = true

func openXLA(config string) (compute.Backend, error) {
	xla.EnableAutoInstall(false)
	plugin, _, _ := strings.Cut(config, ",")
	useToolkitBeside(plugin)
	backend, err := xla.New(config + ",tf32=false")
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), " (if you need")
		cause, _, _ = strings.Cut(cause, " -- ")
		return nil, fmt.Errorf("%s; install a plugin with `rdlab-xla install-plugin cpu` (or cuda), or name one by its path", cause)
	}
	return backend, nil
}

// useToolkitBeside points XLA at the CUDA toolkit that pip installs along with
// JAX's plugin, site-packages/jax_plugins/xla_cudaNN/xla_cuda_plugin.so.
func useToolkitBeside(plugin string) {
	const flag = "--xla_gpu_cuda_data_dir="
	toolkits, _ := filepath.Glob(filepath.Join(plugin, "..", "..", "..", "nvidia", "cu[0-9]*"))
	if flags := os.Getenv("XLA_FLAGS"); filepath.IsAbs(plugin) && len(toolkits) > 0 && !strings.Contains(flags, flag) {
		os.Setenv("XLA_FLAGS", flag+toolkits[0]+" "+flags)
		os.Setenv("GOPJRT_CUDA_CHECKS", "0") // they look for go-xla's own layout
	}
}

// Plugins returns the names of the installed PJRT plugins.
func Plugins() []string { return xla.GetAvailablePlugins() }

// InstallPlugin downloads the stock PJRT plugin of that name into the user's home.
func InstallPlugin(name string) error {
	return installer.AutoInstallPlugin(name, "", true, installer.Normal)
}
