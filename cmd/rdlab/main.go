// Rdlab solves reaction-diffusion problems and serves and runs Go notebooks.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/rdlab-go/rdlab/internal/advice"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/spf13/cobra"
)

// started is set once the command line has been accepted.
var started bool

var root = &cobra.Command{
	Use:              "rdlab",
	Short:            "Reaction-diffusion by finite differences and physics-informed networks",
	SilenceUsage:     true,
	SilenceErrors:    true,
	PersistentPreRun: func(*cobra.Command, []string) { started = true },
}

func main() {
	advice.CommandLine = true
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "rdlab:", err)
		os.Exit(exitCode(err))
	}
}

func exitCode(err error) int {
	switch {
	case !started, errors.Is(err, pde.ErrInput):
		return 2
	case errors.Is(err, pde.ErrInaccurate):
		return 3
	}
	return 1
}
