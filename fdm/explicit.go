package fdm

import (
	"cmp"
	"math"

	"github.com/rdlab-go/rdlab/internal/vector"
)

// A tableau is an explicit Runge-Kutta method. Row i of a gives the state of
// stage i+1, and its last row the result.
type tableau struct {
	a     [][]float64
	c     []float64 // the times of the stages
	error []float64 // weights of the error estimate, whose last is for the rate at the result
	reach float64   // of the stability region along the negative real axis
}

var (
	forwardEuler = tableau{a: [][]float64{{1}}, c: []float64{0}, reach: 2}
	classical    = tableau{
		a: [][]float64{{0.5}, {0, 0.5}, {0, 0, 1}, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}},
		c: []float64{0, 0.5, 0.5, 1}, reach: 2.785,
	}
	// dormandPrince is the pair of orders 5 and 4.
	dormandPrince = tableau{
		a: [][]float64{
			{1.0 / 5},
			{3.0 / 40, 9.0 / 40},
			{44.0 / 45, -56.0 / 15, 32.0 / 9},
			{19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
			{9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
			{35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84},
		},
		c:     []float64{0, 1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1},
		error: []float64{71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40},
		reach: 3.1, // of 3.3, so that the shortest waves are damped
	}
)

// amplification returns what a step multiplies the solution of u' = λu by, for z = λ dt.
func (b *tableau) amplification(z complex128) complex128 {
	stages := []complex128{1}
	for _, row := range b.a {
		next := complex(1, 0)
		for j, w := range row {
			next += complex(w, 0) * z * stages[j]
		}
		stages = append(stages, next)
	}
	return stages[len(b.a)]
}

// rungeKutta takes explicit steps.
type rungeKutta struct {
	*march
	*tableau
	k          [][]float64 // the rates of the stages
	next, miss []float64
	terms      []vector.Term
	h          float64
}

func newRungeKutta(c *march, b *tableau) *rungeKutta {
	s := &rungeKutta{march: c, tableau: b, next: c.newState()}
	if len(b.a) == 1 {
		return s
	}
	for range max(len(b.a), len(b.error)) {
		s.k = append(s.k, c.newState())
	}
	if b.error != nil {
		s.miss = c.newState()
		s.rate(s.k[0], c.t, c.u)
	}
	return s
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
func (s *rungeKutta) stages(h float64) {
	for i, row := range s.a {
		if i > 0 {
			s.rate(s.k[i], s.t+s.c[i]*h, s.next)
		}
		s.terms = append(s.weighted(h, row), vector.Term{Weight: 1, Values: s.u})
		vector.Sum(s.next, 0, s.terms...)
	}
}

// take makes one step of a given length.
func (s *rungeKutta) take(h float64) error {
	if len(s.a) == 1 {
		s.advance(s.next, s.t, s.u, h, 1)
	} else {
		s.rate(s.k[0], s.t, s.u)
		s.stages(h)
	}
	s.u, s.next = s.next, s.u
	return nil
}

// step stays inside the stability region. On its edge the error control would
// let noise grow to the tolerance, and swamp the small values.
func (s *rungeKutta) step(longest, stop float64) error {
	if s.h == 0 {
		s.h = min(longest, s.phase.to-s.t) / 8
	}
	last := len(s.k) - 1
	for rejected := false; ; rejected = true {
		h, end := s.land(min(s.h, longest, s.reach/s.radius), stop)
		if h < s.shortest() && end != stop {
			return s.stuck()
		}
		s.stages(h)
		s.rate(s.k[last], end, s.next)
		vector.Sum(s.miss, 0, s.weighted(h, s.error)...)
		e := s.norm(s.miss, s.next)
		factor := 2.0
		if e > 0.01 {
			factor = max(0.1, 0.8*math.Pow(e, -0.2))
		}
		if e > 1 {
			s.h = h * factor
			if err := s.poll(); err != nil || s.h < s.shortest() {
				return cmp.Or(err, s.stuck())
			}
			continue
		}
		s.drift += e * s.tol / 30 // the estimate is that of the lower order
		if rejected {
			factor = min(factor, 1)
		}
		if end != stop || factor < 1 {
			s.h = h * factor
		}
		s.t, s.u, s.next, s.k[0], s.k[last] = end, s.next, s.u, s.k[last], s.k[0]
		return nil
	}
}
