package main

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/spf13/pflag"
)

const spectralOrder = "spectral"

func init() {
	var o fdm.Options
	f := pflag.NewFlagSet("fdm", pflag.ContinueOnError)
	f.Func("cells", "fix the `number` of intervals on each side, or on each axis, as in 400x8", func(text string) error {
		o.AxisCells = nil
		for part := range strings.SplitSeq(text, "x") {
			cells, err := strconv.Atoi(part)
			if err != nil {
				return errors.New("give a whole number, or one for each axis, as in 400x8")
			}
			o.Cells, o.AxisCells = cells, append(o.AxisCells, cells)
		}
		if len(o.AxisCells) == 1 {
			o.AxisCells = nil
		}
		return nil
	})
	f.Func("order", "the stencils' `order`, 2, 4 or 6; or spectral", func(text string) (err error) {
		if strings.EqualFold(text, spectralOrder) {
			o.Order = fdm.Spectral
			return nil
		}
		o.Order, err = strconv.Atoi(text)
		if err != nil || o.Order < 0 {
			return errors.New("the order must be spectral, 2, 4 or 6")
		}
		return nil
	})
	f.StringVar((*string)(&o.Scheme), "scheme", "", "euler, crank-nicolson, rk4 or etdrk4 (fixed steps); rk45 or bdf (adaptive)")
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
			keys := map[string]any{"cells": s.Cells(), "order": s.Order(), "stages": s.Stages()}
			if s.Order() == fdm.Spectral {
				keys["order"] = spectralOrder
			}
			return keys
		},
	})
}
