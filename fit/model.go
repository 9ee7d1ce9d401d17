package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
)

// A model predicts the observations from the parameters, on one grid at a time
// so that the predictions are smooth in them.
type model struct {
	Task
	coordinates []coordinate
	points      pde.Points // of the observations
	species     []int      // of each observation
	initial     []knot
	sizes       []float64 // the largest measurement of each species
	weights     []float64 // of each species: the reciprocal of its noise, up to a factor

	grid     fdm.Options
	solves   atomic.Int64
	deadline time.Time
	progress *display.Progress
}

// A knot is a point of a measured initial state.
type knot struct {
	Observation // with the mean value
	species     int
	replicates  int
	scatter     float64 // the sum of squares about the mean
}

func newModel(p *pde.Problem, data Data, o Options) (*model, error) {
	if len(p.Space) > 2 {
		return nil, pde.InputErrorf("fits take at most two axes of space, and z is a third")
	}
	params, err := parseParams(p, o.Params)
	if err != nil {
		return nil, err
	}
	// The fit chooses its own grid and tolerance.
	m := &model{Task: Task{Problem: p.WithoutDefaults(), Params: params, Budget: o.Budget}, points: pde.Points{}}
	if m.Problem, err = m.with(m.start()); err != nil {
		return nil, err
	}
	for _, q := range params {
		m.coordinates = append(m.coordinates, newCoordinate(m.Problem, q))
	}
	if err := m.take(data.Observations); err != nil {
		return nil, err
	}
	if len(m.Observations) <= len(params) {
		return nil, pde.InputErrorf("there are %d measurements to fit, and %d parameters need more than %d", len(m.Observations), len(params), len(params))
	}
	if m.Problem, err = m.withInitial(m.Problem, make([]float64, len(m.initial))); err != nil {
		return nil, err
	}
	if m.Problem.Ready() != nil {
		name := p.Measured()[slices.IndexFunc(p.Measured(), func(name string) bool {
			return !slices.ContainsFunc(m.initial, func(k knot) bool { return k.Species == name })
		})]
		return nil, pde.InputErrorf("the initial state of %s is `data`, but there is no measurement of %s at t = %g; start t at the first measured time, or give a formula", name, name, m.Problem.Time.Min)
	}
	for _, size := range m.sizes {
		m.weights = append(m.weights, 1/size)
	}
	return m, nil
}

// take checks the observations, and parts those at the start from the rest.
func (m *model) take(observations []Observation) error {
	p := m.Problem
	if len(observations) > MaxObservations {
		return pde.InputErrorf("there are more than %d measurements, which is the limit", MaxObservations)
	}
	var valid []Observation
	for n, o := range observations {
		place := fmt.Sprint("row ", o.Row)
		if o.Row == 0 {
			place = fmt.Sprint("observation ", n)
		}
		if o.Species = cmp.Or(pde.PlainName(o.Species), p.Species[0].Name); math.IsNaN(o.Value) {
			continue
		} else if p.Index(o.Species) < 0 || math.IsInf(o.Value, 0) {
			return pde.InputErrorf("%s: %s = %v is not a finite value of a species of the problem", place, o.Species, o.Value)
		}
		for _, a := range p.Axes() {
			v := o.coordinate(a.Name)
			if !a.Contains(*v) {
				return pde.InputErrorf("%s: %s = %g is outside the problem's range, from %g to %g; check the units, or change the range", place, a.Name, *v, a.Min, a.Max)
			}
			if *v = min(max(*v, a.Min), a.Max); a.Periodic && *v == a.Max || *v-a.Min < 1e-9*a.Length() {
				*v = a.Min
			}
		}
		valid = append(valid, o)
	}
	slices.SortFunc(valid, Observation.compare)
	m.sizes = make([]float64, len(p.Species))
	measured := p.Measured()
	for _, o := range valid {
		i := p.Index(o.Species)
		if m.sizes[i] = max(m.sizes[i], math.Abs(o.Value)); o.T == p.Time.Min && slices.Contains(measured, o.Species) {
			m.addInitial(o, i)
			continue
		}
		m.Observations, m.species = append(m.Observations, o), append(m.species, i)
		for _, a := range p.Axes() {
			m.points[a.Name] = append(m.points[a.Name], *o.coordinate(a.Name))
		}
	}
	for i := range m.sizes {
		m.sizes[i] = cmp.Or(m.sizes[i], slices.Max(m.sizes), 1)
	}
	return nil
}

// addInitial starts a knot, or adds a replicate to the last.
func (m *model) addInitial(o Observation, species int) {
	if n := len(m.initial) - 1; n >= 0 && m.initial[n].species == species && m.initial[n].X == o.X && m.initial[n].Y == o.Y {
		k := &m.initial[n]
		off := o.Value - k.Value
		k.replicates++
		k.Value += off / float64(k.replicates)
		k.scatter += off * (o.Value - k.Value)
		return
	}
	m.initial = append(m.initial, knot{Observation: o, species: species, replicates: 1})
}

func (m *model) start() []float64 {
	values := make([]float64, len(m.Params))
	for j, q := range m.Params {
		values[j] = q.Start
	}
	return values
}

func (m *model) with(values []float64) (*pde.Problem, error) {
	params := make([]pde.Param, len(values))
	for j, v := range values {
		params[j] = pde.Param{Name: m.Params[j].Name, Value: v}
	}
	return m.Problem.WithParams(params...)
}

// withInitial returns p with the measured initial state, each knot shifted.
func (m *model) withInitial(p *pde.Problem, shifts []float64) (_ *pde.Problem, err error) {
	for _, name := range p.Measured() {
		var xs, ys, values []float64
		for n, k := range m.initial {
			if k.Species == name {
				xs, ys, values = append(xs, k.X), append(ys, k.Y), append(values, k.Value+shifts[n])
			}
		}
		if values != nil && err == nil {
			p, err = p.WithData(name, pde.Points{"x": xs, "y": ys}, values)
		}
	}
	return p, err
}

// chooseGrid lets fdm find a grid that resolves the problem roughly. The search
// refines it for as long as that changes the estimates.
func (m *model) chooseGrid(ctx context.Context, values []float64) error {
	p, err := m.with(values)
	if err != nil {
		return err
	}
	s, err := fdm.Solve(ctx, p, fdm.Options{Tol: 1e-3, Budget: m.Budget / 50})
	if err != nil && !errors.Is(err, pde.ErrInaccurate) {
		return fmt.Errorf("at the starting guess: %w", err)
	}
	times := slices.Compact(slices.Sorted(slices.Values(m.points["t"])))
	if len(times) > 200 {
		times = nil
	}
	m.grid = fdm.Options{Cells: max(slices.Max(s.Cells())/2, 16), Order: s.Order(), StepTol: 1e-7, Times: times, Average: mayJump(p)}
	return nil
}

// mayJump reports whether a formula other than the measured data has a step. A
// grid must average that, or a fitted position would move only node by node.
func mayJump(p *pde.Problem) bool {
	var formulas []expr.Expr
	for _, s := range p.Species {
		if formulas = append(formulas, s.Rate); !slices.Contains(p.Measured(), s.Name) {
			formulas = append(formulas, s.Initial)
		}
	}
	return slices.ContainsFunc(formulas, expr.Expr.HasStep)
}

// A trial is one solve: at some values, perhaps with the initial state shifted.
type trial struct {
	values, shifts []float64
	solution       pde.Solution
	predicted      []float64
	err            error
}

// run solves the trials on a grid, side by side. A trial that fails holds its error.
func (m *model) run(ctx context.Context, grid fdm.Options, trials ...*trial) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, t := range trials {
		group.Go(func() error {
			t.err = m.solve(ctx, grid, t, len(trials) == 1)
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (m *model) solve(ctx context.Context, grid fdm.Options, t *trial, keep bool) error {
	m.solves.Add(1)
	p, err := m.with(t.values)
	if err == nil && t.shifts != nil {
		p, err = m.withInitial(p, t.shifts)
	}
	if err != nil {
		return err
	}
	s, err := fdm.Solve(ctx, p, grid)
	if err != nil {
		return err
	}
	if t.predicted = m.read(s); keep {
		t.solution = s
	}
	return nil
}

// read returns a solution's values at the observations.
func (m *model) read(s pde.Solution) []float64 {
	values := s.Eval(m.points)
	predicted := make([]float64, len(m.species))
	for n, i := range m.species {
		predicted[n] = values[i][n]
	}
	return predicted
}

// difference returns factor*(a - b), weighted.
func (m *model) difference(a, b []float64, factor float64) []float64 {
	d := make([]float64, len(a))
	for n, i := range m.species {
		d[n] = factor * m.weights[i] * (a[n] - b[n])
	}
	return d
}

// residuals returns the weighted observations less the predictions.
func (m *model) residuals(predicted []float64) []float64 {
	r := make([]float64, len(predicted))
	for n, o := range m.Observations {
		r[n] = m.weights[m.species[n]] * (o.Value - predicted[n])
	}
	return r
}
