package fdm

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// What the data and the equations say about the grid that they need.

// survey looks for narrow features in the data: in time, and if asked in space.
func (m *model) survey(space bool) {
	var domain box
	for k, a := range m.Space {
		domain[k] = interval{lo: a.Min, hi: a.Max}
	}
	for n, ph := range m.phases {
		domain[timeAxis] = interval{lo: ph.from, hi: ph.to}
		exprs := formulas(ph.species)
		for i := 0; n == 0 && i < len(m.Species); i++ {
			exprs = append(exprs, m.Species[i].Initial)
		}
		for _, e := range givenParts(m.known, exprs...) {
			d := m.known.of(e)
			if d&onTime == 0 && (!space || m.surveys[e] != nil) {
				continue
			}
			s := newSurvey(e, domain)
			ph.marks = append(ph.marks, s.marks...)
			if earlier := m.surveys[e]; earlier != nil {
				s.points, s.lo, s.hi = append(earlier.points, s.points...), min(s.lo, earlier.lo), max(s.hi, earlier.hi)
			}
			if d&onSpace != 0 {
				m.surveys[e] = s
			}
		}
		slices.Sort(ph.marks)
		ph.marks = slices.Compact(ph.marks)
	}
}

// seenBy reports whether g shows every feature of the data.
func (m *model) seenBy(g *grid) bool {
	for _, s := range m.surveys {
		if !s.seenBy(g) {
			return false
		}
	}
	return true
}

// probe returns a grid for looking at the data.
func (m *model) probe() *grid {
	n := []int{256, 48}[len(m.Space)-1]
	return newGrid(m.Space, [2]int{n, n}, 2, 0)
}

// jumps reports whether e has a coefficient that jumps somewhere in space.
func (m *model) jumps(e expr.Expr) (found bool) {
	visit(func(e expr.Expr) bool {
		if m.known.of(e) == onSpace|onSwitch {
			found = found || len(m.probe().roughCells(newEnclosure(e), jumping)) > 0
			return false
		}
		return m.known.of(e)&onSwitch != 0
	}, e)
	return found
}

// initially returns the range of e at the start. It is NaN if e cannot be told
// from the initial state.
func (m *model) initially(e expr.Expr) (lo, hi float64) {
	start := map[expr.Symbol]expr.Expr{expr.T: expr.Num(m.Time.Min)}
	held := speciesIn(e)
	for _, s := range m.Species {
		start[s.Symbol()] = s.Initial
		for k := range m.Space {
			if slope := derivative(s.Name, k, 1); slices.Contains(held, slope) {
				start[slope] = s.Initial.Total(coordinate(k))
			}
		}
	}
	e = e.Substitute(start)
	if v, constant := e.Number(); constant {
		return v, v
	}
	if len(speciesIn(e)) > 0 {
		return math.NaN(), math.NaN()
	}
	g := m.probe()
	r := g.extremes(g.sample(e, -1))
	return r.lo, r.hi
}

// seams returns the periodic axes at whose ends the value or the slope of e jumps.
func (m *model) seams(e expr.Expr) (found [2]bool) {
	for k, a := range m.Space {
		if !a.Periodic {
			continue
		}
		lo, hi := m.initially(e)
		for _, f := range []expr.Expr{e, e.Total(a.Symbol()).Mul(expr.Num(a.Length() / 1e3))} {
			least, most := m.initially(pin(f, a.Symbol(), a.Min).Sub(pin(f, a.Symbol(), a.Max)))
			found[k] = found[k] || max(most, -least) > 1e-9*(hi-lo)
		}
	}
	return found
}

// sharp reports whether a diffusivity jumps, or starts near zero somewhere and
// depends on the state. The solution then has corners, which gain nothing from
// wide stencils and lose their sign to them.
func (m *model) sharp() bool {
	return m.any(func(l *laws, i, k int) bool {
		d := l.coupling[i][i].diffusion[k]
		if m.known.of(d)&onState == 0 {
			return m.jumps(d)
		}
		lo, hi := m.initially(d)
		return lo <= 1e-3*hi || m.jumps(d)
	})
}

// chooseOrder returns the highest order that is safe, and turns on upwinding if
// advection dominates. The one-sided stencils of order 6 amplify the waves
// that two species carry between them.
func (m *model) chooseOrder() int {
	if m.sharp() {
		return 2
	}
	order := 6
	m.any(func(l *laws, i, k int) bool {
		a := m.Space[k]
		if l.diffuses(i, k) && !l.speed(i, k).Is(0) {
			_, speed := m.initially(l.speed(i, k))
			_, diffusivity := m.initially(l.coupling[i][i].diffusion[k])
			l.swept = l.swept || speed*a.Length() > 1000*diffusivity
		}
		if !a.Periodic && l.upwinded(i, k) && l.speed(i, k) != abs(l.coupling[i][i].advection[k]) {
			order = 4
		}
		return false
	})
	return order
}

// smooth reports whether the equations and the data are free of switches in
// space and in the state, so that errors should fall steadily with the grid.
func (m *model) smooth() bool {
	return !m.any(func(l *laws, i, _ int) bool {
		return slices.ContainsFunc(formulas(l.species[i:i+1]), func(e expr.Expr) bool { return m.known.of(e)&onSwitch != 0 }) ||
			m.known.of(l.species[i].Initial)&onSwitch != 0
	})
}

// shocked reports whether r has a front as narrow as its cells, in a species that
// carries itself. The stencil then decides where that front goes, and successive
// grids can agree on the wrong place.
func (m *model) shocked(r *result) bool {
	return m.any(func(l *laws, i, k int) bool {
		return l.upwinded(i, k) && slices.Contains(speciesIn(l.coupling[i][i].advection[k]), l.species[i].Symbol()) && m.steep(r, i, k)
	})
}

// carriesJump reports whether r has a front as narrow as its cells in any species
// that is carried with too little diffusion to widen it.
func (m *model) carriesJump(r *result) bool {
	return m.any(func(l *laws, i, k int) bool { return l.upwinded(i, k) && m.steep(r, i, k) })
}

// steep reports whether species i changes by a tenth of its largest magnitude
// between two nodes along axis k, after the first tenth of the time.
func (m *model) steep(r *result, i, k int) bool {
	nodes := [2]int{r.axes[0].nodes, r.across(0).nodes}
	nodes[k]--
	for n := len(r.frames) - 1; n >= 0 && r.stamps[n] > m.Time.Min+m.Time.Length()/10; n -= 1 + len(r.frames)/32 {
		field := r.field(r.frames[n], i)
		for j := range nodes[0] * nodes[1] {
			if at := r.offset([2]int{j % nodes[0], j / nodes[0]}); math.Abs(field[at+r.axes[k].stride]-field[at]) > r.peak[i]/10 {
				return true
			}
		}
	}
	return false
}
