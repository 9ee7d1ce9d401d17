package fdm

import (
	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/fdm/internal/stencil"
	"github.com/rdlab-go/rdlab/pde"
)

// Stability describes a fixed step on a grid, at the initial state.
type Stability struct {
	// MaxDt is the largest stable step, by von Neumann's analysis of all the
	// terms together. It is +Inf for Crank-Nicolson.
	MaxDt float64
	// Stable reports whether the chosen step is within MaxDt.
	Stable bool
	// The textbook numbers of the chosen step, each at its largest: D dt/h² and
	// |a| dt/h, summed over the axes, and dt |∂f/∂u|.
	Diffusion, Advection, Reaction float64
}

// StabilityOf returns the limits of the scheme, cells, order and step in o.
func StabilityOf(p *pde.Problem, o Options) (Stability, error) {
	o, err := o.resolve(p)
	if err != nil {
		return Stability{}, err
	}
	if !o.Scheme.fixed() || o.Order == Spectral || len(p.Family) > 0 {
		return Stability{}, pde.InputErrorf("stability limits need Cells, a Scheme with fixed steps (euler, rk4 or crank-nicolson), and a problem that is not a family")
	}
	m, err := model.New(p, true)
	if err != nil {
		return Stability{}, err
	}
	s, err := stencil.New(m, o.plan(m)).Stability()
	return Stability(s), err
}
