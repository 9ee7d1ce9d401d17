package model

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// Barriers returns the formulas in the state that cannot change sign on the way to a
// steady state: denominators, the arguments of logarithms, and diffusivities. Beyond
// them lie solutions that no evolution reaches, such as u < -K for an uptake u/(K + u).
func (m *Model) Barriers() (barriers []expr.Expr) {
	l := m.Phases[0].Laws
	add := func(e expr.Expr) {
		if e.Given() && m.known.Any(e, expr.OnState) && !slices.Contains(barriers, e) {
			barriers = append(barriers, e)
		}
	}
	expr.Visit(func(e expr.Expr) bool {
		add(singularArgument(e))
		return m.known.Any(e, expr.OnState) && e.Op() != expr.If
	}, Formulas(l.Species)...)
	for i := range l.Species {
		for k := range m.Problem.Space {
			add(l.Coupling[i][i].Diffusion(k))
		}
	}
	return barriers
}

// JumpsWithState reports whether a rate or a condition has a step whose place depends on the state.
func (m *Model) JumpsWithState() (found bool) {
	expr.Visit(func(e expr.Expr) bool {
		found = found || e.Op().IsStep() && m.known.Any(e, expr.OnState)
		return !found
	}, Formulas(m.Problem.Species)...)
	return found
}
