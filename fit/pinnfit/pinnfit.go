// Package pinnfit estimates parameters with a physics-informed network, which
// learns them along with its weights. It is apart from package fit so that a
// program that fits by finite differences does not link GoMLX.
package pinnfit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/fit"
	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib"
)

const (
	// boundMargin is the part of its range that keeps a start off a bound, from which
	// training cannot move it.
	boundMargin = 1e-5
	// searchFactor limits a parameter without bounds, as a ratio to its guess.
	searchFactor = 100
	// harmlessChange is the RMS change at the measurements, relative to their size,
	// that smoothing an initial state may cause. It is below the noise of such data.
	harmlessChange = 0.02
)

// smoothingModes are tried in turn. A small network follows no more than the last.
var smoothingModes = []int{8, 12, 16, 24}

// MustFit is [fit.MustFit] with a network.
func MustFit(p *pde.Problem, data fit.Data, params ...string) *fit.Result {
	ctx, stop := display.Interruptible()
	defer stop()
	return pde.Must(fit.Fit(ctx, p, data, fit.Options{Params: params, Estimator: Estimator(pinnlib.Options{})}))
}

// Estimator returns the [fit.Options] Estimator that trains a network. A
// parameter without bounds is sought within a factor of 100 of its guess.
func Estimator(options pinnlib.Options) fit.Estimator {
	return func(ctx context.Context, task fit.Task) ([]float64, pde.Solution, error) {
		var ranges []string
		var start []pde.Param
		for _, q := range task.Params {
			low, high := bounds(q, task.Problem)
			margin := boundMargin * (high - low)
			ranges = append(ranges, fmt.Sprintf("%s=%g:%g", q.Name, low, high))
			start = append(start, pde.Param{Name: q.Name, Value: min(max(q.Start, low+margin), high-margin)})
		}
		data := columns(task)
		p, err := smoothed(ctx, task.Problem, data.Points)
		if err != nil {
			return nil, nil, err
		}
		family, err := p.Set(ranges...)
		if err != nil {
			return nil, nil, err
		}
		options := options
		options.Budget = cmp.Or(options.Budget, task.Budget)
		net, err := pinnlib.Learn(ctx, family, data, start, options)
		if net == nil {
			return nil, nil, err
		}
		values := make([]float64, len(start))
		for j, q := range start {
			values[j], _ = net.Problem().Param(q.Name)
		}
		return values, net, err
	}
}

// smoothed rids a measured initial state of the short waves that have died out
// by the time of the other measurements. A network follows such waves poorly,
// and would lower its loss by choosing less diffusion.
func smoothed(ctx context.Context, p *pde.Problem, measured pde.Points) (*pde.Problem, error) {
	if p.Measured() == nil {
		return p, nil
	}
	predict := func(p *pde.Problem) ([][]float64, error) {
		s, err := fdm.Solve(display.Quiet(ctx), p, fdm.Options{Tol: harmlessChange / 10, Budget: time.Second})
		if s == nil {
			return nil, err
		}
		return s.Eval(measured), nil
	}
	want, err := predict(p)
	if err != nil {
		return nil, fmt.Errorf("at the starting guess: %w", err)
	}
	for _, modes := range smoothingModes {
		q, err := p.SmoothData(modes)
		if err != nil {
			continue
		}
		got, _ := predict(q) // a failure gives no values, which match nothing
		if slices.EqualFunc(got, want, func(a, b []float64) bool {
			return floats.Distance(a, b, 2) <= harmlessChange*floats.Norm(b, 2)
		}) {
			return q, nil
		}
	}
	return p, ctx.Err()
}

// bounds returns a finite range for a parameter.
func bounds(q fit.Param, p *pde.Problem) (low, high float64) {
	low, high = min(q.Start/searchFactor, q.Start*searchFactor), max(q.Start/searchFactor, q.Start*searchFactor)
	if q.Start == 0 {
		low, high = -searchFactor/p.Time.Length(), searchFactor/p.Time.Length()
	}
	if !math.IsInf(q.Min, 0) {
		low = q.Min
	}
	if !math.IsInf(q.Max, 0) {
		high = q.Max
	}
	return low, high
}

// columns gives each observation a point of its own.
func columns(task fit.Task) pinnlib.Data {
	p := task.Problem
	data := pinnlib.Data{Points: pde.Points{}, Values: make([][]float64, len(p.Species))}
	for n, o := range task.Observations {
		for _, a := range p.Axes() {
			data.Points[a.Name] = append(data.Points[a.Name], map[string]float64{"x": o.X, "y": o.Y, "t": o.T}[a.Symbol().Name])
		}
		i := p.Index(o.Species)
		if data.Values[i] == nil {
			data.Values[i] = slices.Repeat([]float64{math.NaN()}, len(task.Observations))
		}
		data.Values[i][n] = o.Value
	}
	return data
}
