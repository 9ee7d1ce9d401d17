package fit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/chart"
	"github.com/rdlab-go/rdlab/pde"
)

// evidence is what a comparison needs of a fit.
type evidence struct {
	deviance   float64 // -2 log likelihood for independent normal noise, up to a constant of the data
	complexity float64 // the effective number of unknowns
	inflation  float64 // of the variances, over those for such noise
}

func (m *model) evidence(o *optimum) evidence {
	e := evidence{complexity: o.complexity, inflation: o.inflation}
	rms := m.rms(o.predicted, true)
	for _, i := range m.observed {
		e.deviance += 2 * math.Log(max(rms[i], stepTol*accumulation*m.observables[i].scale))
	}
	return e
}

// A Score says how well one model is supported among several.
type Score struct {
	Name       string
	Parameters float64 // the effective number: a function counts by its freedom, and one without effect not at all
	DeltaAIC   float64 // above the best model's
	Weight     float64 // Akaike's; they sum to 1
	Result     *Result
}

// A Comparison ranks models of the same measurements by Akaike's criterion.
type Comparison struct {
	Scores []Score // the best first
	// Inflation divides the deviances, as in QAIC. It is the factor by which
	// correlated noise and a measured initial state raise the variances of the
	// closest fit, so that these do not count as evidence.
	Inflation float64
}

// Compare ranks fits of the same measurements, given by name.
func Compare(results map[string]*Result) (Comparison, error) {
	var c Comparison
	for _, name := range slices.Sorted(maps.Keys(results)) {
		if results[name] == nil {
			return c, pde.InputErrorf("there is no fit for %s", name)
		}
		c.Scores = append(c.Scores, Score{Name: name, Parameters: results[name].evidence.complexity, Result: results[name]})
	}
	if len(c.Scores) < 2 {
		return c, pde.InputErrorf("a comparison needs at least two fits")
	}
	closest := slices.MinFunc(c.Scores, func(a, b Score) int { return cmp.Compare(a.Result.evidence.deviance, b.Result.evidence.deviance) })
	c.Inflation = closest.Result.evidence.inflation
	for i, s := range c.Scores {
		if !slices.EqualFunc(s.Result.Residuals, closest.Result.Residuals, sameMeasurement) {
			return c, pde.InputErrorf("%s and %s were fitted to different measurements, so they cannot be compared; give both the same data and names, and take the initial state from the data in both or in neither", s.Name, closest.Name)
		}
		c.Scores[i].DeltaAIC = s.Result.evidence.deviance/c.Inflation + 2*s.Parameters
	}
	slices.SortStableFunc(c.Scores, func(a, b Score) int { return cmp.Compare(a.DeltaAIC, b.DeltaAIC) })
	best, total := c.Scores[0].DeltaAIC, 0.0
	for i := range c.Scores {
		c.Scores[i].DeltaAIC -= best
		total += math.Exp(-c.Scores[i].DeltaAIC / 2)
	}
	for i, s := range c.Scores {
		c.Scores[i].Weight = math.Exp(-s.DeltaAIC/2) / total
	}
	return c, nil
}

func sameMeasurement(a, b Residual) bool { return a.compare(b.Observation) == 0 }

// MustCompare is [Compare] for notebooks.
func MustCompare(results map[string]*Result) Comparison { return pde.Must(Compare(results)) }

// notableInflation is the least that changes a ΔAIC enough to be worth a note.
const notableInflation = 1.1

// Table returns a row for each model.
func (c Comparison) Table() chart.Table {
	table := chart.Table{Header: []string{"model", "parameters", "ΔAIC", "weight", "status"}, Digits: 3}
	for _, s := range c.Scores {
		table.Add(s.Name, s.Parameters, s.DeltaAIC, s.Weight, string(s.Result.Status))
	}
	if c.Inflation > notableInflation {
		table.Notes = []string{fmt.Sprintf("the deviances are divided by %.3g (QAIC), because the residuals are not independent", c.Inflation)}
	}
	return table
}

// String gives the [Comparison.Table] as text.
func (c Comparison) String() string { return c.Table().String() }

// Show displays the [Comparison.Table] in a notebook.
func (c Comparison) Show() { c.Table().Show() }

// Among returns the options for each of several models, with those of the Params
// and Each that it defines. A name that none defines is an error.
func (o Options) Among(problems ...*pde.Problem) ([]Options, error) {
	defines := func(p *pde.Problem, spec string) bool {
		name, _, _, _ := splitTarget(spec)
		_, defined := findDefinition(p, name)
		return defined || slices.Contains(paramNames(p), name)
	}
	for _, spec := range list(slices.Concat(o.Params, o.Each)) {
		if !slices.ContainsFunc(problems, func(p *pde.Problem) bool { return defines(p, spec) }) {
			return nil, pde.InputErrorf("%q is not a parameter of any of the problems", spec)
		}
	}
	var options []Options
	for _, p := range problems {
		foreign := func(spec string) bool { return !defines(p, spec) }
		own := o
		own.Params, own.Each = slices.DeleteFunc(list(o.Params), foreign), slices.DeleteFunc(list(o.Each), foreign)
		options = append(options, own)
	}
	return options, nil
}
