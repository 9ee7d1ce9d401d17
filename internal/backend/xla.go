//go:build xla

package backend

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/pjrt"
)

func init() { openers["xla"] = openXLA }

func openXLA(config string) (compute.Backend, error) {
	xla.EnableAutoInstall(false)
	plugin, _, _ := strings.Cut(config, ",")
	if !filepath.IsAbs(plugin) {
		if pjrt.IsCUDAName(plugin) && !HasGPU() {
			return nil, errors.New("this machine has no NVIDIA GPU; run on one that has, as through Slurm")
		}
		if _, err := Plugins(); err != nil {
			return nil, err
		}
	}
	if pjrt.IsCUDAName(plugin) {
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
	if toolkit := jaxToolkit(plugin); toolkit != "" {
		os.Setenv("GOPJRT_CUDA_CHECKS", "0") // They look for go-xla's own layout.
		if !strings.Contains(" "+flags, toolkitFlag) {
			flags += toolkitFlag + toolkit
		}
	}
	os.Setenv("XLA_FLAGS", flags)
}
