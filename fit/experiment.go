package fit

import (
	"fmt"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/pde"
)

// An experiment is the observations that one solution of the problem predicts.
type experiment struct {
	name    string
	problem *pde.Problem // at the guesses, with the experiment's settings and initial state
	span                 // of its observations in the model
	points  pde.Points   // of those
	initial []initialPoint
	// formulas give each observable in terms of the species and the model's inputs.
	// It is nil if an input cannot stay a symbol.
	formulas []expr.Expr
}

// An initialPoint is a point of a measured initial state.
type initialPoint struct {
	Observation // with the weighted mean of the replicates
	observable  int
	replicates  int
	information float64 // the sum of their squared precisions
	scatter     float64 // their standardised sum of squares about the mean
}

// addExperiment takes the sorted observations of one experiment.
func (m *model) addExperiment(p *pde.Problem, observations []Observation, settings []pde.Param) (err error) {
	e := &experiment{name: observations[0].Experiment, points: pde.Points{}}
	if e.problem, err = m.atGuesses(p, settings); err != nil {
		return e.blame(err)
	}
	for n := range observations {
		if err := observations[n].snapTo(e.problem); err != nil {
			return err
		}
	}
	slices.SortFunc(observations, Observation.compare)
	e.from = len(m.observations)
	measured := p.Measured()
	for _, o := range observations {
		i := m.observable(o.Species)
		precision := m.observables[i].precision(o)
		if o.T == e.problem.Time.Min && slices.Contains(measured, o.Species) {
			e.addInitial(o, i, precision)
			continue
		}
		m.observations, m.observed, m.precisions = append(m.observations, o), append(m.observed, i), append(m.precisions, precision)
		for _, a := range domain(p) {
			e.points[a.Name] = append(e.points[a.Name], *o.coordinate(p, a))
		}
	}
	e.to = len(m.observations)
	for _, name := range measured {
		if !slices.ContainsFunc(e.initial, func(k initialPoint) bool { return k.Species == name }) {
			return e.blame(pde.InputErrorf("the initial state of %s is `data`, but there is no measurement of %[1]s at t = %g; start t at the first measured time, or give a formula", name, e.problem.Time.Min))
		}
	}
	if e.from == e.to {
		return e.blame(pde.InputErrorf("all the measurements are at the start, so there is nothing to fit"))
	}
	e.problem, err = e.withInitial(e.problem, make([]float64, len(e.initial)))
	m.experiments = append(m.experiments, e)
	return e.blame(err)
}

// blame names the experiment in an error, which may be nil.
func (e *experiment) blame(err error) error {
	if err == nil || e.name == "" {
		return err
	}
	return fmt.Errorf("in %s: %w", e.name, err)
}

// atGuesses returns p with an experiment's settings, and the starting guesses.
func (m *model) atGuesses(p *pde.Problem, settings []pde.Param) (*pde.Problem, error) {
	params := slices.Clone(settings)
	for _, t := range m.targets {
		if slices.ContainsFunc(settings, func(q pde.Param) bool { return q.Name == t.Name }) {
			return nil, pde.InputErrorf("%s is set by the data, so it cannot be estimated; rename its column", t.Name)
		}
		if t.argument == "" {
			params = append(params, pde.Param{Name: t.Name, Value: t.Start})
		}
	}
	p, err := p.WithParams(params...)
	if err == nil && len(p.Family) > 0 {
		return nil, pde.InputErrorf("%s has a range; estimate it too, or give it a value", p.Family[0].Name)
	}
	return p, err
}

// snapFraction is the part of an axis within which a coordinate counts as its start.
const snapFraction = 1e-9

// snapTo checks that o lies in the domain of p, and undoes rounding at the ends.
func (o *Observation) snapTo(p *pde.Problem) error {
	for _, a := range domain(p) {
		v := o.coordinate(p, a)
		if !a.Contains(*v) {
			return pde.InputErrorf("%s: %s = %g is outside the problem's range, from %g to %g; check the units, or change the range", o.source(), a.Name, *v, a.Min, a.Max)
		}
		*v = min(*v, a.Max)
		if a.Periodic && *v == a.Max || *v-a.Min < snapFraction*a.Length() {
			*v = a.Min
		}
	}
	return nil
}

// addInitial starts a point of the initial state, or adds a replicate to the last
// by Welford's update.
func (e *experiment) addInitial(o Observation, observable int, precision float64) {
	if len(e.initial) == 0 || !e.initial[len(e.initial)-1].Observation.replicates(o) {
		e.initial = append(e.initial, initialPoint{Observation: o, observable: observable})
	}
	k, weight := &e.initial[len(e.initial)-1], precision*precision
	offset := o.Value - k.Value
	k.replicates++
	k.information += weight
	k.Value += offset * weight / k.information
	k.scatter += weight * offset * (o.Value - k.Value)
}

// withInitial returns p with the measured initial state, each point shifted.
func (e *experiment) withInitial(p *pde.Problem, shifts []float64) (_ *pde.Problem, err error) {
	for own := range runs(e.initial, sameObservable) {
		points, values := pde.Points{}, slices.Clone(own.of(shifts))
		for n, k := range e.initial[own.from:own.to] {
			values[n] += k.Value
			for _, a := range p.Space {
				points[a.Name] = append(points[a.Name], *k.coordinate(p, a))
			}
		}
		if p, err = p.WithData(e.initial[own.from].Species, points, values); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func sameObservable(a, b initialPoint) bool { return a.observable == b.observable }

// with returns the experiment's problem with other values of some parameters.
func (e *experiment) with(names []string, values []float64) (*pde.Problem, error) {
	params := make([]pde.Param, len(values))
	for j, v := range values {
		params[j] = pde.Param{Name: names[j], Value: v}
	}
	return e.problem.WithParams(params...)
}

// formulas returns those of the observables in p.
func (m *model) formulas(p *pde.Problem) (formulas []expr.Expr) {
	for _, v := range m.observables {
		formulas = append(formulas, formulaOf(p, v.name))
	}
	return formulas
}

// formulaOf returns a species or a named expression.
func formulaOf(p *pde.Problem, name string) expr.Expr {
	if i := p.Index(name); i >= 0 {
		return expr.Var(p.Species[i].Symbol())
	}
	definition, _ := findDefinition(p, name)
	return definition.Formula.Expand()
}

// symbolicFormulas returns the formulas of an experiment; see its field of that name.
func (m *model) symbolicFormulas(e *experiment) []expr.Expr {
	if !slices.ContainsFunc(m.observables, func(v observable) bool { return e.problem.Index(v.name) < 0 }) {
		return m.formulas(e.problem)
	}
	p, err := e.problem.Symbolic(m.inputNames()...)
	if err != nil {
		return nil
	}
	return m.formulas(p)
}

// read returns what a solution, made with these inputs, predicts for an experiment.
func (m *model) read(e *experiment, s pde.Solution, inputs []float64) ([]float64, error) {
	names, formulas := m.inputNames(), e.formulas
	if formulas == nil {
		p, err := e.with(names, inputs)
		if err != nil {
			return nil, err
		}
		formulas = m.formulas(p)
	}
	species, observed := s.Eval(e.points), m.observed[e.from:e.to]
	var predicted []float64
	for own := range runs(observed, func(a, b int) bool { return a == b }) {
		formula := formulas[observed[own.from]]
		column := func(symbol expr.Symbol) []float64 {
			switch symbol.Kind {
			case expr.Field:
				return own.of(species[e.problem.Index(symbol.Name)])
			case expr.Coordinate:
				return own.of(e.problem.Columns(e.points)(symbol))
			}
			return []float64{inputs[slices.Index(names, symbol.Name)]}
		}
		if formula.Op() == expr.Variable && formula.Symbol().IsField() {
			predicted = append(predicted, column(formula.Symbol())...)
		} else {
			predicted = append(predicted, formula.Eval(own.to-own.from, column)...)
		}
	}
	if n := slices.IndexFunc(predicted, func(v float64) bool { return !numeric.Finite(v) }); n >= 0 {
		o := m.observations[e.from+n]
		return nil, pde.InputErrorf("the model gives %s = %v for %s", o.Species, predicted[n], o.source())
	}
	return predicted, nil
}
