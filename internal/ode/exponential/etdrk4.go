package exponential

import (
	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/vector"
)

// etdrk4 is the exponential Runge-Kutta method of order 4 of Cox and Matthews
// (J. Comput. Phys. 176, 2002). With E = exp(hL/2) and Q = (h/2) φ₁(hL/2), its stages are
//
//	a = Ev + Q N(v),   b = Ev + Q N(a),   c = E²v + (E - 1)Q N(v) + 2Q N(b),
//
// and the step is E²v + f₁ N(v) + f₂ (N(a) + N(b)) + f₃ N(c).
type etdrk4 struct {
	dt      float64
	rates   [4][]float64
	current bool // the first rate is at the present state
}

// The tables of ETDRK4.
const (
	tableE = iota
	tableQ
	tableEE
	tableEQ // (E - 1)Q
	table2Q
	tableF1
	tableF2
	tableF3
	etdrk4Tables
)

// A coefficient weights the rate of a stage by a table.
type coefficient struct{ table, stage int }

// tableau gives each stage's time as a fraction of the step, and what follows it:
// the next stage, or the result.
var tableau = [4]struct {
	time  float64
	decay int // the table that multiplies v
	rates []coefficient
}{
	{0, tableE, []coefficient{{tableQ, 0}}},
	{0.5, tableE, []coefficient{{tableQ, 1}}},
	{0.5, tableEE, []coefficient{{tableEQ, 0}, {table2Q, 2}}},
	{1, tableEE, []coefficient{{tableF1, 0}, {tableF2, 1}, {tableF2, 2}, {tableF3, 3}}},
}

func (m *etdrk4) carry(func([]float64) []float64) { *m = etdrk4{dt: m.dt} }

func (m *etdrk4) rate(s *state) []float64 {
	if m.rates[0] == nil {
		for k := range m.rates {
			m.rates[k] = make([]float64, len(s.v))
		}
	}
	if !m.current {
		s.evaluate(m.rates[0], s.t, s.v)
		m.current = true
	}
	return m.rates[0]
}

func (m *etdrk4) step(s *state, longest, stop float64) (float64, error) {
	h, end := s.plan(min(m.dt, longest), stop)
	if end == s.t {
		return 0, ErrStepVanished
	}
	if s.retabulate(h, etdrk4Tables) {
		s.each(func(w *workspace, g *group) { tabulateETDRK4(w, g, h) })
	}
	m.rate(s)
	for k, row := range tableau {
		if k > 0 {
			s.evaluate(m.rates[k], min(s.t+row.time*h, end), s.next)
		}
		s.each(func(_ *workspace, g *group) {
			var terms [1 + len(tableau)]product
			for i := range g.chunks {
				c := &g.chunks[i]
				terms[0].weights, terms[0].values = g.tables[row.decay], g.of(s.v, c)
				for j, r := range row.rates {
					terms[j+1].weights, terms[j+1].values = g.tables[r.table], g.of(m.rates[r.stage], c)
				}
				next := g.of(s.next, c)
				combine(next, terms[:1+len(row.rates)])
				if k == len(tableau)-1 {
					c.squares[0] = floats.Dot(next, next)
				}
			}
		})
	}
	if !numeric.AllFinite(s.squares(0)) {
		return 0, ErrNotFinite
	}
	m.current = false
	return end, nil
}

func tabulateETDRK4(w *workspace, g *group, h float64) {
	z, phi1, phi2, phi3 := w.row(0, g), w.row(1, g), w.row(2, g), w.row(3, g)
	times := func(weight float64, values []float64) vector.Term { return vector.Term{Weight: weight, Values: values} }

	phi([][]float64{g.table(tableE), phi1}, h/2, g.linear, z)
	vector.Sum(g.table(tableQ), 0, times(h/2, phi1))
	vector.Sum(g.table(table2Q), 0, times(h, phi1))
	vector.Mul3(g.table(tableEQ), z, phi1, g.table(tableQ))

	phi([][]float64{g.table(tableEE), phi1, phi2, phi3}, h, g.linear, z)
	vector.Sum(g.table(tableF1), 0, times(h, phi1), times(-3*h, phi2), times(4*h, phi3))
	vector.Sum(g.table(tableF2), 0, times(2*h, phi2), times(-4*h, phi3))
	vector.Sum(g.table(tableF3), 0, times(-h, phi2), times(4*h, phi3))
}
