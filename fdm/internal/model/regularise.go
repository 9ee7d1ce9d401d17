package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// A regulariser rewrites the points at which a formula has a limit but no value,
// or a value but no slope, so that a stepper can pass through them.
type regulariser struct {
	model *Model
	laws  *Laws
}

func (r regulariser) rule(e expr.Expr, rewrite func(expr.Expr) expr.Expr) expr.Expr {
	known, args := r.model.known, e.Args()
	switch op := e.Op(); {
	case op == expr.Sqrt && known.Any(args[0], expr.OnState):
		return r.root(rewrite(args[0]), expr.Num(0.5))
	case op == expr.Pow && known.Any(args[0], expr.OnState) && known.Only(args[1], 0) && !isWhole(r.model.Bind(args[1])):
		return r.root(rewrite(args[0]), args[1])
	case op == expr.Div && r.mayBeRemovable(args[0], args[1]):
		along := slices.MaxFunc(expr.Symbols(args[1]), func(a, b expr.Symbol) int { return cmp.Compare(a.Kind, b.Kind) })
		return lHopital(rewrite(args[0]), rewrite(args[1]), along, 2)
	case op == expr.Mul:
		for k, logarithm := range args {
			if logarithm.Op() == expr.Log && known.Any(logarithm, expr.OnState) {
				return r.timesLog(rewrite(args[1-k]), rewrite(logarithm.Args()[0]))
			}
		}
	}
	return expr.Expr{}
}

func isWhole(e expr.Expr) bool {
	v, _ := e.Number()
	return v == math.Floor(v)
}

// straightened is the share of its typical size under which a root is a straight line.
const straightened = 1e-14

// root returns a fractional power of a radicand that rounding may take below zero.
// A power under 1 has an infinite slope at zero, so it is straightened within rounding of that.
func (r regulariser) root(radicand, power expr.Expr) expr.Expr {
	m, positive := r.model, PositivePart(radicand)
	r.laws.Radicands = append(r.laws.Radicands, radicand.Expand())
	if v, _ := m.Bind(power).Number(); v <= 0 || v >= 1 {
		return positive.Pow(power)
	}
	_, size := m.Initially(radicand.Expand())
	if !(size > 0) {
		typical := map[expr.Symbol]expr.Expr{}
		for _, v := range expr.Fields(radicand.Expand()) {
			// What the data say nothing of is taken to be very small, which is safe but slow.
			typical[v] = expr.Num(cmp.Or(m.typicalSize(m.Problem.Index(v.Name)), straightened))
		}
		_, size = m.Initially(radicand.Expand().Substitute(typical).Abs())
	}
	return positive.Div(positive.Add(expr.Num(straightened * size)).Pow(expr.Num(1).Sub(power)))
}

// mayBeRemovable reports whether a/b can be met as 0/0: in the initial state, or at
// some place or time. A formula in space alone takes its limits when it is sampled.
func (r regulariser) mayBeRemovable(a, b expr.Expr) bool {
	m := r.model
	differentiated := func(v expr.Symbol) bool { return v.SpaceOrder() > 0 }
	switch {
	case m.known.Only(a, 0), m.known.Only(b, 0), slices.ContainsFunc(expr.Fields(a.Expand(), b.Expand()), differentiated):
		return false
	case m.known.Any(b, expr.OnState):
		return r.vanishAtFirst(a.Abs().Add(b.Abs()))
	case !m.known.Any(a, m.known.Of(b)&expr.OnVariables), m.known.Only(a.Div(b), expr.OnSpace):
		return false
	}
	bounds := expr.Enclose(m.Bind(b), m.variables()...).Over(m.domain(m.Problem.Time.Min, m.Problem.Time.Max))
	return bounds.Lo <= 0 && bounds.Hi >= 0
}

// vanishAtFirst reports whether a formula that is never negative is zero somewhere
// in the initial state, or at a boundary value.
func (r regulariser) vanishAtFirst(e expr.Expr) bool {
	m := r.model
	states := []expr.Expr{e}
	for k := range m.Problem.Space {
		for side := range 2 {
			states = append(states, e.Substitute(m.boundaryValues(k, side)))
		}
	}
	return slices.ContainsFunc(slices.Compact(states), func(e expr.Expr) bool {
		least, _ := m.Initially(e)
		return least == 0
	})
}

// lHopital returns a/b, or where both vanish the ratio of their derivatives, to some depth.
func lHopital(a, b expr.Expr, along expr.Symbol, depth int) expr.Expr {
	if depth == 0 {
		return a.Div(b)
	}
	return expr.Apply(expr.If, a.Abs().Add(b.Abs()), a.Div(b), lHopital(a.Diff(along), b.Diff(along), along, depth-1))
}

// timesLog returns a log(b), which is 0 past the ends of the logarithm's range if
// a starts at zero, as in u log(u).
func (r regulariser) timesLog(a, b expr.Expr) expr.Expr {
	product := a.Mul(expr.Apply(expr.Log, b))
	// Values this small or large have lost their digits.
	const least, most = 1e-300, 1e300
	inside := expr.Apply(expr.Less, expr.Num(least), b).Mul(expr.Apply(expr.Less, b, expr.Num(most)))
	if !r.vanishAtFirst(expr.Apply(expr.Less, expr.Num(math.Sqrt(least)), a.Abs()).Add(inside)) {
		return product
	}
	r.laws.singular = true
	return expr.Apply(expr.If, inside, product, expr.Num(0))
}
