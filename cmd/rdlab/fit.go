package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/rdlab-go/rdlab/fit"
	"github.com/rdlab-go/rdlab/fit/pinnfit"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib"
	"github.com/spf13/cobra"
)

type fitFlags struct {
	fit.Options
	method, html string
	columns, set []string
	seed         uint64
	json         bool
}

func init() {
	var s fitFlags
	cmd := &cobra.Command{
		Use:   "fit FILE.pde|NAME DATA.csv --params D,r",
		Short: "Estimate parameters from measurements, with standard errors",
		Example: `  rdlab fit assay.pde density.csv --params D,r
  rdlab fit assay.pde raw.csv --params D=0:2000,r --columns x=Position,t=Time,u=Dens1,Dens2 --html fit.html`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return s.run(cmd, args[0], args[1]) },
	}
	f := cmd.Flags()
	f.StringArrayVar(&s.Params, "params", nil, "the parameters to estimate, each with optional bounds: D,r=0:1,K=0:")
	f.StringArrayVar(&s.columns, "columns", nil, "the table's headings, with several for replicates: x=Position,t=Time,u=Dens1,Dens2")
	f.StringVar(&s.method, "method", "fdm", "fdm or pinn")
	f.StringArrayVar(&s.set, "set", nil, "change a starting guess, a value or a range: D=100, t=0:96 (repeatable)")
	f.DurationVar(&s.Budget, "budget", 0, "time allowed for the search, such as 30s or 5m (default 60s)")
	f.Uint64Var(&s.seed, "seed", 0, "seed of noise() and of a network's weights")
	f.BoolVar(&s.json, "json", false, "print one JSON object")
	f.StringVar(&s.html, "html", "", "write the estimates and interactive charts to this `file`")
	root.AddCommand(cmd)
}

func (s *fitFlags) run(cmd *cobra.Command, problem, table string) error {
	switch s.method {
	case "fdm":
	case "pinn":
		s.Estimator = pinnfit.Estimator(pinnlib.Options{Seed: int64(s.seed)})
	default:
		return pde.InputErrorf("there is no method %q; there are fdm and pinn", s.method)
	}
	if err := checkPage(s.html); err != nil {
		return err
	}
	p, err := openProblem(cmd.Flags(), problem, s.set, s.seed)
	if err != nil {
		return err
	}
	data, err := fit.ReadFile(table, p, s.columns...)
	if err != nil {
		return err
	}
	result, verdict := fit.Fit(cmd.Context(), p, data, s.Options)
	if result == nil {
		return verdict
	}
	if s.json {
		err = s.printJSON(cmd.OutOrStdout(), result)
	} else {
		fmt.Fprintln(cmd.OutOrStdout(), strings.TrimSpace(result.String()))
	}
	if s.html != "" {
		err = errors.Join(err, result.Page().Save(s.html))
	}
	if err != nil {
		return err
	}
	return verdict
}

func (s *fitFlags) printJSON(w io.Writer, r *fit.Result) error {
	params, correlation := map[string]any{}, map[string]any{}
	for a, e := range r.Params {
		params[e.Name] = map[string]any{
			"value": e.Value, "stderr": jsonNumber(e.StdErr), "low": jsonNumber(e.Low), "high": jsonNumber(e.High),
			"determined": e.Determined, "at_bound": e.AtBound,
		}
		row := map[string]any{}
		for b, c := range r.Correlation[a] {
			row[r.Params[b].Name] = jsonNumber(c)
		}
		correlation[e.Name] = row
	}
	object := map[string]any{
		"status": r.Status, "method": s.method, "params": params, "correlation": correlation, "rms_residual": r.RMS, "noise": r.Noise,
		"observations": len(r.Residuals), "seconds": r.Seconds, "notes": append([]string{}, r.Notes...),
	}
	if r.Message != "" {
		object["message"] = r.Message
	}
	return json.NewEncoder(w).Encode(object)
}
