package expr

import "github.com/rdlab-go/rdlab/internal/numeric"

// Diff returns the partial derivative of e with respect to s, with every other
// symbol held fixed.
func (e Expr) Diff(s Symbol) Expr {
	return e.Vary(func(v Symbol) Expr { return Num(numeric.Indicator(v == s)) })
}

// Total returns the derivative of e along a coordinate, through the fields too:
// along X, u becomes u_x.
func (e Expr) Total(along Symbol) Expr {
	return e.Vary(func(v Symbol) Expr {
		if v.IsField() || v.Kind == Convolved || v.Kind == Global && along == T {
			return Var(v.Along(along))
		}
		return Num(numeric.Indicator(v == along))
	})
}

// Expand returns e with each Derivative worked out by the chain rule.
func (e Expr) Expand() Expr {
	return Fold(func(e Expr, args []Expr) Expr {
		if e.Op() == Derivative {
			return args[0].Total(e.Symbol())
		}
		return e.WithArgs(args)
	}, e)[0]
}

// Vary returns the first-order change in e, given that of each symbol.
func (e Expr) Vary(change func(Symbol) Expr) Expr {
	return Fold(func(e Expr, d []Expr) Expr {
		switch e.Op() {
		case Constant:
			return Num(0)
		case Variable:
			return change(e.Symbol())
		}
		args := e.Args()
		return operations[e.Op()].chain(e, args[0], args[len(args)-1], d)
	}, e.Expand())[0]
}

// Uniform returns e in a state that is uniform in space: expanded, with every
// space derivative of a field 0. Of a rate, that leaves the reaction.
func (e Expr) Uniform() Expr {
	e = e.Expand()
	flat := map[Symbol]Expr{}
	for _, s := range Fields(e) {
		if s.SpaceOrder() > 0 {
			flat[s] = Num(0)
		}
	}
	return e.Substitute(flat)
}
