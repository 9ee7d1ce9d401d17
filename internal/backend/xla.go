//go:build xla

package backend

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/installer"
	"github.com/gomlx/go-xla/pjrt"
)

func init() { openers["xla"] = openXLA }

func openXLA(config string) (compute.Backend, error) {
	xla.EnableAutoInstall(false)
	if plugin, _, _ := strings.Cut(config, ","); pjrt.IsCUDAName(plugin) {
		prepareCUDA(plugin)
	}
	backend, err := xla.New(config + ",tf32=false")
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), " (if you need")
		cause, _, _ = strings.Cut(cause, " -- ")
		return nil, fmt.Errorf("%s; install a plugin with `rdlab-xla install-plugin cpu` (or cuda), or name one by its path", cause)
	}
	return backend, nil
}

// cudaFlags make a seed repeat exactly, let independent kernels overlap, and keep
// a whole loop of steps in one CUDA graph.
const cudaFlags = "--xla_gpu_deterministic_ops=true --xla_gpu_command_buffer_scheduling_mode=CONCURRENT --xla_gpu_enable_command_buffer=+WHILE"

// prepareCUDA sets the variables that a CUDA plugin reads as it loads. The
// user's own XLA_FLAGS replace cudaFlags.
func prepareCUDA(plugin string) {
	const toolkitFlag = " --xla_gpu_cuda_data_dir="
	flags := cmp.Or(os.Getenv("XLA_FLAGS"), cudaFlags)
	// JAX's plugin is site-packages/jax_plugins/xla_cudaNN/xla_cuda_plugin.so.
	toolkits, _ := filepath.Glob(filepath.Join(plugin, "..", "..", "..", "nvidia", "cu[0-9]*"))
	if filepath.IsAbs(plugin) && len(toolkits) > 0 {
		os.Setenv("GOPJRT_CUDA_CHECKS", "0") // they look for go-xla's own layout
		if !strings.Contains(" "+flags, toolkitFlag) {
			flags += toolkitFlag + toolkits[0]
		}
	}
	os.Setenv("XLA_FLAGS", flags)
}

// Plugins returns the names of the installed PJRT plugins.
func Plugins() []string { return xla.GetAvailablePlugins() }

// InstallPlugin downloads the stock PJRT plugin of that name into the user's home.
func InstallPlugin(name string) error {
	return installer.AutoInstallPlugin(name, "", true, installer.Normal)
}
