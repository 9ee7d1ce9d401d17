package stencil

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/ode"
	"github.com/rdlab-go/rdlab/internal/steady"
)

// A Discretisation takes the place of the stencils in a simulation. Its states are
// fields on a grid, near the values of the species at the nodes.
type Discretisation interface {
	Grid() *grid.Grid
	Initial() ([]float64, error)
	// System returns the system of a phase, in the time since the phase began, and its stepper.
	// It counts the evaluations of its right side.
	System(ph *model.Phase, evaluations *int) (ode.System, ode.Stepper)
	// Balance returns the equations of a steady problem.
	Balance(evaluations *int) Equations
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

// normInside returns the norm of errors that leaves out what lies outside a shape. It is
// looser while a phase is young: values that disagree with the conditions then relax in a
// layer thinner than the cells, whose errors fade as a power of the time.
func (s *simulation) normInside() func(e, u []float64) float64 {
	const youth, fading, mostLoosening = 1.0 / 200, 0.75, 1000
	const noise = 1e4 * numeric.Epsilon // that the rounding of boundary values leaves in the coefficients next to them
	young := min(youth*s.problem.Time.Length(), s.nextStop()-s.phase.From)
	var inside []float64
	return func(e, u []float64) float64 {
		inside = append(inside[:0], e...)
		s.grid.ClearGhosts(inside)
		for i, v := range inside {
			if math.Abs(v) < noise*math.Abs(u[i]) {
				inside[i] = 0
			}
		}
		return s.accuracy.norm(inside, u) / min(max(math.Pow(young/s.integration.T, fading), 1), mostLoosening)
	}
}

// Equations are those of a steady problem under another discretisation. The methods are
// those of a [Balance].
type Equations interface {
	Layout() *steady.Layout
	Residual(dst, x []float64)
	Linearise(x []float64)
	Product(dst, v []float64)
	Entries(exact bool, add func(row, column int, v float64))
	Interpolate(grid.History) []float64
	// Places returns that of each unknown in a state.
	Places() []int
}

// Places implements [Equations].
func (b *Balance) Places() []int { return b.coloured().place }

// A supervised system has its equations from either discretisation, and its barriers from the observers.
type supervised struct {
	Equations
	balance *Balance
}

func (s supervised) Admits(x []float64) bool { return s.balance.Admits(x) }
