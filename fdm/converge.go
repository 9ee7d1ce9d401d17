package fdm

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
)

// A Convergence is a series of runs, with a column for each thing measured.
type Convergence struct {
	Cells   []int
	H, Dt   []float64 // the width of a cell along x; the step, or 0 if adaptive
	Errors  []float64 // absolute RMS over the nodes and species, at the last time
	Orders  []float64 // observed from the run before; NaN for the first
	Seconds []float64
	Against string // what the errors are measured from
}

// Converge solves p as o says on grids of so many cells, and observes the order
// in space. Errors are from the exact solution, or else from a much finer grid.
// Adaptive steps are made accurate enough not to matter; a fixed Dt is kept.
func Converge(ctx context.Context, p *pde.Problem, o Options, cells ...int) (Convergence, error) {
	if !distinctSizes(cells) {
		return Convergence{}, pde.InputErrorf("a convergence study needs at least two grids, all different, as in 20, 40, 80")
	}
	if len(p.Space) == 0 {
		return Convergence{}, pde.InputErrorf("a problem with no space has no grid to refine; study its steps with ConvergeInTime")
	}
	o.AxisCells = nil
	var runs []Options
	for _, o.Cells = range cells {
		runs = append(runs, o)
	}
	if p.HasExact() {
		return converge(ctx, p, runs, nil)
	}
	finer := 2
	if len(p.Space) == 1 { // A line can afford a reference whose error is negligible.
		finer = 8
	}
	return converge(ctx, p, runs, &Options{Cells: slices.Max(cells) * finer, Average: true})
}

// ConvergeInTime solves p as o says with each of the steps, and observes the order
// of the scheme. Errors are from the same grid with negligible error in time.
func ConvergeInTime(ctx context.Context, p *pde.Problem, o Options, steps ...float64) (Convergence, error) {
	if !distinctSizes(steps) {
		return Convergence{}, pde.InputErrorf("a convergence study needs at least two positive steps, all different, as in 0.02, 0.01, 0.005")
	}
	var runs []Options
	for _, o.Dt = range steps {
		runs = append(runs, o)
	}
	o, err := o.resolve(p)
	if err != nil {
		return Convergence{}, err
	}
	return converge(ctx, p, runs, &Options{Cells: o.Cells, AxisCells: o.AxisCells, Order: o.Order, Average: o.Average, StepTol: referenceStepTol})
}

// MustConverge is [Converge] for notebooks.
func MustConverge(p *pde.Problem, o Options, cells ...int) Convergence {
	ctx, stop := display.Interruptible()
	defer stop()
	return pde.Must(Converge(ctx, p, o, cells...))
}

// MustConvergeInTime is [ConvergeInTime] for notebooks.
func MustConvergeInTime(p *pde.Problem, o Options, steps ...float64) Convergence {
	ctx, stop := display.Interruptible()
	defer stop()
	return pde.Must(ConvergeInTime(ctx, p, o, steps...))
}

// The tolerances of steps whose error must not show: in the reference for a study in
// time, and in a study in space on a line, and in more dimensions.
const referenceStepTol, lineStepTol, planeStepTol = 1e-13, 1e-12, 1e-10

// converge compares the runs with a reference run, or with the exact solution if that is nil.
func converge(ctx context.Context, p *pde.Problem, runs []Options, reference *Options) (Convergence, error) {
	if len(p.Family) > 0 {
		return Convergence{}, pde.InputErrorf("a convergence study needs one problem, not a family; fix %s", p.Family[0].Name)
	}
	unchecked := func(o Options) (*Solution, error) {
		o, err := o.resolve(p)
		if err != nil {
			return nil, err
		}
		o.Tol = 0
		if o.StepTol == 0 && !o.Scheme.fixed() {
			o.StepTol = planeStepTol
			if len(p.Space) == 1 {
				o.StepTol = lineStepTol
			}
		}
		return solveWithProgress(ctx, p, o)
	}
	c, truth := Convergence{Against: "the exact solution"}, pde.Exact(p)
	if reference != nil {
		s, err := unchecked(*reference)
		if err != nil {
			return Convergence{}, err
		}
		c.Against, truth = s.report.Detail, s
	}
	for n, o := range runs {
		s, err := unchecked(o)
		if err != nil {
			return Convergence{}, err
		}
		var nodes [][]float64
		end := pde.Points{p.Time.Name: {p.Time.Max}}
		for k, a := range pde.SpaceAt(s, end) {
			b := pde.SpaceAt(truth, end)[k] // Two solutions place a moving end a little apart.
			nodes = append(nodes, pde.Linspace(max(a.Min, b.Min), min(a.Max, b.Max), s.Cells()[k]+1))
		}
		points := p.Within(pde.Mesh(p.Axes(), append(nodes, []float64{p.Time.Max})...))
		sum, want := 0.0, truth.Eval(points)[:len(p.Species)]
		for i, values := range s.Eval(points)[:len(p.Species)] {
			for k, v := range values {
				sum += (v - want[i][k]) * (v - want[i][k])
			}
		}
		c.Cells, c.H, c.Dt = append(c.Cells, s.history.Grid.Axes[0].Cells), append(c.H, s.history.Grid.Axes[0].H), append(c.Dt, o.Dt)
		c.Errors, c.Seconds = append(c.Errors, math.Sqrt(sum/float64(len(want)*points.Len()))), append(c.Seconds, s.report.Seconds)
		order := math.NaN()
		if size := c.H; n > 0 {
			if c.H[n] == c.H[n-1] {
				size = c.Dt
			}
			order = math.Log(c.Errors[n-1]/c.Errors[n]) / math.Log(size[n-1]/size[n])
		}
		c.Orders = append(c.Orders, order)
	}
	return c, nil
}

// String lays the study out as a table.
func (c Convergence) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%6s %10s %10s %6s\n", "cells", "dt", "error", "order")
	for n, e := range c.Errors {
		dt := "auto"
		if c.Dt[n] > 0 {
			dt = fmt.Sprintf("%.4g", c.Dt[n])
		}
		fmt.Fprintf(&b, "%6d %10s %10.2e", c.Cells[n], dt, e)
		if n > 0 {
			fmt.Fprintf(&b, " %6.2f", c.Orders[n])
		}
		b.WriteByte('\n')
	}
	return b.String() + "errors are from " + c.Against
}

// distinctSizes reports whether orders can be measured between these sizes.
func distinctSizes[T int | float64](sizes []T) bool {
	return len(sizes) >= 2 && slices.Min(sizes) > 0 && len(slices.Compact(slices.Sorted(slices.Values(sizes)))) == len(sizes)
}
