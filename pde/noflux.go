package pde

import (
	"cmp"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// flux returns the component along axis k of what species i is the divergence of: the
// sum of the terms that its equation writes as dx(F), div(F), lap(F) or u_xx, each
// without its outer derivative. It is the physical flux with the opposite sign.
func (b *builder) flux(i, k int) expr.Expr {
	if b.verbatim == nil { // In the rates, dx(u) can no longer be told from the source u_x.
		w := newBuilder(b.statements, b.parent)
		w.Free, w.plain, w.asWritten = b.Free, b.plain, true
		w.Functionals = b.Functionals
		w.formulate()
		b.verbatim, b.Functionals = w.Species, w.Functionals
	}
	return expr.Fold(func(e expr.Expr, inner []expr.Expr) expr.Expr {
		switch op, args := e.Op(), e.Args(); {
		case op == expr.Derivative && e.Symbol() == expr.Axis(k):
			return args[0]
		case op == expr.Variable && int(e.Symbol().Order[k]) == e.Symbol().SpaceOrder() && e.Symbol().SpaceOrder() > 1:
			s := e.Symbol()
			s.Order[k]--
			return expr.Var(s)
		case !slices.ContainsFunc(inner, func(f expr.Expr) bool { return f != zero }):
		case op == expr.Neg, op == expr.Add, op == expr.Sub:
			return expr.Apply(op, inner...)
		case op == expr.Mul && order(args[0]) > 0 && order(args[0]) == order(args[1]): // a source, such as dx(u)*dx(v)
		case op == expr.Mul && order(args[1]) > order(args[0]), op == expr.Mul && inner[0].Is(0):
			return args[0].Mul(inner[1])
		case op == expr.Mul, op == expr.Div:
			return expr.Apply(op, inner[0], args[1])
		case op == expr.If:
			return expr.Apply(op, args[0], inner[1], inner[2])
		}
		return zero
	}, cmp.Or(b.verbatim[i].Rate, zero))[0].Expand()
}

// order returns the highest of the space derivatives in e.
func order(e expr.Expr) (highest int) {
	for _, s := range expr.Fields(e.Expand()) {
		highest = max(highest, s.SpaceOrder())
	}
	return highest
}

// noFluxLaws returns what `no flux` says of each species on a side of axis k.
func (b *builder) noFluxLaws(at syntax.Position, k, side int) (laws []law) {
	for i, s := range b.Species {
		if s.Auxiliary() {
			continue
		}
		slope, flux := s.Symbol().Along(expr.Axis(k)), b.flux(i, k)
		if v := b.Ends[k][side].Velocity; v.Given() && !s.Algebraic { // The flux is that across the moving end.
			flux = flux.Add(v.Mul(expr.Var(s.Symbol())))
		}
		l := law{Position: at, residual: b.pin(flux, site{b.Space[k], side})}
		fields := expr.Fields(flux)
		if slices.Contains(fields, slope) {
			l.unknown = slope
		}
		// A zero slope stops such a flux, even where the diffusivity is 0 or depends on the slope.
		if l.unknown == slope && flux.At(slope, 0).Is(0) {
			l.residual = expr.Var(slope)
		}
		if slices.Contains(fields, slope.Along(expr.Axis(k), expr.Axis(k))) { // of fourth order
			laws = append(laws, law{Position: at, residual: expr.Var(slope)})
			l.unknown = expr.Symbol{}
		}
		l.residual = b.inPairs(l, site{b.Space[k], side})
		laws = append(laws, l)
	}
	return laws
}
