package fdm

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// A dependence is the set of things that a formula holds.
type dependence uint8

const (
	onSpace dependence = 1 << iota
	onTime
	onState
	onSwitch // a comparison, or a function with a kink or a jump
)

// dependences holds the dependence of each formula asked about so far.
type dependences map[expr.Expr]dependence

func (known dependences) of(e expr.Expr) dependence {
	d, ok := known[e]
	if ok {
		return d
	}
	switch op := e.Op(); {
	case op == expr.Variable && e.Symbol().IsField():
		d = onState
	case op == expr.Variable && e.Symbol() == expr.T:
		d = onTime
	case op == expr.Variable:
		d = onSpace
	case isStep(op), op == expr.Abs, op == expr.Min, op == expr.Max, op == expr.If:
		d = onSwitch
	}
	for _, a := range e.Args() {
		d |= known.of(a)
	}
	known[e] = d
	return d
}

// only reports whether e depends on d and on nothing else, switches apart.
func (known dependences) only(e expr.Expr, d dependence) bool { return known.of(e)&^onSwitch == d }

// isStep reports whether op is constant between jumps.
func isStep(op expr.Op) bool {
	return op == expr.Less || op == expr.LessEqual || op == expr.Equal || op == expr.Sign || op == expr.Floor
}

// rewriter returns a function that rebuilds formulas from the top down. Where
// rule returns a formula it stands for the whole subexpression; where it returns
// the zero Expr, the arguments are rewritten in turn.
func rewriter(rule func(e expr.Expr, rewrite func(expr.Expr) expr.Expr) expr.Expr) func(expr.Expr) expr.Expr {
	done := map[expr.Expr]expr.Expr{{}: {}}
	var rewrite func(expr.Expr) expr.Expr
	rewrite = func(e expr.Expr) expr.Expr {
		result, ok := done[e]
		if ok {
			return result
		}
		if result = rule(e, rewrite); !result.Given() {
			args := e.Args()
			for i, a := range args {
				args[i] = rewrite(a)
			}
			result = e.WithArgs(args)
		}
		done[e] = result
		return result
	}
	return rewrite
}

// visit calls look on the distinct subexpressions of exprs from the top down,
// and goes into the arguments of those for which it returns true.
func visit(look func(expr.Expr) bool, exprs ...expr.Expr) {
	seen := map[expr.Expr]bool{{}: true}
	var walk func([]expr.Expr)
	walk = func(exprs []expr.Expr) {
		for _, e := range exprs {
			if !seen[e] {
				if seen[e] = true; look(e) {
					walk(e.Args())
				}
			}
		}
	}
	walk(exprs)
}

// speciesIn returns the species, and their derivatives, that exprs hold.
func speciesIn(exprs ...expr.Expr) []expr.Symbol {
	return slices.DeleteFunc(expr.Symbols(exprs...), func(s expr.Symbol) bool { return !s.IsField() })
}

// coordinate returns the symbol of space axis k.
func coordinate(k int) expr.Symbol { return [...]expr.Symbol{expr.X, expr.Y}[k] }

// derivative returns the symbol for the m-th derivative of a species along axis k.
func derivative(name string, k int, m uint8) expr.Symbol {
	if k == 0 {
		return expr.Symbol{Name: name, Kind: expr.Field, Order: [4]uint8{m}}
	}
	return expr.Symbol{Name: name, Kind: expr.Field, Order: [4]uint8{1: m}}
}

// pin returns e with the symbol s fixed at v.
func pin(e expr.Expr, s expr.Symbol, v float64) expr.Expr {
	return e.Substitute(map[expr.Symbol]expr.Expr{s: expr.Num(v)})
}

func abs(e expr.Expr) expr.Expr          { return expr.Apply(expr.Abs, e) }
func sqrt(e expr.Expr) expr.Expr         { return expr.Apply(expr.Sqrt, e) }
func positivePart(e expr.Expr) expr.Expr { return expr.Apply(expr.Max, e, expr.Num(0)) }

func finite(v float64) bool { return v-v == 0 }

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
