package ode

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/vector"
)

// NewRungeKutta returns a stepper for an explicit method. If the tableau has an
// error estimate it adapts its steps; otherwise each is as long as is allowed.
func NewRungeKutta(b *Tableau) Stepper { return &rungeKutta{tableau: b} }

type rungeKutta struct {
	tableau        *Tableau
	k              [][]float64 // the rates of the stages
	next, estimate []float64
	terms          []vector.Term
	h              float64 // the next step to try, or 0 before the first
}

// The usual limits of a step-size controller (Hairer, Nørsett and Wanner, section II.4).
const (
	stepSafety    = 0.8
	mostGrowth    = 2.0
	mostShrinking = 0.1
)

const (
	// firstShare is the first step tried, as a share of the longest.
	firstShare = 1.0 / 8
	// extrapolationGain is roughly how much better a pair's result is than the
	// lower-order one whose error is estimated.
	extrapolationGain = 30
)

func (s *rungeKutta) Reset()         { s.h = 0 }
func (s *rungeKutta) String() string { return s.tableau.Name }

func (s *rungeKutta) Step(it *Integration, longest, stop float64) error {
	if len(s.next) != len(it.U) {
		s.allocate(it)
	}
	if s.tableau.Error != nil {
		return s.adapt(it, longest, stop)
	}
	h, end := fixedStep(it, longest, stop)
	if len(s.tableau.A) == 1 {
		it.Combine(s.next, it.T, it.U, h, 1)
	} else {
		it.rate(s.k[0], it.T, it.U)
		s.stages(it, h)
	}
	it.T, it.U, s.next = end, s.next, it.U
	return nil
}

// fixedStep returns a step of dt, or the shorter one to stop, and the time it ends.
// A stop that differs from the end of dt only by rounding does not change the step.
func fixedStep(it *Integration, dt, stop float64) (h, end float64) {
	const rounding = 1e-6
	switch left := stop - it.T; {
	case left > dt*(1+rounding):
		return dt, it.T + dt
	case left < dt*(1-rounding):
		return left, stop
	}
	return dt, stop
}

func (s *rungeKutta) allocate(it *Integration) {
	s.next, s.k = it.newState(), nil
	if len(s.tableau.A) == 1 {
		return
	}
	for range max(len(s.tableau.A), len(s.tableau.Error)) {
		s.k = append(s.k, it.newState())
	}
	if s.tableau.Error != nil {
		s.estimate = it.newState()
	}
}

// weighted returns the terms h w[j] k[j].
func (s *rungeKutta) weighted(h float64, w []float64) []vector.Term {
	s.terms = s.terms[:0]
	for j, weight := range w {
		if weight != 0 {
			s.terms = append(s.terms, vector.Term{Weight: h * weight, Values: s.k[j]})
		}
	}
	return s.terms
}

// stages sets next to the result of a step, given the first rate.
func (s *rungeKutta) stages(it *Integration, h float64) {
	for i, row := range s.tableau.A {
		if i > 0 {
			it.rate(s.k[i], it.T+s.tableau.C[i]*h, s.next)
		}
		s.terms = append(s.weighted(h, row), vector.Term{Weight: 1, Values: it.U})
		vector.Sum(s.next, 0, s.terms...)
	}
}

// adapt stays inside the stability region. On its edge the error control would
// let noise grow to the tolerance, and swamp the small values.
func (s *rungeKutta) adapt(it *Integration, longest, stop float64) error {
	if s.h == 0 {
		s.h = firstShare * longest
		it.rate(s.k[0], it.T, it.U)
	}
	last := len(s.k) - 1
	for growth := mostGrowth; ; growth = 1 {
		h, end := it.land(min(s.h, longest, s.tableau.StabilityBound/it.Radius), stop)
		if h < it.Shortest() && end != stop {
			return ErrStepVanished
		}
		s.stages(it, h)
		it.rate(s.k[last], end, s.next)
		vector.Sum(s.estimate, 0, s.weighted(h, s.tableau.Error)...)
		e := it.Norm(s.estimate, s.next)
		factor := min(max(stepSafety*math.Pow(e, -1/float64(s.tableau.Order)), mostShrinking), growth)
		if e <= 1 {
			share := it.admit(end, s.next)
			if share >= 1 {
				if end != stop || factor < 1 {
					s.h = h * factor
				}
				it.LocalError += e / extrapolationGain
				it.T, it.U, s.next, s.k[0], s.k[last] = end, s.next, it.U, s.k[last], s.k[0]
				return nil
			}
			factor = share
		}
		s.h = h * factor
		if err := it.poll(); err != nil {
			return err
		}
	}
}
