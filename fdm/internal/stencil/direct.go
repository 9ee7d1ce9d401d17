package stencil

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/ode"
)

// A directCorrector is Newton's method for a system with algebraic equations. It is
// given its Corrector when the first state is made consistent.
//
// It renews the Jacobian as the factors of the constraints change. In a = K b with a large K,
// an error in b that no norm sees would otherwise build up, and show in a once the steps are short.
type directCorrector struct {
	ode.Corrector
	system  *system
	factors []sideFormulas // for each side
	renewed []float64      // their values then
}

// mostDrift is the relative change in a factor that calls for a new Jacobian.
const mostDrift = 0.1

func newDirectCorrector(s *system) *directCorrector {
	c := &directCorrector{system: s, factors: make([]sideFormulas, len(s.sides))}
	for n, d := range s.sides {
		for _, i := range d.constrained {
			residual := s.equations.species[i].boundary[d.k][d.end].Value
			for _, v := range expr.Fields(residual) {
				if factor := residual.Diff(v); s.equations.table.known.Any(factor, expr.OnState|expr.OnTime) {
					c.factors[n].add(factor, len(d.places))
				}
			}
		}
		c.factors[n].compile(d)
	}
	return c
}

func (c *directCorrector) Correct(it *ode.Integration, stage ode.Stage, u, change []float64) error {
	var now []float64
	for n, d := range c.system.sides {
		if f := &c.factors[n]; f.program != nil {
			c.system.Constrain(stage.T, u)
			f.t = math.NaN()
			f.evaluate(d)
			now = append(now, slices.Concat(f.out...)...)
		}
	}
	if !slices.EqualFunc(now, c.renewed, func(a, b float64) bool { return math.Abs(a-b) <= mostDrift*math.Abs(b) }) {
		c.renewed = now
		c.Prepare(it, stage.T, u, stage.Gamma, true)
	}
	return c.Corrector.Correct(it, stage, u, change)
}

const (
	// compactReduction is that of the error in each solve that order 2 preconditions. Newton's method does the rest.
	compactReduction = 0.02
	// compactSlack is the ratio of steps for which one factorisation serves as the preconditioner.
	compactSlack = 2
)

// A slackJacobian keeps its factors while the step stays within compactSlack of theirs.
type slackJacobian struct {
	*sparseJacobian
	gamma float64 // of the factors, or 0
}

func (j *slackJacobian) Update(t float64, u []float64) {
	if c := j.colouring; !c.constant || !c.current {
		j.sparseJacobian.Update(t, u)
		j.gamma = 0
	}
}

func (j *slackJacobian) Factor(gamma float64) {
	if gamma > compactSlack*j.gamma || j.gamma > compactSlack*gamma {
		j.sparseJacobian.Factor(gamma)
		j.gamma = gamma
	}
}

// factoringNewton returns Newton's method with a factorisation. In more than one dimension
// that is of the Jacobian at order 2, which is far cheaper, and preconditions a Krylov iteration.
func (p *phaseSystem) factoringNewton(t float64, u []float64) (ode.Corrector, error) {
	if len(p.grid.Axes) == 1 {
		return ode.NewNewton(p.whole(newBandJacobian(p.coloured()))), nil
	}
	if len(u) > mostFactorUnknowns {
		return nil, run.ErrTooLarge
	}
	q := p.equations
	j := &sparseJacobian{colouring: newColouring(newSystem(newEquations(q.model, q.laws, q.grid, 2, q.averaged)))}
	j.colouring.system = p.system // whose origin of time moves
	j.Update(t, u)
	if _, _, bytes := j.solver.Cost(); bytes > mostFactorBytes {
		return nil, run.ErrTooLarge
	}
	return ode.NewNewton(p.preconditioned(&slackJacobian{sparseJacobian: j}, compactReduction)), nil
}
