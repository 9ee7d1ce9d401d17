package fdm

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/vector"
)

// implicit solves u = ψ + γ f(t, u): in one dimension by Newton's method with a
// banded Jacobian, and in two by Chebyshev iteration, which needs only f.
type implicit struct {
	*march
	jacobian    *jacobian
	age         int     // solves since the Jacobian was formed; -1 for none
	formedAt    float64 // the spectral radius then; too stiff a Jacobian would hide changes
	gamma       float64 // of the factors
	contraction float64 // by which an iteration last shrank the error
	trust       int     // solves for which that is relied on
	solves      int
	change      []float64
	spare       [2][]float64
	margin      float64 // on the spectral radius
	stopped     error
}

func newImplicit(c *march) *implicit {
	s := &implicit{march: c, age: -1, contraction: 1, change: c.newState(), margin: 1.03}
	if len(c.axes) == 1 {
		s.jacobian, s.trust = c.jacobian(), 10
	} else {
		s.spare, s.trust = [2][]float64{c.newState(), c.newState()}, 50
	}
	return s
}

// doubt makes the next solve check its own convergence.
func (s *implicit) doubt() { s.contraction = 1 }

// solve improves the guess in u until its error is under within, in units of the
// tolerance, and reports whether it got there.
func (s *implicit) solve(t, gamma float64, psi, u []float64, within float64) bool {
	if s.solves++; s.solves%s.trust == 0 {
		s.doubt()
	}
	improve := s.chebyshev
	if s.jacobian != nil {
		improve = s.newton
	}
	for refreshed := false; ; refreshed = true {
		if s.jacobian != nil {
			refreshed = s.prepare(gamma, refreshed)
		}
		for n, before := 0, 0.0; n < 3+int(0.3/within); n++ {
			improve(t, gamma, psi, u)
			size := s.norm(s.change, u)
			if n > 0 {
				s.contraction = max(size/before, 0.3*min(s.contraction, 0.1))
			}
			if size*min(1, 2*s.contraction) <= within {
				if n > 0 && s.contraction > 0.1 && size > 0.01*within && s.age > 5 {
					s.age = -1
				}
				return s.stopped == nil
			}
			if before = size; n > 0 && s.contraction > 0.8 || !finite(size) {
				break
			}
		}
		if s.doubt(); refreshed || s.stopped != nil {
			return false
		}
		// Try once more, from the last state and with fresh knowledge of it.
		copy(u, s.u)
		if s.jacobian == nil {
			s.radius, s.margin = max(s.radius, s.read(s.t, s.u)[gaugeRadius].hi), min(2, 1.1*s.margin)
			return false
		}
	}
}

// prepare makes the factors of I - γJ ready, and reports whether J is current.
func (s *implicit) prepare(gamma float64, refresh bool) bool {
	if s.age++; refresh || s.age == 0 || s.age > 60 || s.radius < s.formedAt/2 {
		s.jacobian.form(s.t, s.u)
		s.age, s.gamma, s.formedAt = 1, 0, s.radius
		refresh = true
	}
	if math.Abs(gamma-s.gamma) > 1e-3*gamma {
		s.jacobian.factor(gamma)
		s.gamma = gamma
	}
	return refresh
}

func (s *implicit) newton(t, gamma float64, psi, u []float64) {
	s.advance(s.change, t, u, gamma, -1, vector.Term{Weight: 1, Values: psi})
	s.jacobian.solve(s.change)
	vector.Sum(u, 0, vector.Term{Weight: 1, Values: u}, vector.Term{Weight: 1, Values: s.change})
}

// chebyshev shrinks the error eightyfold in every mode, if the eigenvalues of
// I - γJ lie in [1, 1 + γρ]. That takes about 2.5 sqrt(γρ) evaluations, as a
// stabilised Runge-Kutta step does. Less would not do: extrapolating at order 5
// multiplies the stiff modes by up to 63.
func (s *implicit) chebyshev(t, gamma float64, psi, u []float64) {
	const shrink = 80
	half := max(gamma*s.margin*s.radius/2, 0.05)
	centre := 1 + half
	sigma := centre / half
	stages := int(math.Ceil(math.Acosh(shrink) / math.Acosh(sigma)))
	copy(s.change, u)
	current, previous := u, s.spare[0]
	next, rho := s.spare[1], 1/sigma
	s.advance(previous, t, u, gamma/centre, 1-1/centre, vector.Term{Weight: 1 / centre, Values: psi})
	current, previous = previous, current
	for n := 1; n < stages && s.stopped == nil; n++ {
		momentum := rho / (2*sigma - rho)
		rho = 1 / (2*sigma - rho)
		w := 2 * rho / half
		s.advance(next, t, current, w*gamma, 1+momentum-w, vector.Term{Weight: w, Values: psi}, vector.Term{Weight: -momentum, Values: previous})
		current, previous, next = next, current, previous
		s.stopped = s.poll()
	}
	copy(u, current)
	vector.Sum(s.change, 0, vector.Term{Weight: 1, Values: u}, vector.Term{Weight: -1, Values: s.change})
	s.clearHeld(s.change)
}

// insist solves from the last state with a new Jacobian at every iteration, for
// a step that cannot be shortened.
func (s *implicit) insist(t, gamma float64, psi, u []float64) bool {
	copy(u, s.u)
	for n := 0; n < 40 && s.stopped == nil; n++ {
		if s.jacobian != nil {
			s.jacobian.form(t, u)
			s.jacobian.factor(gamma)
			s.newton(t, gamma, psi, u)
		} else {
			s.radius = max(s.radius, s.read(t, u)[gaugeRadius].hi)
			s.chebyshev(t, gamma, psi, u)
		}
		if size := s.norm(s.change, u); size <= 1 || !finite(size) {
			return size <= 1 && s.stopped == nil
		}
	}
	return false
}
