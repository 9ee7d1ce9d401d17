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

	"github.com/rdlab-go/rdlab/fit"
	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib"
)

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
			// Training cannot move a parameter that starts on a bound.
			margin := 1e-5 * (high - low)
			ranges = append(ranges, fmt.Sprintf("%s=%g:%g", q.Name, low, high))
			start = append(start, pde.Param{Name: q.Name, Value: min(max(q.Start, low+margin), high-margin)})
		}
		family, err := task.Problem.Set(ranges...)
		if err != nil {
			return nil, nil, err
		}
		options := options
		options.Budget = cmp.Or(options.Budget, task.Budget)
		net, err := pinnlib.Learn(ctx, family, columns(task), start, options)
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

// bounds returns a finite range for a parameter.
func bounds(q fit.Param, p *pde.Problem) (low, high float64) {
	const reach = 100
	low, high = min(q.Start/reach, q.Start*reach), max(q.Start/reach, q.Start*reach)
	if q.Start == 0 {
		low, high = -reach/p.Time.Length(), reach/p.Time.Length()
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
			data.Points[a.Name] = append(data.Points[a.Name], map[string]float64{"x": o.X, "y": o.Y, "t": o.T}[a.Name])
		}
		i := p.Index(o.Species)
		if data.Values[i] == nil {
			data.Values[i] = slices.Repeat([]float64{math.NaN()}, len(task.Observations))
		}
		data.Values[i][n] = o.Value
	}
	return data
}
