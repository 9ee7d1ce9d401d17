package fdm

import (
	"cmp"
	"fmt"
	"math"
	"sort"

	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/pde"
)

// overflow is the magnitude at which a run with fixed steps has blown up.
const overflow = 1e100

// stepCount returns the number of steps of dt that cover a length of time. The
// last is short if dt does not divide it.
func stepCount(length, dt float64) int { return max(1, int(math.Ceil(length/dt-1e-6))) }

// stepEvenly crosses the whole range of time with steps of dt.
func (c *march) stepEvenly(r *result) error {
	var take func(h float64) error
	b := c.scheme.tableau()
	if b != nil {
		take = newRungeKutta(c, b).take
	} else {
		take = newTrapezoid(c).take
	}
	r.used(c.scheme.label())
	total, span := stepCount(c.model.Time.Length(), c.dt), c.model.Time
	var cleared [2]float64 // the largest radius and drift known to be stable
	for next := 0; c.steps < total; {
		if c.steps == next {
			next += min(max(c.steps, 8), max(32, total/16))
			if err := c.watch(b, &cleared); err != nil {
				return err
			}
		}
		h, end := c.dt, span.Min+float64(c.steps+1)*c.dt
		if c.steps+1 == total {
			if end = span.Max; math.Abs(end-c.t-h) > 1e-6*h {
				h = end - c.t
			}
		}
		if err := cmp.Or(take(h), c.poll()); err != nil {
			return err
		}
		c.t = end
		c.steps++
		// The steps on both sides of a wanted time are kept.
		i := sort.SearchFloat64s(c.times, end-h*(1-1e-6))
		if !c.record.offer(h, c.steps == total || i < len(c.times) && c.times[i] < end+h*(1-1e-6)) && c.steps != next {
			continue
		}
		if !c.bounded() {
			return c.overflowed(r)
		}
	}
	return c.watch(b, &cleared)
}

// watch inspects the state, and refuses an unstable step.
func (c *march) watch(b *tableau, cleared *[2]float64) error {
	readings := c.read(c.t, c.u)
	if err := c.checkState(readings, 0.02); err != nil {
		return err
	}
	c.radius = readings[gaugeRadius].hi
	c.weigh()
	drift := readings[gaugeDrift].hi
	if b == nil || c.allowUnstable || c.radius <= cleared[0] && drift <= cleared[1] || drift == 0 && c.dt*c.radius <= b.reach {
		return nil
	}
	limit := c.stableStep(b, readings)
	if c.dt > limit*(1+1e-9) {
		return breakdown{c.t, c.unstable(limit)}
	}
	margin := min(math.Sqrt(limit/c.dt), 2)
	*cleared = [2]float64{margin * c.radius, margin * drift}
	return nil
}

// bounded reports whether the state is finite and short of overflow.
func (c *march) bounded() bool {
	c.impose(c.t, c.u)
	for i := range c.species {
		field := c.field(c.u, i)[c.first:c.end]
		c.peak[i] = max(c.peak[i], vector.MaxAbs(field))
		if !(c.peak[i] < overflow) || !finite(vector.RelativeSquares(field, field, 1)) {
			return false
		}
	}
	return true
}

// overflowed ends a run whose values are no longer of use. A lesson that asked
// for that keeps the last sound state.
func (c *march) overflowed(r *result) error {
	h, t := c.record, c.t
	if n := len(h.frames) - 1; h.stamps[n] == t {
		h.stamps, h.frames = h.stamps[:n], h.frames[:n]
	}
	n := len(h.frames) - 1
	if c.allowUnstable {
		h.stamps, h.frames = append(h.stamps, h.stamps[n]), append(h.frames, h.frames[n])
		r.notes = append(r.notes, fmt.Sprintf("the values overflowed by t = %.5g; the solution keeps those of t = %.5g from then on", t, h.stamps[n]))
		return nil
	}
	// An adaptive run tells a fault of the problem from one of the step.
	p := c.plan
	p.scheme, p.dt, p.tol = Auto, 0, 1e-5
	if m, err := newModel(c.model.Problem, false); err == nil {
		if _, err := m.run(c.ctx, p); err != nil {
			return err
		}
	}
	return breakdown{t, pde.InputErrorf("the step dt = %g is unstable for %s on %v: the values overflowed by t = %.5g; use a smaller step, or leave the scheme to the solver",
		c.dt, c.scheme.label(), c.grid, t)}
}

// trapezoid takes Crank-Nicolson steps: u = ψ + (h/2) f(u), with ψ half an Euler step.
type trapezoid struct {
	*march
	solver    *implicit
	psi, next []float64
}

func newTrapezoid(c *march) *trapezoid {
	return &trapezoid{c, newImplicit(c), c.newState(), c.newState()}
}

func (s *trapezoid) take(h float64) error {
	s.advance(s.psi, s.t, s.u, h/2, 1)
	copy(s.next, s.u)
	s.solver.doubt()
	if !s.solver.solve(s.t+h, h/2, s.psi, s.next, 0.01) && !s.solver.insist(s.t+h, h/2, s.psi, s.next) {
		return cmp.Or(s.solver.stopped, error(breakdown{s.t, fmt.Errorf(
			"the implicit equations of Crank-Nicolson have no solution near the state at t = %.5g with dt = %g; use a smaller step, and check that the solution does not blow up then", s.t, s.dt)}))
	}
	s.u, s.next = s.next, s.u
	s.impose(s.t+h, s.u)
	s.weigh()
	return nil
}
