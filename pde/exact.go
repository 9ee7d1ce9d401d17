package pde

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// Exact returns the problem's exact solution. A species without one is NaN, as what is shown is;
// see [Problem.HasExact].
func Exact(p *Problem) Solution { return exactSolution{p} }

type exactSolution struct{ p *Problem }

func (e exactSolution) Problem() *Problem { return e.p }

func (e exactSolution) Report() Report {
	return Report{Method: "exact", Detail: "the stated formula", Status: OK, Backend: "go", Precision: "float64"}
}

func (e exactSolution) Eval(points Points) [][]float64 {
	p := e.p.withValues()
	values := make([][]float64, len(p.Species))
	for i, s := range p.Species {
		f := cmp.Or(s.Exact, expr.Num(math.NaN()))
		// A formula such as erf(x/sqrt(t)) has only a limit at the start.
		if _, regular := substituteRegular(f, expr.T, p.Time.Min); !regular {
			f = p.start().choose(p.pin(f, p.start()), f)
		}
		values[i] = p.sampleLimits(f, points)
	}
	for range p.Shown {
		values = append(values, slices.Repeat([]float64{math.NaN()}, points.Len()))
	}
	e.blankBeyondEnds(values, points)
	return p.Blank(values, points)
}

// RMSE returns the root mean square of the absolute error against the exact
// solution, over the [Problem.ScoringGrid] and all species. It is NaN without
// an exact solution.
func RMSE(s Solution) float64 {
	p := s.Problem()
	if !p.HasExact() {
		return math.NaN()
	}
	points := withinEnds(p.Within(p.ScoringGrid()), s, Exact(p))
	got, want := s.Eval(points)[:len(p.Species)], Exact(p).Eval(points)
	sum := 0.0
	for i := range got {
		for j, v := range got[i] {
			sum += (v - want[i][j]) * (v - want[i][j])
		}
	}
	return math.Sqrt(sum / float64(len(got)*points.Len()))
}
