package fdm

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// Wide stencils overshoot by about a tenth at a jump in the initial state, until
// diffusion has spread it over a few cells. That is harmless, unless it carries
// the state across a pole of the reaction, such as that of u/(u + 0.001).

// fragile reports whether such an overshoot would change a denominator, or the
// argument of a logarithm, by a large factor.
func (m *model) fragile() (found bool) {
	l := m.phases[0].laws
	visit(func(e expr.Expr) bool {
		var tender expr.Expr
		switch args := e.Args(); e.Op() {
		case expr.Div, expr.Log:
			tender = args[len(args)-1]
		case expr.Pow:
			if power, _ := args[1].Number(); power < 0 {
				tender = args[0]
			}
		}
		for i, s := range l.species {
			if !tender.Given() || m.known.of(tender)&onState == 0 || !l.diffuses(i, 0) {
				continue
			}
			size := 0.0
			for _, value := range []expr.Expr{s.Initial, s.Boundary[0][0].Value, s.Boundary[0][1].Value, s.Boundary[1][0].Value, s.Boundary[1][1].Value} {
				if value.Given() {
					lo, hi := m.initially(value)
					size = max(size, hi, -lo)
				}
			}
			for _, overshoot := range []float64{-0.12 * size, 0.12 * size} {
				moved := tender.Substitute(map[expr.Symbol]expr.Expr{s.Symbol(): expr.Var(s.Symbol()).Add(expr.Num(overshoot))})
				least, _ := m.initially(moved.Div(tender).Expand())
				found = found || least < 0.3
			}
		}
		return m.known.of(e)&onState != 0
	}, formulas(l.species)...)
	return found
}

// startGently computes the first instants at order 2, which does not overshoot,
// on a finer grid. It moves c on to when any jump is two cells wide.
func (c *march) startGently(r *result) error {
	m, first := *c.model, *c.phase
	duration := 0.0
	for i := range m.Species {
		for k, a := range c.axes {
			if _, d := m.initially(first.coupling[i][i].diffusion[k]); d > 0 {
				duration = max(duration, 2*a.h*a.h/d)
			}
		}
	}
	first.to = first.from + min(duration, (first.to-first.from)/50)
	if first.to-first.from < 1e3*c.shortest() {
		return nil
	}
	m.phases = []*phase{&first}
	p, finer := c.plan, 1
	if c.averaged {
		finer = []int{8, 2}[len(c.axes)-1]
	}
	p.cells, p.order, p.gentle, p.detail = [2]int{finer * p.cells[0], finer * p.cells[1]}, 2, false, math.Sqrt(p.detail)
	p.tol, p.memory = min(10*p.tol, 1e-3), p.memory/8
	fine, err := m.begin(p)
	if err != nil {
		return err
	}
	early, err := fine.run(c.ctx)
	if err != nil {
		return err
	}
	for n, frame := range early.frames {
		for i := range m.Species {
			for j := range c.across(0).nodes {
				row, from := c.row(c.field(c.u, i), j), early.row(early.field(frame, i), finer*j)
				for k := range row {
					row[k] = from[finer*k]
				}
			}
		}
		c.t = early.stamps[n]
		c.record.keep()
	}
	copy(c.peak, early.peak)
	c.steps, c.drift, r.seconds = early.steps, early.drift, early.seconds
	return nil
}
