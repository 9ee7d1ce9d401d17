package main

import (
	"context"

	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/spf13/pflag"
)

func init() {
	var o fdm.Options
	f := pflag.NewFlagSet("fdm", pflag.ContinueOnError)
	f.IntVar(&o.Cells, "cells", 0, "fix the number of intervals on each side")
	f.IntVar(&o.Order, "order", 0, "order of the stencils: 2, 4 or 6")
	f.StringVar((*string)(&o.Scheme), "scheme", "", "euler, crank-nicolson or rk4 (fixed steps); rk45 or bdf (adaptive)")
	f.Float64Var(&o.Dt, "dt", 0, "length of a fixed step")
	f.Float64Var(&o.StepTol, "step-tol", 0, "tolerance of an adaptive step on a fixed grid")
	f.BoolVar(&o.AllowUnstable, "allow-unstable", false, "let a fixed step run past its stability limit")
	addMethod("fdm", method{
		flags: f,
		solve: func(ctx context.Context, r request) (pde.Solution, error) {
			// The library reads 0 as "not given".
			for name, v := range map[string]float64{"cells": float64(o.Cells), "order": float64(o.Order), "dt": o.Dt, "step-tol": o.StepTol} {
				if f.Changed(name) && v == 0 {
					return nil, pde.InputErrorf("--%s must be positive; leave it out to let the solver choose", name)
				}
			}
			o.Tol, o.Budget, o.At = r.tol, r.budget, r.at
			s, err := fdm.Solve(ctx, r.problem, o)
			if s == nil {
				return nil, err
			}
			return s, err
		},
		extra: func(solution pde.Solution) map[string]any {
			s := solution.(*fdm.Solution)
			return map[string]any{"cells": s.Cells(), "order": s.Order(), "stages": s.Stages()}
		},
	})
}
