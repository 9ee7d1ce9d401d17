package fdm

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// equations are laws made ready for one grid. Whatever depends on space alone
// is a stored field, and each dx(F) or dy(F) is the difference of a flux.
type equations struct {
	*grid
	species []unknown
	fluxes  []flux
	fields  map[expr.Symbol][]float64
	// earliest stands for the initial time, at which data such as 1/sqrt(t) have only a limit.
	earliest float64
	// forcing holds the costly formulas in space and time alone. An implicit step
	// evaluates the rates many times at one time, and these only once.
	forcing []expr.Expr
	gauges  []expr.Expr // see [laws.gauges]
}

type unknown struct {
	name     string
	rate     expr.Expr
	boundary [expr.MaxAxes][2]pde.Condition
	// singular marks sides where the rate divides by zero, as u_x/x does on an
	// axis of symmetry. There the slope condition fixes the value.
	singular [2][2]bool
	advected [2]bool // without diffusion
}

// A flux is computed midway between nodes. In a rate, its derivative is written
// as that of a species.
type flux struct {
	name  string
	axis  int
	value expr.Expr
	edge  [2]expr.Expr // its value on each side, where the conditions bear on it
}

// Orders of differentiation that stand for special stencils.
const (
	laplacian = 3 // along both axes: u_xx + u_yy in one pass
	highest   = 9 // the difference of order p+1, for upwinding
)

// discretise prepares l for g. With averaged set, coefficients that jump are
// averaged over the cells next to the jump.
func (m *model) discretise(l *laws, g *grid, averaged bool) *equations {
	q := &equations{grid: g, fields: map[expr.Symbol][]float64{}}
	q.earliest = m.JustAfterStart()
	for i, s := range l.species {
		u := unknown{name: s.Name, boundary: s.Boundary}
		for k, a := range g.axes {
			u.advected[k] = l.upwinded(i, k)
			for side, c := range s.Boundary[k] {
				u.singular[k][side] = c.Kind == pde.Slope && m.known.of(c.Value)&onState == 0 && m.dividesByZero(s.Rate, k, a.at(float64(side*a.cells)))
			}
		}
		q.species = append(q.species, u)
	}
	conserve := rewriter(q.conserve)
	for i, s := range l.species {
		rate, diffuses := conserve(s.Rate), false
		for k := range g.axes {
			diffuses = diffuses || l.diffuses(i, k)
			if q.species[i].advected[k] {
				rate = rate.Add(q.upwind(s.Name, k, l.speed(i, k)))
			}
		}
		q.species[i].rate = m.hoistForcing(q, m.hoist(q, rate, -1, averaged && diffuses))
	}
	for i, f := range q.fluxes {
		q.fluxes[i].value = m.hoistForcing(q, m.hoist(q, f.value, f.axis, averaged))
	}
	for _, e := range l.gauges(g, m.Time.Length()) {
		q.gauges = append(q.gauges, m.hoist(q, e, -1, false))
	}
	return q
}

// dividesByZero reports whether e has a denominator that vanishes where axis k is at v.
func (m *model) dividesByZero(e expr.Expr, k int, v float64) (found bool) {
	visit(func(e expr.Expr) bool {
		if m.known.of(e)&onSpace == 0 || e.Op() == expr.If {
			return false
		}
		switch args := e.Args(); e.Op() {
		case expr.Div:
			found = found || pin(args[1], coordinate(k), v).Is(0)
		case expr.Pow:
			power, _ := args[1].Number()
			found = found || power < 0 && pin(args[0], coordinate(k), v).Is(0)
		}
		return true
	}, e)
	return found
}

// conserve is the rule that turns derivatives of formulas into fluxes.
func (q *equations) conserve(e expr.Expr, _ func(expr.Expr) expr.Expr) expr.Expr {
	args := e.Args()
	switch e.Op() {
	case expr.Add:
		if args[0].Op() == expr.Variable {
			name := args[0].Symbol().Name
			if args[0].Symbol() == derivative(name, 0, 2) && args[1] == expr.Var(derivative(name, 1, 2)) {
				return expr.Var(expr.Symbol{Name: name, Kind: expr.Field, Order: [4]uint8{laplacian, laplacian}})
			}
		}
	case expr.Derivative:
		k, value := e.Symbol().Axis(), args[0].Expand()
		if len(speciesIn(value)) == 0 || !onFaces(value, k) {
			return e.Expand()
		}
		return q.addFlux(k, value, [2]expr.Expr{q.onSide(value, k, 0), q.onSide(value, k, 1)})
	}
	return expr.Expr{}
}

// onFaces reports whether e needs only values, and slopes along axis k.
func onFaces(e expr.Expr, k int) bool {
	return !slices.ContainsFunc(speciesIn(e), func(s expr.Symbol) bool {
		return s != derivative(s.Name, k, 0) && s != derivative(s.Name, k, 1)
	})
}

func (q *equations) addFlux(k int, value expr.Expr, edge [2]expr.Expr) expr.Expr {
	name := fmt.Sprint("flux ", len(q.fluxes))
	q.fluxes = append(q.fluxes, flux{name, k, value, edge})
	return expr.Var(derivative(name, k, 1))
}

// onSide returns a flux on a side of axis k with its slopes taken from the
// conditions. It is the zero Expr if it has slopes and they give none of them.
func (q *equations) onSide(value expr.Expr, k, side int) expr.Expr {
	a := q.axes[k]
	with := map[expr.Symbol]expr.Expr{coordinate(k): expr.Num(a.at(float64(side * a.cells)))}
	for _, u := range q.species {
		if c := u.boundary[k][side]; c.Kind == pde.Slope {
			with[derivative(u.name, k, 1)] = c.Value
		}
	}
	slopes := slices.DeleteFunc(speciesIn(value), func(s expr.Symbol) bool { return s.Order[0]+s.Order[1] == 0 })
	if a.Periodic || len(slopes) > 0 && !slices.ContainsFunc(slopes, func(s expr.Symbol) bool { return with[s].Given() }) {
		return expr.Expr{}
	}
	return value.Substitute(with)
}

// upwinding holds, for each order p, the weight of the difference of order p+2.
var upwinding = [...]float64{-1.0 / 12, 1.0 / 60, -1.0 / 280}

// upwind returns the term by which the upwind-biased difference of order p+1
// exceeds the central one. It damps the shortest waves, which nothing else would.
func (q *equations) upwind(name string, k int, speed expr.Expr) expr.Expr {
	if !onFaces(speed, k) {
		return expr.Num(0)
	}
	weight := upwinding[q.order/2-1] * math.Pow(q.axes[k].h, float64(q.order+1))
	return q.addFlux(k, expr.Num(weight).Mul(speed).Mul(expr.Var(derivative(name, k, highest))), [2]expr.Expr{expr.Num(0), expr.Num(0)})
}

// hoist replaces the parts of e that depend on space alone by fields of q, at
// the nodes or on the faces of an axis.
func (m *model) hoist(q *equations, e expr.Expr, face int, averaged bool) expr.Expr {
	var hoisted []expr.Expr
	symbol := func(i int) expr.Symbol { return expr.Symbol{Name: fmt.Sprint("field ", i)} }
	first, one := len(q.fields), expr.Num(1)
	e = rewriter(func(e expr.Expr, rewrite func(expr.Expr) expr.Expr) expr.Expr {
		switch args := e.Args(); {
		case m.known.only(e, onSpace):
			hoisted = append(hoisted, e)
			return expr.Var(symbol(first + len(hoisted) - 1))
		case e.Op() == expr.Div && (m.known.only(args[1], onSpace) || m.known.of(args[1]) == 0):
			return rewrite(args[0]).Mul(rewrite(one.Div(args[1])))
		case e.Op() == expr.If && averaged && m.known.only(args[0], onSpace):
			// A cell on the border takes each branch in proportion.
			share, a, b := rewrite(expr.Apply(expr.If, args[0], one, expr.Num(0))), rewrite(args[1]), rewrite(args[2])
			both := share.Mul(a).Add(one.Sub(share).Mul(b))
			return expr.Apply(expr.If, share, expr.Apply(expr.If, one.Sub(share), both, a), b)
		}
		return expr.Expr{}
	})(e)
	for i, part := range hoisted {
		s := symbol(first + i)
		q.fields[s] = q.sample(part, face)
		if !averaged || m.known.of(part)&onSwitch == 0 {
			continue
		}
		how := mean{width: 2, face: face, least: jumping}
		if conducts(e.Diff(s), face) && slices.Min(q.fields[s]) > 0 {
			// Conductances in series: their reciprocals add.
			q.fields[s] = q.average(q.sample(one.Div(part), face), one.Div(part), how)
			for j, v := range q.fields[s] {
				q.fields[s][j] = 1 / v
			}
		} else {
			q.fields[s] = q.average(q.fields[s], part, how)
		}
	}
	return e
}

func forcingName(i int) string { return fmt.Sprint("forcing ", i) }

// hoistForcing moves the parts of e that belong in q.forcing there.
func (m *model) hoistForcing(q *equations, e expr.Expr) expr.Expr {
	return rewriter(func(e expr.Expr, _ func(expr.Expr) expr.Expr) expr.Expr {
		if !m.known.only(e, onSpace|onTime) {
			return expr.Expr{}
		}
		costly := false
		visit(func(e expr.Expr) bool {
			mixed := m.known.only(e, onSpace|onTime)
			costly = costly || mixed && !slices.Contains([]expr.Op{expr.Neg, expr.Add, expr.Sub, expr.Mul}, e.Op())
			return mixed
		}, e)
		if !costly {
			return e
		}
		q.forcing = append(q.forcing, e)
		return expr.Var(expr.Symbol{Name: forcingName(len(q.forcing) - 1)})
	})(e)
}

// conducts reports whether e holds a derivative that drives diffusion: a slope
// on a face, or a second derivative or the change of a flux at a node.
func conducts(e expr.Expr, face int) bool {
	return slices.ContainsFunc(speciesIn(e), func(s expr.Symbol) bool {
		return s.Order[0]+s.Order[1] > 1 || s.Order[0]+s.Order[1] == 1 && (face >= 0 || isFlux(s))
	})
}

func isFlux(s expr.Symbol) bool { return strings.HasPrefix(s.Name, "flux ") }

// tangent returns q with a second set of species, small changes to the first,
// whose rates are the Jacobian of q times those changes.
func (q *equations) tangent() *equations {
	const prime = " changed"
	vary := func(e expr.Expr) expr.Expr {
		if !e.Given() {
			return e
		}
		sum := expr.Num(0)
		for _, s := range speciesIn(e) {
			change := s
			change.Name += prime
			sum = sum.Add(e.Diff(s).Mul(expr.Var(change)))
		}
		return sum
	}
	t := new(*q)
	t.species, t.fluxes, t.gauges = slices.Clone(q.species), slices.Clone(q.fluxes), nil
	for i, u := range q.species {
		u.name, u.rate = u.name+prime, vary(u.rate)
		for k := range u.boundary {
			for side := range u.boundary[k] {
				u.boundary[k][side].Value = vary(u.boundary[k][side].Value)
			}
		}
		t.species = append(t.species, u)
		t.species[i].rate = expr.Num(0)
	}
	for _, f := range q.fluxes {
		t.fluxes = append(t.fluxes, flux{f.name + prime, f.axis, vary(f.value), [2]expr.Expr{vary(f.edge[0]), vary(f.edge[1])}})
	}
	return t
}
