package fit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rdlab-go/rdlab/pde"
)

// An Estimate is the fitted value of a parameter.
type Estimate struct {
	Name      string
	Value     float64
	StdErr    float64 // +Inf if the data cannot determine the parameter at all
	Low, High float64 // the 95% interval, within the bounds
	// Determined is false if the standard error exceeds the value; a note says why.
	Determined bool
	AtBound    bool
}

// A Residual is an observation that was fitted, with the model's value there.
type Residual struct {
	Observation
	Fitted float64
}

// A Result is a finished fit.
type Result struct {
	Params      []Estimate
	Correlation [][]float64        // of the estimates; NaN for one that is not determined at all
	RMS         map[string]float64 // of the residuals, for each species that was fitted
	Noise       map[string]float64 // the estimated standard deviation of one measurement
	Residuals   []Residual
	Initial     []Observation // the mean measurements that make the initial state
	Problem     *pde.Problem  // with the estimates as its values
	Solution    pde.Solution  // at the estimates
	Status      pde.Status    // OK, or Inaccurate if the search did not settle
	Message     string        // if Inaccurate, what to change
	Notes       []string      // what the data cannot determine, and other cautions
	Solves      int           // by fdm
	Seconds     float64
}

// Param returns the estimate of a parameter. Its Value is NaN if that was not fitted.
func (r *Result) Param(name string) Estimate {
	if j := slices.IndexFunc(r.Params, func(e Estimate) bool { return e.Name == pde.PlainName(name) }); j >= 0 {
		return r.Params[j]
	}
	return Estimate{Name: name, Value: math.NaN(), StdErr: math.NaN()}
}

func (m *model) result(o *optimum, p *pde.Problem) *Result {
	r := &Result{
		Problem: p, Solution: o.solution, Status: pde.OK, Message: o.doubt, Solves: int(m.solves.Load()),
		RMS: map[string]float64{}, Noise: map[string]float64{},
	}
	if o.doubt != "" {
		r.Status = pde.Inaccurate
	}
	for n, observation := range m.Observations {
		r.Residuals = append(r.Residuals, Residual{observation, o.predicted[n]})
	}
	for _, k := range m.initial {
		r.Initial = append(r.Initial, k.Observation)
	}
	for i, rms := range m.rms(o.predicted) {
		if name := m.Problem.Species[i].Name; !math.IsNaN(rms) {
			r.RMS[name], r.Noise[name] = rms, o.noise[i]
		}
	}
	quantile := distuv.StudentsT{Sigma: 1, Nu: o.freedom}.Quantile(0.975)
	for j, c := range m.coordinates {
		e := Estimate{Name: c.Name, Value: o.values[j], StdErr: math.Sqrt(o.covariance.At(j, j))}
		if slices.Contains(slices.Concat(o.blind...), j) {
			e.StdErr = math.Inf(1)
		}
		e.Low, e.High = max(e.Value-quantile*e.StdErr, c.Min), min(e.Value+quantile*e.StdErr, c.Max)
		e.Determined, e.AtBound = e.StdErr < math.Abs(e.Value), e.Value <= c.Min || e.Value >= c.Max
		r.Params = append(r.Params, e)
	}
	for a, e := range r.Params {
		row := make([]float64, len(r.Params))
		for b, f := range r.Params {
			if row[b] = o.covariance.At(a, b) / (e.StdErr * f.StdErr); math.IsInf(e.StdErr+f.StdErr, 0) {
				row[b] = math.NaN()
			}
		}
		r.Correlation = append(r.Correlation, row)
	}
	r.noteParams(o.blind)
	r.noteResiduals(m)
	return r
}

func (r *Result) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Result) noteParams(blind [][]int) {
	for _, group := range blind {
		var names []string
		for _, j := range group {
			names = append(names, r.Params[j].Name)
		}
		if len(names) == 1 {
			r.notef("the data cannot determine %s: near this value it has no effect on what was measured", names[0])
		} else {
			r.notef("the data cannot determine %s separately, only a combination of them; fix one", strings.Join(names, " and "))
		}
	}
	for a, e := range r.Params {
		switch {
		case math.IsInf(e.StdErr, 0):
		case e.AtBound:
			r.notef("%s stopped at its bound, %.3g: the best fit lies beyond it, and the intervals are only rough", e.Name, e.Value)
		case !e.Determined:
			r.notef("the data cannot determine %s, not even its sign or size: the standard error exceeds the value", e.Name)
		case e.Low <= 0 && 0 <= e.High:
			r.notef("the data determine %s only weakly: its 95%% interval includes 0", e.Name)
		}
		for b, c := range r.Correlation[a][:a] {
			if math.Abs(c) > 0.99 {
				r.notef("%s and %s can stand in for each other (correlation %.4f); measuring one would sharpen the other", r.Params[b].Name, e.Name, c)
			}
		}
	}
}

// noteResiduals points out outliers, and trends that noise would not leave.
func (r *Result) noteResiduals(m *model) {
	var outliers []int
	var places []Observation // with the mean residual of their replicates, in units of the RMS
	replicates := 0.0
	for n, a := range r.Residuals {
		a.Value = (a.Value - a.Fitted) / max(r.RMS[a.Species], 1e-4*m.sizes[m.species[n]]) // below that is the solver's error
		if math.Abs(a.Value) > 5.5 && a.Row > 0 {
			outliers = append(outliers, a.Row)
		}
		if last := len(places) - 1; last >= 0 && places[last].sameLine(a.Observation) && places[last].X == a.X {
			replicates++
			places[last].Value += (a.Value - places[last].Value) / replicates
		} else {
			places, replicates = append(places, a.Observation), 1
		}
	}
	if slices.Sort(outliers); outliers != nil {
		r.notef("a measurement lies far from the fit in %s; check for a slip, or a code that means missing", rowList(outliers))
	}
	var products, squares, pairs float64
	for n, a := range places[1:] {
		if b := places[n]; a.sameLine(b) {
			products, squares, pairs = products+a.Value*b.Value, squares+(a.Value*a.Value+b.Value*b.Value)/2, pairs+1
		}
	}
	if alike := products / squares; alike > max(0.5, 4/math.Sqrt(pairs)) && squares > 0.01*pairs {
		r.notef("neighbouring residuals are alike (correlation %.2f): if the model misses a trend, the standard errors are too small; look at the residual chart", alike)
	}
}

// sameLine reports whether two observations differ in nothing but x and the value.
func (o Observation) sameLine(other Observation) bool {
	return o.Species == other.Species && o.T == other.T && o.Y == other.Y
}
