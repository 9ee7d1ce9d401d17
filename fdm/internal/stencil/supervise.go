package stencil

import (
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/ode"
)

// A Discretisation takes the place of the stencils in a simulation. Its states are
// fields on a grid, near the values of the species at the nodes.
type Discretisation interface {
	Grid() *grid.Grid
	Initial() ([]float64, error)
	// System returns the system of a phase, in the time since the phase began, and its stepper.
	// It counts the evaluations of its right side.
	System(ph *model.Phase, evaluations *int) (ode.System, ode.Stepper)
}

// Supervise returns a Solver that steps another discretisation, under the same control
// of errors and with the same diagnoses. Stencils of order 2 observe its states.
func Supervise(m *model.Model, p run.Plan, d Discretisation) *Solver {
	s := New(m, p)
	s.grid, s.other, s.plan.MonotoneStart = d.Grid(), d, false
	return s
}

// newObservers returns a system that is only observed. It leaves alone the ghosts
// of a bounded axis, which belong to the other discretisation.
func (s *Solver) newObservers(l *model.Laws) *phaseSystem {
	observed := newSystem(newEquations(s.model, l, s.grid, 2, false))
	observed.sides = slices.DeleteFunc(observed.sides, func(d *side) bool { return !s.grid.Axes[d.k].Periodic })
	return &phaseSystem{system: observed, spectrum: newSpectrumObserver(observed, false), growth: newGrowthObserver(observed), windows: newWindowGuard(observed)}
}

// normInside returns the norm of errors that leaves out what lies outside a shape.
func (a *accuracy) normInside() func(e, u []float64) float64 {
	var inside []float64
	return func(e, u []float64) float64 {
		inside = append(inside[:0], e...)
		a.grid.ClearGhosts(inside)
		return a.norm(inside, u)
	}
}
