package pde

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// A vector is a formula that is linear in the unit vectors, so names and functions can
// hold one like any other. With one coordinate a vector is just its component.

// unitVector tags the symbol of the unit vector along an axis.
type unitVector int

func (b *builder) unit(k int) expr.Expr {
	if len(b.space) == 1 {
		return one
	}
	return expr.Var(expr.Symbol{Name: "a vector", Tag: unitVector(k)})
}

func isUnit(s expr.Symbol) bool {
	_, ok := s.Tag.(unitVector)
	return ok
}

func isVector(e expr.Expr) bool { return slices.ContainsFunc(expr.Symbols(e), isUnit) }

// vectorFunctions gives the number of arguments of each.
var vectorFunctions = map[string]int{"grad": 1, "div": 1, "dot": 2, "lap": 1, "laplace": 1, "laplacian": 1}

// isFunctionName reports whether name is that of a built-in function.
func isFunctionName(name string) bool {
	_, function := expr.LookupFunction(name)
	return function || vectorFunctions[name] > 0 || slices.Contains(functionsOverDomain, name) || name == "noise" || name == "delta"
}

// vectorCall resolves a call of one of the vectorFunctions.
func (b *builder) vectorCall(t *syntax.Term, in scope) expr.Expr {
	args, sum := b.arguments(t, vectorFunctions[t.Text], in), zero
	if t.Text != "div" && t.Text != "dot" && isVector(args[0]) {
		t.Failf("%s takes a scalar, and %v is a vector; for its divergence write div(...)", t.Text, t.Args[0])
	}
	for k, c := range b.space {
		switch t.Text {
		case "grad":
			sum = sum.Add(b.unit(k).Mul(b.along(t, c, args[0])))
		case "div":
			sum = sum.Add(b.divergenceAlong(t, k, b.component(t.Args[0], args[0], k)))
		case "dot":
			sum = sum.Add(b.component(t.Args[0], args[0], k).Mul(b.component(t.Args[1], args[1], k)))
		default:
			sum = sum.Add(b.divergenceAlong(t, k, b.along(t, c, args[0])))
		}
	}
	return sum
}

// component returns that along axis k of a vector, which is written as t.
func (b *builder) component(t *syntax.Term, vector expr.Expr, k int) expr.Expr {
	if len(b.space) == 1 {
		return vector
	}
	type part struct {
		e      expr.Expr
		vector bool
	}
	fits := func(p part) bool { return p.vector || p.e.Is(0) }
	whole := expr.Fold(func(e expr.Expr, parts []part) part {
		if e == b.unit(k) {
			return part{one, true}
		} else if e.Op() == expr.Variable && isUnit(e.Symbol()) {
			return part{zero, true}
		} else if !slices.ContainsFunc(parts, func(p part) bool { return p.vector }) {
			return part{e, false}
		}
		args, first, last := e.Args(), parts[0], parts[len(parts)-1]
		for n, p := range parts {
			args[n] = p.e
		}
		switch op := e.Op(); {
		case op == expr.Neg, op == expr.Derivative, op == expr.Mul && first.vector != last.vector, op == expr.Div && !last.vector:
		case (op == expr.Add || op == expr.Sub) && fits(first) && fits(last):
		case op == expr.If && !first.vector && fits(parts[1]) && fits(last):
		default:
			t.Failf("vectors can be added to vectors and multiplied by scalars, and %v does more; %s", t, vectorRemedy)
		}
		return part{e.WithArgs(args), true}
	}, vector)[0]
	if !fits(whole) {
		t.Failf("%v is not a vector; build one from grad(...), or write a derivative along each axis, as in dx(a*u) + dy(b*u)", t)
	}
	return whole.e
}

const vectorRemedy = "write dot(grad(u), grad(v)) for a product, and sqrt(dot(grad(u), grad(u))) for a length"

// scalar resolves a whole side of a statement, which cannot be a vector.
func (b *builder) scalar(t *syntax.Term, in scope) expr.Expr {
	e := b.resolve(t, in)
	if b.used["grad"] && isVector(e) {
		t.Failf("this formula holds a vector where a scalar belongs; write div(...) for a divergence, u_n for the outward slope, or else %s", vectorRemedy)
	}
	return e
}
