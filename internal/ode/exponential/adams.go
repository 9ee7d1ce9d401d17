package exponential

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/lanes"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/vector"
)

// maxOrder is that of the predictor. Higher ones are stable only for steps too short to gain.
const maxOrder = 8

// adams is an exponential Adams method with variable step and order, in PECE form.
// The predictor of order k takes N in
//
//	v(t+h) = exp(hL) v(t) + h ∫₀¹ exp((1-s)hL) N(t+sh) ds
//
// to be the polynomial through its last k values. The corrector adds the value at
// the prediction, and has order k+1. Their difference estimates the predictor's
// error, and controls the step. A step costs two evaluations at any order. A single
// one would do, but with less than half the stable step.
type adams struct {
	Control
	history      []sample // of N, the latest first
	spare        []float64
	extrapolated []float64 // the predictor's polynomial at the end of the step

	wanted  float64 // the step that the error allows
	order   int
	settled bool // the order has stopped rising from 1
	age     int  // steps since the order was reviewed
}

type sample struct {
	t     float64
	value []float64
}

// The errors that a trial step records: that of its predictor, and at a review those of the next orders.
const (
	sameOrder = iota
	lowerOrder
	higherOrder
)

func (m *adams) carry(image func([]float64) []float64) {
	for k := range m.history {
		m.history[k].value = image(m.history[k].value)
	}
	m.spare, m.extrapolated = nil, nil
}

func (m *adams) rate(s *state) []float64 {
	if m.history == nil {
		m.history = []sample{{s.t, make([]float64, len(s.v))}}
		s.evaluate(m.history[0].value, s.t, s.v)
	}
	return m.history[0].value
}

func (m *adams) step(s *state, longest, stop float64) (float64, error) {
	if len(m.history) <= 1 {
		m.wanted = m.firstStep(s, min(longest, stop-s.t))
	}
	if m.spare == nil {
		m.spare = make([]float64, len(s.v))
	}
	if m.extrapolated == nil {
		m.extrapolated = make([]float64, len(s.v))
	}
	crowded := m.crowded()
	past := m.history
	if crowded {
		past = slices.Delete(slices.Clone(past), 1, 2)
	}
	for failures := 0; ; failures++ {
		h, end := s.plan(min(m.wanted, longest), stop)
		if end == s.t || !(m.wanted > max(resolution(s.t), shortestStep)) {
			return 0, ErrStepVanished
		}
		m.order = min(m.order, len(past))
		errors := m.try(s, past, h, end, m.reviewIsDue(h, failures))
		if errors[sameOrder] <= 1 {
			m.record(s, end, crowded)
			m.accept(h, errors, failures)
			return end, nil
		}
		m.reject(h, errors, failures)
	}
}

// record evaluates N at the corrected state, and adds it to the history, in place of a crowded sample.
func (m *adams) record(s *state, end float64, crowded bool) {
	latest := sample{end, m.spare}
	s.evaluate(latest.value, end, s.next)
	if crowded {
		m.history[0], m.spare = latest, m.history[0].value
		return
	}
	m.history, m.spare = slices.Insert(m.history, 0, latest), nil
	// The next order needs one more sample, and one may be passed over as crowded.
	if last := len(m.history) - 1; last >= min(m.order+2, maxOrder+1) {
		m.history, m.spare = m.history[:last], m.history[last].value
	}
}

// try leaves a corrected step in s.next, and returns its errors relative to the
// tolerance. Those that it did not estimate are infinite.
func (m *adams) try(s *state, past []sample, h, end float64, review bool) [3]float64 {
	nodes := make([]float64, len(past))
	for i, p := range past {
		nodes[i] = (p.t - s.t) / h
	}
	m.predict(s, past, nodes[:m.order], h)
	s.evaluate(m.spare, end, s.next)

	extrapolation := [3][]float64{}
	if review && m.order > 1 {
		extrapolation[lowerOrder] = numeric.Lagrange(nil, nodes[:m.order-1], 1, 0)
	}
	if review && m.order < min(maxOrder, len(past)) {
		extrapolation[higherOrder] = numeric.Lagrange(nil, nodes[:m.order+1], 1, 0)
	}
	s.each(func(w *workspace, g *group) {
		var terms [maxOrder]vector.Term
		for i := range g.chunks {
			c := &g.chunks[i]
			weights, rate := g.tables[tableCorrector], g.of(m.spare, c)
			c.squares[sameOrder] = correct(g.of(s.next, c), weights, rate, g.of(m.extrapolated, c))
			// The corrector's weights differ little between orders, so these serve for all.
			for record, plain := range extrapolation {
				if plain == nil {
					continue
				}
				for j, weight := range plain {
					terms[j] = vector.Term{Weight: weight, Values: g.of(past[j].value, c)}
				}
				other := w.row(0, g)
				vector.Sum(other, 0, terms[:len(plain)]...)
				c.squares[record] = correct(other, weights, rate, other)
			}
		}
	})
	errors := [3]float64{math.Inf(1), math.Inf(1), math.Inf(1)}
	for record := range errors {
		if record == sameOrder || extrapolation[record] != nil {
			errors[record] = m.norm(s.squares(record)) / m.Tol
		}
	}
	return errors
}

// norm returns the largest norm of a part relative to its scale, given the squares. NaN counts as infinite.
func (m *adams) norm(squares []float64) (largest float64) {
	for part, sum := range squares {
		if sum != 0 { // so that a part at rest needs no scale
			largest = max(largest, math.Sqrt(sum)/m.Scales[part])
		}
	}
	if math.IsNaN(largest) {
		return math.Inf(1)
	}
	return largest
}

// The tables of the Adams method: the corrector's weights, then φ₀, φ₁ and so on.
const (
	tableCorrector = iota
	tablePhi
)

// predict sets s.next and m.extrapolated from samples at the nodes, which are in
// steps from the present. It also tabulates the corrector's weights.
func (m *adams) predict(s *state, past []sample, nodes []float64, h float64) {
	k := len(nodes)
	polynomials := make([][]float64, k+1)
	for i := range k {
		polynomials[i] = integrateBasis(nodes, i, h)
	}
	polynomials[k] = integrateBasis(append(slices.Clip(nodes), 1), k, h)
	plain := numeric.Lagrange(nil, nodes, 1, 0)
	stale := s.retabulate(h, k+2)

	s.each(func(w *workspace, g *group) {
		g.table(tablePhi + k + 1)
		functions := g.tables[tablePhi:][:k+2]
		if stale {
			phi(functions, h, g.linear, w.row(0, g))
		}
		var terms [maxOrder + 1]product
		var sum [maxOrder + 1]vector.Term
		for i, polynomial := range polynomials {
			weights := g.tables[tableCorrector]
			if i < k {
				weights = w.row(i, g)
				terms[i].weights, terms[i].plain = weights, lanes.Repeat(plain[i])
			}
			for j, c := range polynomial {
				sum[j] = vector.Term{Weight: c, Values: functions[j+1]}
			}
			vector.Sum(weights, 0, sum[:len(polynomial)]...)
		}
		terms[k].weights = functions[0]
		for i := range g.chunks {
			c := &g.chunks[i]
			for j := range k {
				terms[j].values = g.of(past[j].value, c)
			}
			terms[k].values = g.of(s.v, c)
			combineTwice(g.of(s.next, c), g.of(m.extrapolated, c), terms[:k+1])
		}
	})
}

// integrateBasis returns the c for which h ∫₀¹ exp((1-s)z) p(s) ds = Σ c[j] φⱼ₊₁(z),
// where p is the polynomial that is 1 at node i and 0 at the others.
func integrateBasis(nodes []float64, i int, h float64) []float64 {
	c := make([]float64, len(nodes))
	c[0] = h
	for j, node := range nodes {
		if j == i {
			continue
		}
		for power := len(c) - 1; power > 0; power-- {
			c[power] = (c[power-1] - node*c[power]) / (nodes[i] - node)
		}
		c[0] *= -node / (nodes[i] - node)
	}
	for power := range c {
		c[power] *= factorials[power]
	}
	return c
}
