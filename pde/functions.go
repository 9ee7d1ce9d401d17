package pde

import "math"

// A function of the problem text is written out in terms of the Ops, in a form
// that keeps its relative accuracy and has finite derivatives.
type function struct {
	arity int // -2 for two or more
	of    func(args ...Expr) Expr
}

var (
	zero, half, one, two = Num(0), Num(0.5), Num(1), Num(2)

	functions = map[string]function{
		"exp": native(Exp), "log": native(Log), "ln": native(Log), "sqrt": native(Sqrt),
		"sin": native(Sin), "cos": native(Cos), "tanh": native(Tanh), "atan": native(Atan), "arctan": native(Atan),
		"erf": native(Erf), "abs": native(Abs), "sign": native(Sign), "sgn": native(Sign), "floor": native(Floor),
		"pow": native(Pow), "if": native(If), "min": folded(Min), "max": folded(Max),

		"tan":  unary(func(a Expr) Expr { return Apply(Sin, a).Div(Apply(Cos, a)) }),
		"cot":  unary(func(a Expr) Expr { return Apply(Cos, a).Div(Apply(Sin, a)) }),
		"sec":  unary(func(a Expr) Expr { return one.Div(Apply(Cos, a)) }),
		"csc":  unary(func(a Expr) Expr { return one.Div(Apply(Sin, a)) }),
		"asin": unary(asin), "arcsin": unary(asin), "acos": unary(acos), "arccos": unary(acos),
		"atan2": {2, func(a ...Expr) Expr { return atan2(a[0], a[1]) }},

		"sinh": unary(func(a Expr) Expr { return Apply(Tanh, a).Mul(cosh(a)) }),
		"cosh": unary(cosh), "sech": unary(sech),
		"coth":  unary(func(a Expr) Expr { return one.Div(Apply(Tanh, a)) }),
		"csch":  unary(func(a Expr) Expr { return sech(a).Div(Apply(Tanh, a)) }),
		"asinh": unary(asinh),
		"acosh": unary(func(a Expr) Expr { return log1p(a.Sub(one).Add(Apply(Sqrt, a.Sub(one).Mul(a.Add(one))))) }),
		"atanh": unary(func(a Expr) Expr { return half.Mul(log1p(a).Sub(log1p(a.Neg()))) }),

		"log10": unary(func(a Expr) Expr { return Apply(Log, a).Div(Num(math.Ln10)) }),
		"log2":  unary(func(a Expr) Expr { return Apply(Log, a).Div(Num(math.Ln2)) }),
		"log1p": unary(log1p),
		"expm1": unary(func(a Expr) Expr { return Apply(Tanh, half.Mul(a)).Mul(Apply(Exp, a).Add(one)) }),
		"erfc":  unary(erfc),
		"cbrt":  unary(func(a Expr) Expr { return Apply(Sign, a).Mul(Apply(Abs, a).Pow(Num(1.0 / 3))) }),
		"hypot": {2, func(a ...Expr) Expr { return Apply(Sqrt, a[0].Mul(a[0]).Add(a[1].Mul(a[1]))) }},

		"ceil":      unary(func(a Expr) Expr { return Apply(Floor, a.Neg()).Neg() }),
		"round":     unary(func(a Expr) Expr { return Apply(Sign, a).Mul(Apply(Floor, Apply(Abs, a).Add(half))) }),
		"mod":       {2, func(a ...Expr) Expr { return a[0].Sub(a[1].Mul(Apply(Floor, a[0].Div(a[1])))) }},
		"heaviside": unary(func(a Expr) Expr { return half.Mul(one.Add(Apply(Sign, a))) }),
	}
)

func native(op Op) function {
	return function{op.Arity(), func(args ...Expr) Expr { return Apply(op, args...) }}
}

func unary(f func(Expr) Expr) function {
	return function{1, func(args ...Expr) Expr { return f(args[0]) }}
}

func folded(op Op) function {
	return function{-2, func(args ...Expr) Expr { return reduce(op, args) }}
}

// reduce joins one or more formulas by op, in a balanced tree.
func reduce(op Op, exprs []Expr) Expr {
	if len(exprs) == 1 {
		return exprs[0]
	}
	return Apply(op, reduce(op, exprs[:len(exprs)/2]), reduce(op, exprs[len(exprs)/2:]))
}

// bySign is negative where a < 0 and otherwise elsewhere. Unlike Abs and Sign,
// it keeps the derivatives of a smooth function right at a = 0.
func bySign(a, negative, otherwise Expr) Expr {
	return Apply(If, Apply(Less, a, zero), negative, otherwise)
}

func cosh(a Expr) Expr { return half.Mul(Apply(Exp, a).Add(Apply(Exp, a.Neg()))) }

// sech uses exp(-|a|), which cannot overflow.
func sech(a Expr) Expr {
	e := Apply(Exp, bySign(a, a, a.Neg()))
	return two.Mul(e).Div(one.Add(e.Mul(e)))
}

// log1p takes the rounding error of 1 + a back out of log(1 + a).
func log1p(a Expr) Expr {
	w := one.Add(a)
	return Apply(Log, w).Sub(w.Sub(one).Sub(a).Div(w))
}

func asinh(a Expr) Expr {
	m, square := bySign(a, a.Neg(), a), a.Mul(a)
	r := log1p(m.Add(square.Div(one.Add(Apply(Sqrt, one.Add(square))))))
	return bySign(a, r.Neg(), r)
}

func asin(a Expr) Expr {
	return two.Mul(Apply(Atan, a.Div(one.Add(Apply(Sqrt, one.Sub(a).Mul(one.Add(a)))))))
}

func acos(a Expr) Expr { return two.Mul(Apply(Atan, Apply(Sqrt, one.Sub(a).Div(one.Add(a))))) }

// atan2 divides by the larger of |x| and |y|, and is 0 at the origin.
func atan2(y, x Expr) Expr {
	pi := bySign(y, Num(-math.Pi), Num(math.Pi))
	flat := Apply(Atan, y.Div(Apply(If, Apply(Equal, x, zero), one, x)))
	steep := half.Mul(pi).Sub(Apply(Atan, x.Div(Apply(If, Apply(Equal, y, zero), one, y))))
	return Apply(If, Apply(Less, Apply(Abs, x), Apply(Abs, y)), steep, flat.Add(bySign(x, pi, zero)))
}

// erfc uses Laplace's continued fraction in the tail, where 1 - erf cancels.
// The cap keeps an infinite argument from making the derivatives NaN.
func erfc(a Expr) Expr {
	const start, depth = 2.5, 32
	z := Apply(Min, Apply(Max, a, Num(start)), Num(30))
	fraction := z
	for k := depth; k > 0; k-- {
		fraction = z.Add(Num(float64(k) / 2).Div(fraction))
	}
	tail := Apply(Exp, z.Mul(z).Neg()).Div(Num(math.SqrtPi).Mul(fraction))
	return Apply(If, Apply(Less, a, Num(start)), one.Sub(Apply(Erf, a)), tail)
}

// operate applies a binary operator of the problem text.
func operate(operator string, a, b Expr) Expr {
	switch operator {
	case ">":
		return Apply(Less, b, a)
	case ">=":
		return Apply(LessEqual, b, a)
	case "!=":
		return one.Sub(Apply(Equal, a, b))
	case "and":
		return truthOf(a).Mul(truthOf(b))
	case "or":
		return Apply(Max, truthOf(a), truthOf(b))
	}
	op := Add
	for op.String() != operator {
		op++
	}
	return Apply(op, a, b)
}

// truthOf is 1 where e is not 0, and 0 elsewhere.
func truthOf(e Expr) Expr {
	if op := e.Op(); op == Less || op == LessEqual || op == Equal {
		return e
	}
	return Apply(If, e, one, zero)
}
