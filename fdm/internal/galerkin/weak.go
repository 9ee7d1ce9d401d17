package galerkin

import (
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// An integrand is the part of one species' weak form over the area or the boundary: the
// formulas that multiply a test function and its two slopes.
type integrand [operators]expr.Expr

// A conservation law is a rate written as the divergence of a flux, plus a source.
type conservation struct {
	flux   [2]expr.Expr
	source expr.Expr
}

var zero = expr.Num(0)

func secondOrder(s expr.Symbol) bool { return s.SpaceOrder() > 1 }

// conservationOf writes c ∂G as ∂(cG) - G ∂c, in each term of a rate that has a derivative of a
// formula or a second derivative.
func conservationOf(m *model.Model, s pde.Species) (conservation, error) {
	b, fault := conservation{[2]expr.Expr{zero, zero}, zero}, ""
	transports := func(e expr.Expr) (found bool) {
		expr.Visit(func(e expr.Expr) bool {
			found = found || e.Op() == expr.Derivative || e.Op() == expr.Variable && secondOrder(e.Symbol())
			return !found
		}, e)
		return found
	}
	addFlux := func(factor, flux expr.Expr, along expr.Symbol) {
		if m.Jumps(factor) || factor.HasStep() && len(expr.Fields(factor)) > 0 {
			fault = "a factor that jumps outside a derivative; write the term as in div(D*grad(u))"
		}
		b.flux[along.Axis()], b.source = b.flux[along.Axis()].Add(factor.Mul(flux)), b.source.Sub(factor.Total(along).Mul(flux))
	}
	var add func(factor, e expr.Expr)
	add = func(factor, e expr.Expr) {
		switch op, args := e.Op(), e.Args(); {
		case !transports(e):
			b.source = b.source.Add(factor.Mul(e))
		case op == expr.Derivative:
			addFlux(factor, args[0].Expand(), e.Symbol())
		case op == expr.Variable: // A mixed derivative is shared between the axes.
			along := e.Symbol().Directions()
			for k := range along {
				addFlux(factor.Mul(expr.Num(0.5)), expr.Var(e.Symbol().Base().Along(along[1-k])), along[k])
			}
		case op == expr.Add:
			add(factor, args[0])
			add(factor, args[1])
		case op == expr.Sub:
			add(factor, args[0])
			add(factor.Neg(), args[1])
		case op == expr.Neg:
			add(factor.Neg(), args[0])
		case (op == expr.Mul || op == expr.Div) && !transports(args[1]):
			add(expr.Apply(op, factor, args[1]), args[0])
		case op == expr.Mul && !transports(args[0]):
			add(factor.Mul(args[0]), args[1])
		default:
			b.source = b.source.Add(factor.Mul(e.Expand()))
		}
	}
	add(expr.Num(1), m.Bind(s.Rate))
	if slices.ContainsFunc(expr.Fields(b.source, b.flux[0], b.flux[1]), secondOrder) {
		fault = "a second derivative inside a function, or times a slope; write the term as in div(D*grad(u))"
	}
	if fault != "" {
		return b, pde.InputErrorf("with %s, the equation of %s cannot have %s", pde.Shape, s.Name, fault)
	}
	return b, nil
}

// stiffness multiplies the diffusivity over the width of a cell, to give the penalty on
// a departure from a boundary value.
const stiffness = 50

// A weakForm holds the integrands of each species.
type weakForm struct{ area, boundary []integrand }

// newWeakForm returns the weak form of some laws.
//
// A slope condition enters the flux through the boundary. A value is imposed by the
// unsymmetric form of Nitsche's method, which is stable for any penalty and any cut.
func newWeakForm(m *model.Model, species []pde.Species) (w weakForm, err error) {
	along := func(v [2]expr.Expr) expr.Expr {
		return expr.Var(normal[0]).Mul(v[0]).Add(expr.Var(normal[1]).Mul(v[1]))
	}
	slopes := func(s pde.Species) [2]expr.Symbol {
		return [2]expr.Symbol{s.Symbol().Along(expr.X), s.Symbol().Along(expr.Y)}
	}
	// where returns a formula that is one thing where a species has a kind of condition, and another elsewhere.
	where := func(s pde.Species, kind pde.ConditionKind, there, elsewhere expr.Expr) expr.Expr {
		return m.Problem.OnBoundary(expr.Apply(expr.If, s.Rim.Has(kind), there, elsewhere))
	}
	given := map[expr.Symbol]expr.Expr{}
	for _, s := range species {
		g := slopes(s)
		for k := range g {
			excess := m.Bind(s.Rim.Value).Sub(along([2]expr.Expr{expr.Var(g[0]), expr.Var(g[1])}))
			given[g[k]] = expr.Var(g[k]).Add(where(s, pde.Slope, expr.Var(normal[k]).Mul(excess), zero))
		}
	}
	for _, s := range species {
		b, err := conservationOf(m, s)
		if err != nil {
			return w, err
		}
		w.area = append(w.area, integrand{b.source, b.flux[0].Neg(), b.flux[1].Neg()})
		// Under `no flux` there still crosses the boundary what the text writes as a source, as in u_xy.
		stopped := along([2]expr.Expr{m.Bind(s.Rim.Flux[0]), m.Bind(s.Rim.Flux[1])})
		through := along(b.flux).Sub(where(s, pde.NoFlux, stopped, zero)).Substitute(given)
		var conormal, drift [2]expr.Expr
		for k, slope := range slopes(s) {
			conormal[k], drift[k] = along(b.flux).Diff(slope), b.source.Diff(slope).Add(b.flux[k].Diff(s.Symbol()))
		}
		penalty := expr.Num(stiffness).Mul(along(conormal).Abs()).Div(expr.Var(depth)).Add(model.PositivePart(along(drift)))
		shortfall := func(factor expr.Expr) expr.Expr {
			return where(s, pde.Dirichlet, factor.Mul(m.Bind(s.Rim.Value).Sub(expr.Var(s.Symbol()))), zero)
		}
		w.boundary = append(w.boundary, integrand{through.Add(shortfall(penalty)), shortfall(conormal[0]), shortfall(conormal[1])})
	}
	return w, nil
}

// splitLinear returns the part of each formula that is linear in the state with factors that
// never change, and the rest. A formula that is not linear is all in the rest.
func splitLinear(integrands []integrand) (linear, rest []integrand) {
	known := expr.Dependences{}
	linear, rest = slices.Clone(integrands), slices.Clone(integrands)
	for i, formulas := range integrands {
		for op, e := range formulas {
			none, affine := map[expr.Symbol]expr.Expr{}, true
			for _, v := range expr.Fields(e) {
				none[v], affine = zero, affine && !known.Any(e.Diff(v), expr.OnState|expr.OnTime)
			}
			expr.Visit(func(e expr.Expr) bool { // A step has no slope to show it.
				affine = affine && !(e.Op().IsStep() && known.Any(e, expr.OnState) || e.Op() == expr.If && known.Any(e.Args()[0], expr.OnState))
				return affine
			}, e)
			if affine {
				rest[i][op] = e.Substitute(none)
			} else {
				linear[i][op] = zero
			}
		}
	}
	return linear, rest
}
