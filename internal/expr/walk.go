package expr

import "slices"

// Fold computes a value for each of exprs from the leaves up. It calls visit
// once for each distinct subexpression, with the values of its arguments.
func Fold[V any](visit func(e Expr, args []V) V, exprs ...Expr) []V {
	seen := mapFor[V](exprs)
	var walk func(e Expr) V
	walk = func(e Expr) V {
		v, ok := seen[e]
		if !ok {
			n := e.node.Value()
			args := make([]V, n.op.Arity())
			for i := range args {
				args[i] = walk(n.args[i])
			}
			v = visit(e, args)
			seen[e] = v
		}
		return v
	}
	values := make([]V, len(exprs))
	for i, e := range exprs {
		values[i] = walk(e)
	}
	return values
}

// mapFor returns a map with room for the subexpressions of exprs, within a
// limit: a tree may be far larger than its distinct parts.
func mapFor[V any](exprs []Expr) map[Expr]V {
	const mostReserved = 400
	nodes := 0
	for _, e := range exprs {
		nodes += int(e.node.Value().nodes)
	}
	return make(map[Expr]V, min(nodes, mostReserved))
}

// Visit calls look on the distinct subexpressions of exprs from the top down,
// and goes into the arguments of those for which it returns true. It skips the zero Expr.
func Visit(look func(Expr) bool, exprs ...Expr) {
	seen := map[Expr]bool{{}: true}
	var walk func([]Expr)
	walk = func(exprs []Expr) {
		for _, e := range exprs {
			if seen[e] {
				continue
			}
			seen[e] = true
			if look(e) {
				walk(e.Args())
			}
		}
	}
	walk(exprs)
}

// Rewriter returns a function that rebuilds formulas from the top down. Where
// rule returns a formula it stands for the whole subexpression; where it returns
// the zero Expr, the arguments are rewritten in turn. The zero Expr stays as it is.
func Rewriter(rule func(e Expr, rewrite func(Expr) Expr) Expr) func(Expr) Expr {
	done := map[Expr]Expr{{}: {}}
	var rewrite func(Expr) Expr
	rewrite = func(e Expr) Expr {
		result, ok := done[e]
		if ok {
			return result
		}
		result = rule(e, rewrite)
		if !result.Given() {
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

// Substitute returns e with the given symbols replaced, all at once.
func (e Expr) Substitute(with map[Symbol]Expr) Expr {
	return Fold(func(e Expr, args []Expr) Expr {
		if e.Op() == Variable {
			if f, ok := with[e.Symbol()]; ok {
				return f
			}
		}
		return e.WithArgs(args)
	}, e)[0]
}

// At returns e with the symbol s fixed at v.
func (e Expr) At(s Symbol, v float64) Expr { return e.Substitute(map[Symbol]Expr{s: Num(v)}) }

// Symbols returns the distinct symbols of exprs, in order of appearance.
func Symbols(exprs ...Expr) (symbols []Symbol) {
	Fold(func(e Expr, _ []struct{}) struct{} {
		if e.Op() == Variable {
			symbols = append(symbols, e.Symbol())
		}
		return struct{}{}
	}, exprs...)
	return symbols
}

// Fields returns the fields, and their derivatives, that exprs hold.
func Fields(exprs ...Expr) []Symbol {
	return slices.DeleteFunc(Symbols(exprs...), func(s Symbol) bool { return !s.IsField() })
}

// State returns the symbols of exprs that change with the state: fields, and what follows from them.
func State(exprs ...Expr) []Symbol {
	return slices.DeleteFunc(Symbols(exprs...), func(s Symbol) bool { return s.Kind == Parameter || s.Kind == Coordinate })
}

// Size counts the distinct subexpressions of exprs.
func Size(exprs ...Expr) (n int) {
	Fold(func(Expr, []struct{}) struct{} { n++; return struct{}{} }, exprs...)
	return n
}

// HasStep reports whether e holds an inequality, a sign or a floor, and so may jump.
func (e Expr) HasStep() bool {
	return Fold(func(e Expr, args []bool) bool {
		return e.Op().IsStep() && e.Op() != Equal || slices.Contains(args, true)
	}, e)[0]
}
