package fdm

import (
	"cmp"
	"math"

	"github.com/rdlab-go/rdlab/internal/vector"
)

const maxOrder = 5

// bdf takes implicit steps by the backward differentiation formulas of orders 1
// to 5. It keeps the backward differences of the solution at a constant step,
// and interpolates them when the step changes (Shampine and Reichelt, 1997).
type bdf struct {
	*march
	solver     *implicit
	d          [maxOrder + 3][]float64 // d[j] is the j-th difference; d[0] is not used
	k          int                     // the order
	h          float64
	equal      int // steps taken at this order and length
	guess, psi []float64
	next       []float64
	terms      []vector.Term
}

// harmonic[k] is 1 + 1/2 + ... + 1/k.
var harmonic = [...]float64{0, 1, 3.0 / 2, 11.0 / 6, 25.0 / 12, 137.0 / 60}

func newBDF(c *march) *bdf {
	s := &bdf{march: c, solver: newImplicit(c), guess: c.newState(), psi: c.newState(), next: c.newState()}
	for j := 1; j < len(s.d); j++ {
		s.d[j] = c.newState()
	}
	return s
}

// restart begins afresh from the current state, at first order.
func (s *bdf) restart(h float64) {
	s.k, s.h, s.equal = 1, h, 0
	s.rate(s.d[1], s.t, s.u)
	vector.Sum(s.d[1], 0, vector.Term{Weight: h, Values: s.d[1]})
}

// resize changes the step. The polynomial through the last values is
// Σ C(s+m-1, m) d[m] at s steps ahead; this takes its differences anew.
func (s *bdf) resize(h float64) {
	ratio := h / s.h
	var basis [maxOrder + 1][maxOrder + 1]float64 // of d[m], at i new steps back
	for i := range s.k + 1 {
		basis[0][i] = 1
		for m := 1; m <= s.k; m++ {
			basis[m][i] = basis[m-1][i] * (float64(m-1) - float64(i)*ratio) / float64(m)
		}
	}
	for j := 1; j <= s.k; j++ {
		s.terms = s.terms[:0]
		for m := j; m <= s.k; m++ {
			for i := range s.k + 1 - j {
				basis[m][i] -= basis[m][i+1]
			}
			s.terms = append(s.terms, vector.Term{Weight: basis[m][0], Values: s.d[m]})
		}
		vector.Sum(s.d[j], 0, s.terms...)
	}
	s.h, s.equal = h, 0
}

// extrapolate sets dst to the state plus the differences, weighted by w.
func (s *bdf) extrapolate(dst []float64, w func(j int) float64) {
	s.terms = s.terms[:0]
	for j := s.k; j > 0; j-- {
		s.terms = append(s.terms, vector.Term{Weight: w(j), Values: s.d[j]})
	}
	s.terms = append(s.terms, vector.Term{Weight: 1, Values: s.u})
	vector.Sum(dst, 0, s.terms...)
}

func (s *bdf) step(longest, stop float64) error {
	if s.h == 0 {
		s.restart(max(min(longest/100, (stop-s.t)/100, 1/s.radius), 100*s.shortest()))
	}
	if s.h > longest {
		s.resize(0.9 * longest)
	}
	for failures := 0; ; failures++ {
		h, end := s.land(s.h, stop)
		if math.Abs(h-s.h) > 1e-9*h {
			s.resize(h)
		}
		// The formula is u = ψ + γ f(u), with γ = h / harmonic[k].
		s.extrapolate(s.guess, func(int) float64 { return 1 })
		s.extrapolate(s.psi, func(j int) float64 { return 1 - harmonic[j]/harmonic[s.k] })
		copy(s.next, s.guess)
		factor := 0.25
		if s.solver.solve(end, h/harmonic[s.k], s.psi, s.next, 0.3) {
			vector.Sum(s.guess, 0, vector.Term{Weight: 1, Values: s.next}, vector.Term{Weight: -1, Values: s.guess})
			s.clearHeld(s.guess)
			e := s.norm(s.guess, s.next) / float64(s.k+1)
			if e <= 1 {
				s.accept(end, e, longest)
				return nil
			}
			factor = max(0.2, 0.8*math.Pow(e, -1/float64(s.k+1)))
		}
		if err := cmp.Or(s.solver.stopped, s.poll()); err != nil {
			return err
		}
		if h*factor < s.shortest() {
			return s.stuck()
		}
		if s.solver.doubt(); failures > 0 && s.k > 1 {
			s.k--
		}
		s.resize(h * factor)
	}
}

// accept moves on to the new state, whose difference of order k+1 is in guess.
// Once the differences are all at one step, it chooses the next order and step.
func (s *bdf) accept(end, e, longest float64) {
	k := s.k
	s.t, s.u, s.next = end, s.next, s.u
	s.impose(s.t, s.u)
	s.equal++
	s.drift += e * s.tol
	choose := s.equal > k
	if choose && k < maxOrder {
		vector.Sum(s.d[k+2], 0, vector.Term{Weight: 1, Values: s.guess}, vector.Term{Weight: -1, Values: s.d[k+1]})
	}
	s.d[k+1], s.guess = s.guess, s.d[k+1]
	for j := k; j > 0; j-- {
		vector.Sum(s.d[j], 0, vector.Term{Weight: 1, Values: s.d[j]}, vector.Term{Weight: 1, Values: s.d[j+1]})
	}
	if !choose {
		return
	}
	order, best := k, 0.0
	for q := max(k-1, 1); q <= min(k+1, maxOrder); q++ {
		miss := e
		if q != k {
			miss = 1.3 * s.norm(s.d[q+1], s.u) / float64(q+1)
		}
		if factor := min(0.75*math.Pow(miss, -1/float64(q+1)), 4, 0.9*longest/s.h); factor >= best {
			order, best = q, factor
		}
	}
	if order != k {
		s.k, s.equal = order, 0
	}
	if best > 1.2 || best < 0.85 {
		s.resize(s.h * best)
	}
}

// A chooser picks the cheaper of the explicit and the stiff stepper. Stability
// fixes the cost of the first; the second it can only try.
type chooser struct {
	*march
	stiff    *bdf
	isStiff  bool
	cost     float64 // of a stiff step, in explicit ones
	since    int     // steps since the last change
	limited  int     // explicit steps that stability cut short
	patience int     // for those, before the next trial
	covered  [2]float64
}

// trial is the number of stiff steps over which their worth is judged.
const trial = 30

func newChooser(c *march) *chooser {
	return &chooser{march: c, isStiff: c.scheme == BDF, cost: []float64{2, 1.3}[len(c.axes)-1], patience: 4}
}

func (c *chooser) name() string {
	if c.isStiff {
		return "BDF"
	}
	return "Dormand-Prince"
}

func (c *chooser) inspectionInterval() int {
	if c.isStiff {
		return 10
	}
	return 16
}

func (c *chooser) stepper(current adaptiveStepper) adaptiveStepper {
	switch {
	case current != nil && c.since > 0:
		return current
	case !c.isStiff:
		return newRungeKutta(c.march, &dormandPrince)
	case c.stiff == nil:
		c.stiff = newBDF(c.march)
	}
	c.stiff.h = 0
	return c.stiff
}

// took counts a step of length h.
func (c *chooser) took(h float64) {
	if c.since++; c.scheme != Auto {
		return
	}
	worth := h * c.radius / dormandPrince.reach // in explicit steps
	if !c.isStiff {
		if worth > 0.6 {
			c.limited++
		}
		if c.limited >= c.patience && (c.phase.to-c.t)*c.radius/dormandPrince.reach > 120*c.cost {
			c.isStiff, c.since, c.covered = true, 0, [2]float64{}
		}
		return
	}
	if c.covered[1] += worth; c.since%trial > 0 {
		return
	}
	// covered[0] is a fading memory of earlier gains, so that one busy spell does not end a good run.
	gain := c.covered[1] - c.cost*trial
	if gain+c.covered[0] < 0 && c.since > trial && worth < 1.5*c.covered[1]/trial {
		c.isStiff, c.since, c.limited, c.patience = false, 0, 0, max(2*c.patience, int(4*c.cost*trial))
	}
	c.covered = [2]float64{0.7 * max(0, c.covered[0]+gain), 0}
}
