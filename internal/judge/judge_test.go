package judge

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/rdlab-go/rdlab/pde"
)

const (
	tol  = 1e-4
	heat = "u_t = u_xx; x in [0, 1]; t in [0, 0.2]; exact u = 300 + exp(-pi^2*t)*sin(pi*x)/100"
)

// disturbed returns the exact solution plus an error, which is given in scales.
func disturbed(p *pde.Problem, relative func(x, t float64) float64) Function {
	return func(points pde.Points) [][]float64 {
		values := pde.Exact(p).Eval(points)
		for i := range values[0] {
			values[0][i] += relative(points["x"][i], points["t"][i]) / 100
		}
		return values
	}
}

func TestAssess(t *testing.T) {
	p, at := pde.MustParse(heat), pde.Points{"x": {0.4}, "t": {0}}
	atStart := func(size float64) func(x, t float64) float64 {
		return func(_, t float64) float64 { return size * math.Exp(-1e9*t) }
	}
	for name, c := range map[string]struct {
		relative func(x, t float64) float64
		message  string
	}{
		"within":          {func(x, t float64) float64 { return 0.9 * tol }, ""},
		"on an offset":    {func(x, t float64) float64 { return 1.1 * tol }, "above the tolerance"},
		"between nodes":   {func(x, t float64) float64 { return 2 * tol * math.Sin(99*math.Pi*x) }, "above the tolerance"},
		"point within":    {atStart(9 * tol), ""},
		"point outside":   {atStart(11 * tol), "requested point"},
		"not finite":      {func(x, t float64) float64 { return math.Sqrt(x - 0.5) }, "above the tolerance"},
		"not finite once": {func(x, t float64) float64 { return 0 / t }, "requested point"},
	} {
		var r pde.Report
		New(Exact(p), tol, at).Assess(disturbed(p, c.relative), 1).Apply(&r, "")
		if (r.Status == pde.OK) != (c.message == "") || !strings.Contains(r.Message, c.message) || math.IsInf(r.ErrorEstimate, 0) {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}

// reported is a solution with another report.
type reported struct {
	pde.Solution
	report pde.Report
}

func (r reported) Report() pde.Report { return r.report }

func TestAPoorReferenceLetsNothingPass(t *testing.T) {
	p := pde.MustParse(heat)
	for _, estimate := range []float64{tol / 5, 1, math.Inf(1), math.NaN()} {
		poor := &Reference{solution: reported{pde.Exact(p), pde.Report{Status: pde.Inaccurate, ErrorEstimate: estimate}}, grid: p.ScoringGrid}
		var r pde.Report
		New(poor, tol, nil).Assess(pde.Exact(p).Eval, 1).Apply(&r, "")
		if r.Status != pde.Inaccurate || !strings.Contains(r.Message, "finite-difference") || !(r.ErrorEstimate >= tol/5 && r.ErrorEstimate <= 1) {
			t.Errorf("a reference with the error %g gave %+v", estimate, r)
		}
	}
}

func TestAFamilyIsSolvedAtRequestedValues(t *testing.T) {
	const text = "u_t = D*u_xx; D in [0.1, 0.3]; x in [0, 1]; t in [0, 1]; u(x,0) = sin(pi*x); u(0,t) = 0; u(1,t) = 0"
	p, exact := pde.MustParse(text), pde.Exact(pde.MustParse(text+"; exact u = exp(-D*pi^2*t)*sin(pi*x)"))
	at := pde.Points{"x": {0.5, 0.2}, "t": {0.7, 0.1}, "D": {0.123, 0.3}}
	r := pde.Must(Find(t.Context(), p, Fine(tol, time.Hour, at)))
	if a := New(r, tol, at).Assess(exact.Eval, 2); !a.OK() {
		t.Errorf("the exact solution is assessed as %+v", a)
	}
	between := pde.Points{"x": {0.5}, "t": {0.7}, "D": {0.124}}
	if e := r.Errors(between, exact.Eval(between))[0][0]; !math.IsNaN(e) {
		t.Errorf("between the members the error is given as %g", e)
	}
}
