package fit

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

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
	Solution    pde.Solution  // at the estimates, which its Problem holds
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

func (m *model) result(o *optimum) *Result {
	r := &Result{
		Solution: o.solution, Status: pde.OK, Message: o.doubt, Solves: int(m.solves.Load()),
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
	var products, squares, pairs float64
	for n, a := range r.Residuals {
		scale := max(r.RMS[a.Species], 1e-4*m.sizes[m.species[n]]) // below that is the solver's error
		z := (a.Value - a.Fitted) / scale
		if squares += z * z; math.Abs(z) > 5.5 && a.Row > 0 {
			outliers = append(outliers, a.Row)
		}
		if b := r.Residuals[max(n-1, 0)]; b.Species == a.Species && b.T == a.T && b.Y == a.Y && b.X != a.X {
			products, pairs = products+z*(b.Value-b.Fitted)/scale, pairs+1
		}
	}
	if slices.Sort(outliers); outliers != nil {
		r.notef("a measurement lies far from the fit in %s; check for a slip, or a code that means missing", rowList(outliers))
	}
	if neighbours := products / pairs; neighbours > max(0.5, 4/math.Sqrt(pairs)) {
		r.notef("neighbouring residuals are alike (correlation %.2f): the model misses a trend or the guess was poor, and the standard errors are too small", neighbours)
	}
}

// String gives the estimates as a table, then the notes.
func (r *Result) String() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 3, ' ', 0)
	for _, row := range r.table() {
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	w.Flush()
	return b.String() + strings.Join(r.remarks(), "\n")
}

// table returns a header, and a row for each parameter.
func (r *Result) table() [][]string {
	rows := [][]string{{"parameter", "estimate", "standard error", "95% interval"}}
	for a, e := range r.Params {
		row := []string{e.Name, fmt.Sprintf("%.5g", e.Value), fmt.Sprintf("%.3g", e.StdErr), fmt.Sprintf("%.4g to %.4g", e.Low, e.High)}
		if math.IsInf(e.StdErr, 0) {
			row[2], row[3] = "unbounded", "undetermined"
		}
		if len(r.Params) > 1 {
			rows[0] = append(rows[0], "corr. "+e.Name)
			for _, c := range r.Correlation[a] {
				row = append(row, strings.Replace(fmt.Sprintf("%.2f", c), "NaN", "-", 1))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// remarks returns the lines that go under the table.
func (r *Result) remarks() []string {
	summary := fmt.Sprintf("%d measurements fitted by %s", len(r.Residuals), r.Solution.Report().Method)
	for _, s := range r.Solution.Problem().Species {
		if rms, ok := r.RMS[s.Name]; ok {
			summary += fmt.Sprintf("; RMS residual of %s %.4g", s.Name, rms)
		}
	}
	lines := []string{summary}
	if r.Status != pde.OK {
		lines = append(lines, fmt.Sprintf("%s: %s", r.Status, r.Message))
	}
	for _, note := range r.Notes {
		lines = append(lines, "note: "+note)
	}
	return lines
}
