package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/sys/cpu"

	"github.com/rdlab-go/rdlab/internal/backend"
	"github.com/rdlab-go/rdlab/kernel"
	"github.com/rdlab-go/rdlab/pde"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use:   "doctor",
		Short: "Report what this installation has, with a remedy for each lack",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, c := range checks {
				if found, err := c.run(cmd.Context()); err != nil {
					fmt.Fprintf(w, "%s\tmissing\t%v\n", c.subject, err)
				} else {
					fmt.Fprintf(w, "%s\tok\t%s\n", c.subject, found)
				}
			}
			return w.Flush()
		},
	}, &cobra.Command{
		Use:   "install-plugin cpu|cuda",
		Short: "Download the stock XLA plugin for --backend xla:cpu or xla:cuda (CUDA 13)",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] != "cpu" && args[0] != "cuda" {
				return pde.InputErrorf("there is no plugin %q; there are cpu and cuda", args[0])
			}
			if err := backend.InstallPlugin(args[0]); err != nil {
				return err
			}
			if args[0] == "cuda" && !backend.HasGPU() {
				fmt.Fprintln(cmd.OutOrStdout(), "The plugin for xla:cuda is installed. This machine has no NVIDIA GPU, so it has not been tried.")
				return nil
			}
			if err := backend.Check("xla:" + args[0]); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "The backend xla:%s is ready.\n", args[0])
			return nil
		},
	})
}

// checks say what was found, or how to get it.
var checks = []struct {
	subject string
	run     func(context.Context) (string, error)
}{
	{"Go toolchain", func(ctx context.Context) (string, error) {
		config, err := new(kernelFlags).config()
		if err != nil {
			return "", err
		}
		goroot, err := kernel.FindGo(ctx, config)
		return runtime.Version() + " in " + goroot, err
	}},
	{"SIMD", func(context.Context) (string, error) {
		switch {
		case !backend.HasSIMD():
			return "", fmt.Errorf("build with `make`, or with GOEXPERIMENT=simd")
		case cpu.X86.HasAVX512:
			return "AVX-512", nil
		case cpu.X86.HasAVX2:
			return "AVX2", nil
		case cpu.ARM64.HasASIMD:
			return "NEON", nil
		}
		return "", fmt.Errorf("this processor has neither AVX2 nor NEON; everything works, more slowly")
	}},
	{"default backend", func(context.Context) (string, error) {
		if err := backend.Check(""); err != nil {
			return "", fmt.Errorf("%w; or unset GOMLX_BACKEND", err)
		}
		return backend.Resolve(""), nil
	}},
	{"XLA plugins", func(context.Context) (string, error) {
		plugins, err := backend.Plugins()
		switch {
		case err != nil:
			return "", err
		case len(plugins) > 0:
			return "xla:" + strings.Join(plugins, ", xla:"), nil
		case !backend.Linked("xla"):
			return "", fmt.Errorf("optional: `make xla` builds bin/rdlab-xla, which can use them")
		}
		return "", fmt.Errorf("optional: run `%s install-plugin cpu`; a cuda plugin is listed only where there is an NVIDIA GPU", os.Args[0])
	}},
	{"cuda backend", func(context.Context) (string, error) {
		if err := backend.Check("cuda"); err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			return "", fmt.Errorf("optional, and needs an NVIDIA driver and cuBLAS: %s", cause)
		}
		return "cuda", nil
	}},
	{"JupyterLab", func(context.Context) (string, error) { return kernel.FindLab(home()) }},
	{"GoNB", func(context.Context) (string, error) {
		_, found, err := kernel.Choose(string(kernel.GoNB))
		if err != nil {
			return "", fmt.Errorf("optional: %w", err)
		}
		return found, nil
	}},
}
