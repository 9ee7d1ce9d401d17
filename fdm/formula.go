package fdm

import (
	"slices"

	"github.com/rdlab-go/rdlab/pde"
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
type dependences map[pde.Expr]dependence

func (known dependences) of(e pde.Expr) dependence {
	d, ok := known[e]
	if ok {
		return d
	}
	switch op := e.Op(); {
	case op == pde.Variable && e.Symbol().Species:
		d = onState
	case op == pde.Variable && e.Symbol() == pde.T:
		d = onTime
	case op == pde.Variable:
		d = onSpace
	case isStep(op), op == pde.Abs, op == pde.Min, op == pde.Max, op == pde.If:
		d = onSwitch
	}
	for _, a := range e.Args() {
		d |= known.of(a)
	}
	known[e] = d
	return d
}

// only reports whether e depends on d and on nothing else, switches apart.
func (known dependences) only(e pde.Expr, d dependence) bool { return known.of(e)&^onSwitch == d }

// isStep reports whether op is constant between jumps.
func isStep(op pde.Op) bool {
	return op == pde.Less || op == pde.LessEqual || op == pde.Equal || op == pde.Sign || op == pde.Floor
}

// rewriter returns a function that rebuilds formulas from the top down. Where
// rule returns a formula it stands for the whole subexpression; where it returns
// the zero Expr, the arguments are rewritten in turn.
func rewriter(rule func(e pde.Expr, rewrite func(pde.Expr) pde.Expr) pde.Expr) func(pde.Expr) pde.Expr {
	done := map[pde.Expr]pde.Expr{{}: {}}
	var rewrite func(pde.Expr) pde.Expr
	rewrite = func(e pde.Expr) pde.Expr {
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
func visit(look func(pde.Expr) bool, exprs ...pde.Expr) {
	seen := map[pde.Expr]bool{{}: true}
	var walk func([]pde.Expr)
	walk = func(exprs []pde.Expr) {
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
func speciesIn(exprs ...pde.Expr) []pde.Symbol {
	return slices.DeleteFunc(pde.Symbols(exprs...), func(s pde.Symbol) bool { return !s.Species })
}

// coordinate returns the symbol of space axis k.
func coordinate(k int) pde.Symbol { return [...]pde.Symbol{pde.X, pde.Y}[k] }

// derivative returns the symbol for the m-th derivative of a species along axis k.
func derivative(name string, k int, m uint8) pde.Symbol {
	if k == 0 {
		return pde.Symbol{Name: name, Species: true, Dx: m}
	}
	return pde.Symbol{Name: name, Species: true, Dy: m}
}

// pin returns e with the symbol s fixed at v.
func pin(e pde.Expr, s pde.Symbol, v float64) pde.Expr {
	return e.Substitute(map[pde.Symbol]pde.Expr{s: pde.Num(v)})
}

func abs(e pde.Expr) pde.Expr          { return pde.Apply(pde.Abs, e) }
func sqrt(e pde.Expr) pde.Expr         { return pde.Apply(pde.Sqrt, e) }
func positivePart(e pde.Expr) pde.Expr { return pde.Apply(pde.Max, e, pde.Num(0)) }

func finite(v float64) bool { return v-v == 0 }

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
