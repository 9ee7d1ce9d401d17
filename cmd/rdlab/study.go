package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/study"
	"github.com/rdlab-go/rdlab/study/papers"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

type studyFlags struct {
	study.Options
	seeds, steps int
	shard        string
}

func init() {
	var s studyFlags
	cmd := &cobra.Command{
		Use:   "study NAME|FILE...",
		Short: "Solve the runs of a study that its store lacks, and print its tables",
		Long:  "Solve the runs of a study that its store lacks, and print its tables.\n\nNames: " + strings.Join(papers.Names(), ", "),
		Args:  cobra.MinimumNArgs(1),
		RunE:  s.run,
	}
	f := cmd.Flags()
	f.StringVar(&s.Store, "store", study.DefaultStore, "the `folder` of results")
	f.StringVar(&s.Backend, "backend", "", "go, xla:cpu, xla:cuda or xla:/path/to/plugin.so (default $GOMLX_BACKEND, or go)")
	f.IntVar(&s.Workers, "workers", 0, "batches that run side by side (default one for each core, or 4 with XLA)")
	f.IntVar(&s.seeds, "seeds", 0, "seeds in each case (default the study's own)")
	f.IntVar(&s.steps, "steps", 0, "shorten training to this many steps, for a trial")
	f.StringVar(&s.shard, "shard", "", "solve only part `I/N`, from 1/N to N/N")
	f.BoolVar(&s.NoWait, "no-wait", false, "do not wait for runs that another process is solving")
	root.AddCommand(cmd)
}

func (s *studyFlags) run(cmd *cobra.Command, names []string) error {
	whole, err := s.open(cmd.Flags(), names)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("shard") {
		if s.Shard, err = study.ParseShard(s.shard); err != nil {
			return err
		}
	}
	s.Command = publicCommand(cmd.Flags(), names)
	s.Report = func(p study.Progress) {
		fmt.Fprintf(cmd.ErrOrStderr(), "%d/%d %v: %d in %.1f s, error %.2e; about %v left\n", p.Done, p.Total, p.Case, len(p.Records), p.Records[0].Seconds, p.Records[0].Error, p.Left)
	}
	_, err = study.Compute(cmd.Context(), whole, s.Options)
	return err
}

// open joins the named studies and files, and applies --seeds and --steps.
func (s *studyFlags) open(flags *pflag.FlagSet, names []string) (whole study.Study, err error) {
	for _, name := range names {
		part, ok := papers.Named(name)
		if !ok {
			if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) {
				return whole, pde.InputErrorf("%s is neither a file nor a study; the studies are %s", name, strings.Join(papers.Names(), ", "))
			}
			if part, err = study.Load(name); err != nil {
				return whole, err
			}
		}
		whole = study.Join(strings.TrimSpace(whole.Name+" "+part.Name), whole, part)
	}
	if flags.Changed("seeds") && s.seeds < 1 || flags.Changed("steps") && s.steps < 1 {
		return whole, pde.InputErrorf("--seeds and --steps must be at least 1")
	}
	if s.seeds > 0 {
		whole = whole.WithSeeds(s.seeds)
	}
	if s.steps > 0 {
		whole = whole.WithSteps(s.steps)
	}
	return whole, nil
}

// publicCommand returns the command for the records, without the names of folders.
func publicCommand(flags *pflag.FlagSet, names []string) string {
	words := []string{filepath.Base(os.Args[0]), "study"}
	for _, name := range names {
		words = append(words, filepath.Base(name))
	}
	flags.Visit(func(f *pflag.Flag) {
		switch value := f.Value.String(); f.Name {
		case "backend":
			if kind, plugin, ok := strings.Cut(value, ":"); ok {
				value = kind + ":" + filepath.Base(plugin)
			}
			fallthrough
		case "seeds", "steps", "workers", "shard":
			words = append(words, "--"+f.Name, value)
		}
	})
	return strings.Join(words, " ")
}
