package pde

import "math"

// Diff returns the partial derivative of e with respect to s, with every other
// symbol held fixed. Dx and Dy are expanded first.
func (e Expr) Diff(s Symbol) Expr {
	return e.Expand().derive(func(v Symbol) Expr {
		if v == s {
			return Num(1)
		}
		return Num(0)
	})
}

// Total returns the derivative of e along X, Y or T, through the species too:
// along X, u becomes u_x.
func (e Expr) Total(along Symbol) Expr {
	return e.Expand().derive(func(v Symbol) Expr {
		switch {
		case v == along:
			return Num(1)
		case !v.Species:
			return Num(0)
		}
		return Var(v.Along(along))
	})
}

// Along returns the species symbol s differentiated once more along X, Y or T.
func (s Symbol) Along(coordinate Symbol) Symbol {
	switch coordinate {
	case X:
		s.Dx++
	case Y:
		s.Dy++
	case T:
		s.Dt++
	}
	return s
}

// Expand returns e with Dx and Dy worked out by the chain rule.
func (e Expr) Expand() Expr {
	return Fold(func(e Expr, args []Expr) Expr {
		switch e.Op() {
		case Dx:
			return args[0].Total(X)
		case Dy:
			return args[0].Total(Y)
		}
		return e.WithArgs(args)
	}, e)[0]
}

// derive applies the chain rule, given the derivative of each symbol.
func (e Expr) derive(leaf func(Symbol) Expr) Expr {
	return Fold(func(e Expr, d []Expr) Expr {
		var a, b Expr
		if args := e.Args(); len(args) > 0 {
			a, b = args[0], args[len(args)-1]
		}
		switch e.Op() {
		case Variable:
			return leaf(e.Symbol())
		case Neg:
			return d[0].Neg()
		case Exp:
			return e.Mul(d[0])
		case Log:
			return d[0].Div(a)
		case Sqrt:
			return d[0].Div(Num(2).Mul(e))
		case Sin:
			return Apply(Cos, a).Mul(d[0])
		case Cos:
			return Apply(Sin, a).Mul(d[0]).Neg()
		case Tanh:
			return one.Sub(e.Mul(e)).Mul(d[0])
		case Atan:
			return d[0].Div(one.Add(a.Mul(a)))
		case Erf:
			return Num(2 / math.SqrtPi).Mul(Apply(Exp, a.Mul(a).Neg())).Mul(d[0])
		case Abs:
			return Apply(Sign, a).Mul(d[0])
		case Add, Sub:
			return Apply(e.Op(), d[0], d[1])
		case Mul:
			return d[0].Mul(b).Add(a.Mul(d[1]))
		case Div:
			return d[0].Sub(e.Mul(d[1])).Div(b)
		case Pow:
			return b.Mul(a.Pow(b.Sub(one))).Mul(d[0]).Add(e.Mul(Apply(Log, a)).Mul(d[1]))
		case Min:
			return Apply(If, Apply(Less, b, a), d[1], d[0])
		case Max:
			return Apply(If, Apply(Less, a, b), d[1], d[0])
		case If:
			return Apply(If, a, d[1], d[2])
		}
		return zero // constants, steps and comparisons
	}, e)[0]
}
