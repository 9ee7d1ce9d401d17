package pde

import (
	"maps"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// Exact returns the problem's exact solution. A species without one is NaN;
// see [Problem.HasExact].
func Exact(p *Problem) Solution { return exactSolution{p} }

type exactSolution struct{ p *Problem }

func (e exactSolution) Problem() *Problem { return e.p }

func (e exactSolution) Report() Report {
	return Report{Method: "exact", Detail: "the stated formula", Status: OK, Backend: "go", Precision: "float64"}
}

func (e exactSolution) Eval(points Points) [][]float64 {
	values := make([][]float64, len(e.p.Species))
	for i, s := range e.p.Species {
		if !s.Exact.Given() {
			values[i] = slices.Repeat([]float64{math.NaN()}, points.Len())
			continue
		}
		if values[i] = s.Exact.Eval(points.Len(), points.Column); numeric.AllFinite(values[i]) {
			continue
		}
		// A formula such as erf(x/sqrt(t)) has only a limit at the start.
		later := maps.Clone(points)
		later[expr.T.Name] = slices.Clone(points[expr.T.Name])
		for j, t := range later[expr.T.Name] {
			if t == e.p.Time.Min {
				later[expr.T.Name][j] = e.p.JustAfterStart()
			}
		}
		values[i] = s.Exact.Eval(points.Len(), later.Column)
	}
	return values
}

// RMSE returns the root mean square of the absolute error against the exact
// solution, over the [Problem.ScoringGrid] and all species. It is NaN without
// an exact solution.
func RMSE(s Solution) float64 {
	p := s.Problem()
	if !p.HasExact() {
		return math.NaN()
	}
	points := p.ScoringGrid()
	got, want := s.Eval(points), Exact(p).Eval(points)
	sum := 0.0
	for i := range got {
		for j, v := range got[i] {
			sum += (v - want[i][j]) * (v - want[i][j])
		}
	}
	return math.Sqrt(sum / float64(len(got)*points.Len()))
}
