package stencil

import (
	"fmt"
	"math"
	"sort"

	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/ode"
	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/pde"
)

const (
	// overflow is the magnitude at which a run with fixed steps has blown up.
	overflow = 1e100
	// stepRounding is the share of a step within which two times are the same.
	stepRounding = 1e-6
	// The stability of the step is checked after firstWatch steps, then at doubling
	// intervals of up to watchEvery steps, or of 1/fewestWatches of the run.
	firstWatch, watchEvery, fewestWatches = 8, 32, 16
)

// stepEvenly crosses the whole range of time with steps of Dt. The last is short
// if Dt does not divide it.
func (s *simulation) stepEvenly() error {
	it, dt, times := &s.integration, s.plan.Dt, s.plan.Times
	s.result.Used(it.Stepper.String())
	total := max(1, int(math.Ceil(it.Span/dt-stepRounding)))
	var stable stableRange
	for next := 0; it.Steps < total; {
		if it.Steps == next {
			next += min(max(it.Steps, firstWatch), max(watchEvery, total/fewestWatches))
			if err := s.watch(&stable); err != nil {
				return err
			}
		}
		from, end := it.T, float64(it.Steps+1)*dt
		t := s.phase.From + end
		if it.Steps+1 == total {
			end, t = it.Span, s.phase.To
		}
		if err := it.Step(dt, end); err == ode.ErrNoSolution {
			return s.breakdown("the implicit equations of Crank-Nicolson have no solution near the state at t = %.5g with dt = %g; use a smaller step, and check that the solution does not blow up then", s.now(), dt)
		} else if err != nil {
			return err
		}
		if s.plan.Method.Implicit != nil {
			s.accuracy.update(it.U)
		}
		// The steps on both sides of a wanted time are kept.
		near, longest := (end-from)*(1-stepRounding), math.Inf(1)
		if i := sort.SearchFloat64s(times, t-near); it.Steps == total || i < len(times) && times[i] < t+near {
			longest = 0
		}
		if (s.record(t, end-from, longest) || it.Steps == next) && !s.bounded() {
			return s.overflowed(t)
		}
	}
	return s.watch(&stable)
}

// A stableRange is the largest radius and drift at which the step is known to be stable.
type stableRange struct{ radius, drift float64 }

// watch inspects the state, and refuses an unstable step.
func (s *simulation) watch(stable *stableRange) error {
	const mostMargin = 2 // by which the coefficients may grow before the next analysis
	it, b, dt := &s.integration, s.plan.Method.Explicit, s.plan.Dt
	spectrum := s.measure()
	if err := s.checkState(spectrum, backwardOvershoot); err != nil {
		return err
	}
	it.Radius = spectrum.radius.Hi
	s.system.Constrain(it.T, it.U)
	s.accuracy.inspect(it.U)
	s.accuracy.update(it.U)
	drift := spectrum.drift.Hi
	if b == nil || s.plan.AllowUnstable || it.Radius <= stable.radius && drift <= stable.drift || drift == 0 && dt*it.Radius <= b.StabilityBound {
		return nil
	}
	limit := s.stableStep(spectrum)
	if !withinLimit(dt, limit) {
		return run.Breakdown{T: s.now(), Cause: s.unstable(limit)}
	}
	margin := min(math.Sqrt(limit/dt), mostMargin)
	*stable = stableRange{margin * it.Radius, margin * drift}
	return nil
}

// bounded reports whether the state is finite and short of overflow.
func (s *simulation) bounded() bool {
	s.system.Constrain(s.integration.T, s.integration.U)
	for i := range s.accuracy.species {
		field := s.grid.Field(s.integration.U, i)[s.grid.First:s.grid.End]
		size := vector.MaxAbs(field)
		if !(size < overflow) || !numeric.Finite(vector.RelativeSquares(field, field, 1)) {
			return false
		}
		s.accuracy.species[i].decay.Peak = max(s.accuracy.species[i].decay.Peak, size)
	}
	return true
}

// overflowed ends a run whose values are no longer of use by time t. A lesson that
// asked for that keeps the last sound state.
func (s *simulation) overflowed(t float64) error {
	h := &s.recorder.Trajectory
	if n := len(h.Times) - 1; h.Times[n] == t {
		h.Times, h.States = h.Times[:n], h.States[:n]
	}
	if n := len(h.Times) - 1; s.plan.AllowUnstable {
		h.Times, h.States = append(h.Times, h.Times[n]), append(h.States, h.States[n])
		s.result.Notes = append(s.result.Notes, fmt.Sprintf("the values overflowed by t = %.5g; the solution keeps those of t = %.5g from then on", t, h.Times[n]))
		return nil
	}
	// A rough adaptive run tells a fault of the problem from one of the step.
	const roughTolerance = 1e-5
	p := s.plan
	p.Method, p.Dt, p.Tol = run.Automatic, 0, roughTolerance
	if m, err := model.New(s.solver.model.Stated, false); err == nil {
		m.Values = s.solver.model.Values
		if _, err := New(m, p).Run(s.ctx); err != nil {
			return err
		}
	}
	return run.Breakdown{T: t, Cause: pde.InputErrorf("the step dt = %g is unstable for %s on %v: the values overflowed by t = %.5g; use a smaller step, or leave the scheme to the solver",
		s.plan.Dt, s.integration.Stepper, s.grid, t)}
}
