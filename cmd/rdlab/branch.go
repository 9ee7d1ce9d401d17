package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/rdlab-go/rdlab/chart"
	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/spf13/cobra"
)

type branchFlags struct {
	fdm.BranchOptions
	param, html string
	set         []string
	seed        uint64
	json        bool
}

func init() {
	var b branchFlags
	command := &cobra.Command{
		Use:   "branch FILE.pde|NAME --param NAME=FROM:TO",
		Short: "Follow a steady state through a range of a parameter, and find its folds, branch points and Hopf points",
		Example: `  rdlab branch bratu.pde --param d=0.5:4
  rdlab branch fisher.pde --param L=1:8 --switch --html patch.html`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return b.run(cmd, args[0]) },
	}
	f := command.Flags()
	f.StringVar(&b.param, "param", "", "the parameter and its range: d=0.5:4")
	f.Float64Var(&b.Tol, "tol", 0, "bound on the relative error of the parameter at each event (default 1e-6)")
	f.DurationVar(&b.Budget, "budget", 0, "time allowed, such as 30s or 5m (default 60s)")
	f.BoolVar(&b.Switch, "switch", false, "also follow the branch that leaves each branch point")
	f.StringArrayVar(&b.set, "set", nil, "change a value or a range: D=2, x=0:5 (repeatable)")
	f.Uint64Var(&b.seed, "seed", 0, "seed of noise()")
	f.BoolVar(&b.json, "json", false, "print one JSON object")
	f.StringVar(&b.html, "html", "", "write the bifurcation diagram to this `file`")
	root.AddCommand(command)
}

func (b *branchFlags) run(cmd *cobra.Command, name string) error {
	param, ends, _ := strings.Cut(strings.ReplaceAll(b.param, " ", ""), "=")
	first, last, _ := strings.Cut(ends, ":")
	from, badFrom := strconv.ParseFloat(first, 64)
	to, badTo := strconv.ParseFloat(last, 64)
	if badFrom != nil || badTo != nil {
		return pde.InputErrorf("give the parameter and its range, as in --param d=0.5:4")
	}
	if err := checkPage(b.html); err != nil {
		return err
	}
	p, err := openProblem(cmd.Flags(), name, b.set, b.seed)
	if err != nil {
		return err
	}
	branch, verdict := fdm.Branch(cmd.Context(), p, param, from, to, b.BranchOptions)
	if branch == nil {
		return verdict
	}
	if b.json {
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(branchJSON(branch))
	} else {
		printBranch(cmd.OutOrStdout(), branch)
	}
	if b.html != "" {
		page := chart.Page{Items: []chart.Item{chart.Problem(branch.Problem), chart.Branch(branch).Title("Steady states")}}
		for line := range strings.Lines(branch.String()) {
			page.Add(chart.Text(line))
		}
		err = errors.Join(err, page.Save(b.html))
	}
	if err != nil {
		return err
	}
	return verdict
}

// printBranch writes the events, and the stability of each stretch between them.
func printBranch(w io.Writer, b *pde.Branch) {
	fmt.Fprintln(w, b)
	if !b.Problem.HasRates() {
		return
	}
	unstable := func(step int) bool { return max(b.Points[step].Unstable, b.Points[step+1].Unstable) > 0 }
	for first, step := 0, 0; step+1 < len(b.Points); step++ {
		if step+2 == len(b.Points) || unstable(step+1) != unstable(step) {
			fmt.Fprintf(w, "%s from %s = %.6g to %.6g\n", map[bool]string{false: "stable", true: "unstable"}[unstable(step)], b.Parameter, b.Points[first].Value, b.Points[step+1].Value)
			first = step + 1
		}
	}
}

func branchJSON(b *pde.Branch) map[string]any {
	points, events, offshoots := []map[string]any{}, []map[string]any{}, []map[string]any{}
	for _, p := range b.Points {
		least, most := map[string]float64{}, map[string]float64{}
		for k, species := range b.Problem.Species {
			least[species.Name], most[species.Name] = p.Min[k], p.Max[k]
		}
		point := map[string]any{"value": p.Value, "min": least, "max": most}
		if b.Problem.HasRates() {
			point["stable"], point["unstable_modes"] = p.Unstable == 0, p.Unstable
		}
		points = append(points, point)
	}
	for _, e := range b.Events {
		event := map[string]any{"kind": e.Kind, "value": e.Value, "error": jsonNumber(e.Error), "point": e.Point}
		if e.Kind == pde.Hopf {
			event["frequency"] = e.Frequency
		}
		events = append(events, event)
	}
	for _, o := range b.Offshoots {
		offshoots = append(offshoots, branchJSON(o))
	}
	r := b.Report
	object := map[string]any{"parameter": b.Parameter, "status": r.Status, "error_estimate": r.ErrorEstimate, "tolerance": r.Tolerance,
		"detail": r.Detail, "notes": append([]string{}, r.Notes...), "points": points, "events": events, "offshoots": offshoots}
	if r.Message != "" {
		object["message"] = r.Message
	}
	return object
}
