package pde

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// AtStart returns e in the initial state, as a formula in space. Unless it is exact, it
// is good enough only for a first look: its integrals are taken at the present values of the
// Free parameters or in the middle of a Family, a convolution stands for its own integrand,
// an algebraic species for its guess, and a point mass is lost.
func (p *Problem) AtStart(e expr.Expr) (_ expr.Expr, exact bool) {
	s := starter{p, map[expr.Symbol]expr.Expr{}, true}
	e = s.evaluate(e)
	return e, s.exact
}

// A starter evaluates formulas in the initial state.
type starter struct {
	*Problem
	values map[expr.Symbol]expr.Expr // of undifferentiated symbols
	exact  bool
}

func (s *starter) evaluate(e expr.Expr) expr.Expr {
	e = e.Expand()
	with := map[expr.Symbol]expr.Expr{expr.T: expr.Num(s.Time.Min)}
	for _, v := range expr.State(e) {
		if !s.values[v.Base()].Given() {
			s.values[v.Base()] = expr.Num(math.NaN()) // what a value that depends on itself is left with
			s.values[v.Base()] = s.value(v.Base())
		}
		with[v] = s.values[v.Base()]
		for _, along := range v.Directions() {
			with[v] = with[v].Total(along)
		}
	}
	return e.Substitute(with)
}

func (s *starter) value(v expr.Symbol) expr.Expr {
	f := s.functionalOf(v)
	if f == nil {
		if i := s.Index(v.Name); i >= 0 && s.Species[i].Initial.Given() {
			u := s.Species[i]
			s.exact = s.exact && !u.Algebraic && expr.PointMasses(u.Initial) == nil
			return s.evaluate(u.Initial)
		}
		return expr.Num(math.NaN())
	}
	of := s.evaluate(f.Of)
	switch f.Kind {
	case PointValue:
		at := map[expr.Symbol]expr.Expr{}
		for k, a := range s.Space {
			at[a.Symbol()] = s.evaluate(f.At[k])
		}
		return of.Substitute(at)
	case Integral:
		return expr.Num(s.integrate(of))
	case Convolution:
		s.exact = false
	}
	return of
}

// integrate returns the integral over the domain of a formula in space.
func (s *starter) integrate(e expr.Expr) float64 {
	const points, mostPanels = 1 << 16, 1024 // in all, and on one axis
	space := symbolsOf(s.Space)
	for _, v := range expr.Symbols(e) {
		if slices.Contains(space, v) {
			continue
		}
		value, _ := s.withValues().Param(v.Name)
		if k := slices.Index(axisNames(s.Family), v.Name); k >= 0 {
			value = s.Family[k].Spread(3)[1]
		}
		e, s.exact = e.At(v, value), false
	}
	if s.Shaped() {
		return s.integrateInShape(e, s.Time.Min, func(points Points) []float64 { return s.sample(e, points) })
	}
	q := quadrature{
		shape: expr.Enclose(e, space...), panels: min(mostPanels, perAxis(points, len(space))/gaussOrder),
		tolerance: math.Pow(numeric.Epsilon, 1/float64(len(space))),
		line: func(xs []float64, b expr.Box) []float64 {
			return e.Eval(len(xs), func(v expr.Symbol) []float64 {
				if k := slices.Index(space, v); k > 0 {
					return []float64{b[k].Lo}
				}
				return xs
			})
		},
	}
	return q.integrate(boxOf(s.Space), len(space)-1)
}

// withStartingFunctionals returns e with its functionals as they are in the initial state.
func (p *Problem) withStartingFunctionals(e expr.Expr) expr.Expr {
	with := map[expr.Symbol]expr.Expr{}
	for _, v := range expr.State(e) {
		if !v.IsField() {
			with[v], _ = p.AtStart(expr.Var(v))
		}
	}
	return e.Substitute(with)
}

// settleStart writes out the functionals in the initial states, as in u(x,0) = f/integral(f).
func (b *builder) settleStart() {
	for i, s := range b.Species {
		if len(expr.State(s.Initial)) == 0 {
			continue
		}
		e, exact := b.AtStart(s.Initial)
		if !exact {
			b.places[i].initial.Failf("an initial state cannot hold a convolution, nor an integral of a point mass or of a parameter that varies; write out its value")
		}
		b.Species[i].Initial = e
	}
	for i, s := range b.Species {
		if s.Lumped && (expr.Dependences{}).Any(s.Initial, expr.OnSpace) {
			b.places[i].initial.Failf("%s depends on time alone, so its initial value cannot vary in space; for a field write %s = ...", s.Name, b.label(s.Name, b.start()))
		}
	}
}
