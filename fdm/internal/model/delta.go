package model

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// placesOfMasses returns those along axis k of the point masses in exprs.
func (m *Model) placesOfMasses(k int, exprs ...expr.Expr) (places []float64) {
	for _, mass := range expr.PointMasses(exprs...) {
		if place, _ := m.Bind(mass.Args()[1]).Number(); mass.Args()[0].Symbol().Axis() == k {
			places = append(places, place)
		}
	}
	return places
}

// HasPointSources reports whether a rate holds a point mass, which puts a corner in the solution.
func (m *Model) HasPointSources() bool {
	return expr.PointMasses(Formulas(m.Problem.Species)...) != nil
}

// NeedsNarrowMasses reports whether a point mass at the start must be shared by just two
// nodes an axis. Wider shares are partly negative, which only linear equations bear,
// and do not fit beside a side.
func (m *Model) NeedsNarrowMasses() bool {
	const nearSide = 0.05 // of the axis
	return m.Any(func(l *Laws, i, k int) bool {
		a, places := m.Problem.Space[k], m.placesOfMasses(k, l.Species[i].Initial)
		if places == nil {
			return false
		}
		nonlinear := func(s pde.Species) bool {
			rate := s.Rate.Expand()
			return slices.ContainsFunc(expr.Fields(rate), func(v expr.Symbol) bool { return m.known.Any(rate.Diff(v), expr.OnState) })
		}
		return slices.ContainsFunc(l.Species, nonlinear) || !a.Periodic && min(slices.Min(places)-a.Min, a.Max-slices.Max(places)) < nearSide*a.Length()
	})
}

// HasPointMasses reports whether an initial state or a rate holds one.
func (m *Model) HasPointMasses() bool {
	return slices.ContainsFunc(m.Problem.Species, func(s pde.Species) bool { return expr.PointMasses(s.Rate, s.Initial) != nil })
}
