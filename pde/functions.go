package pde

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// A function of the problem text is written out in terms of the Ops, in a form
// that keeps its relative accuracy and has finite derivatives.
type function struct {
	arity int // -2 for two or more
	of    func(args ...expr.Expr) expr.Expr
}

var (
	zero, half, one, two = expr.Num(0), expr.Num(0.5), expr.Num(1), expr.Num(2)

	functions = map[string]function{
		"exp": native(expr.Exp), "log": native(expr.Log), "ln": native(expr.Log), "sqrt": native(expr.Sqrt),
		"sin": native(expr.Sin), "cos": native(expr.Cos), "tanh": native(expr.Tanh), "atan": native(expr.Atan), "arctan": native(expr.Atan),
		"erf": native(expr.Erf), "abs": native(expr.Abs), "sign": native(expr.Sign), "sgn": native(expr.Sign), "floor": native(expr.Floor),
		"pow": native(expr.Pow), "if": native(expr.If), "min": folded(expr.Min), "max": folded(expr.Max),

		"tan":  unary(func(a expr.Expr) expr.Expr { return expr.Apply(expr.Sin, a).Div(expr.Apply(expr.Cos, a)) }),
		"cot":  unary(func(a expr.Expr) expr.Expr { return expr.Apply(expr.Cos, a).Div(expr.Apply(expr.Sin, a)) }),
		"sec":  unary(func(a expr.Expr) expr.Expr { return one.Div(expr.Apply(expr.Cos, a)) }),
		"csc":  unary(func(a expr.Expr) expr.Expr { return one.Div(expr.Apply(expr.Sin, a)) }),
		"asin": unary(asin), "arcsin": unary(asin), "acos": unary(acos), "arccos": unary(acos),
		"atan2": {2, func(a ...expr.Expr) expr.Expr { return atan2(a[0], a[1]) }},

		"sinh": unary(func(a expr.Expr) expr.Expr { return expr.Apply(expr.Tanh, a).Mul(cosh(a)) }),
		"cosh": unary(cosh), "sech": unary(sech),
		"coth":  unary(func(a expr.Expr) expr.Expr { return one.Div(expr.Apply(expr.Tanh, a)) }),
		"csch":  unary(func(a expr.Expr) expr.Expr { return sech(a).Div(expr.Apply(expr.Tanh, a)) }),
		"asinh": unary(asinh),
		"acosh": unary(func(a expr.Expr) expr.Expr {
			return log1p(a.Sub(one).Add(expr.Apply(expr.Sqrt, a.Sub(one).Mul(a.Add(one)))))
		}),
		"atanh": unary(func(a expr.Expr) expr.Expr { return half.Mul(log1p(a).Sub(log1p(a.Neg()))) }),

		"log10": unary(func(a expr.Expr) expr.Expr { return expr.Apply(expr.Log, a).Div(expr.Num(math.Ln10)) }),
		"log2":  unary(func(a expr.Expr) expr.Expr { return expr.Apply(expr.Log, a).Div(expr.Num(math.Ln2)) }),
		"log1p": unary(log1p),
		"expm1": unary(func(a expr.Expr) expr.Expr {
			return expr.Apply(expr.Tanh, half.Mul(a)).Mul(expr.Apply(expr.Exp, a).Add(one))
		}),
		"erfc": unary(erfc),
		"cbrt": unary(func(a expr.Expr) expr.Expr {
			return expr.Apply(expr.Sign, a).Mul(expr.Apply(expr.Abs, a).Pow(expr.Num(1.0 / 3)))
		}),
		"hypot": {2, func(a ...expr.Expr) expr.Expr { return expr.Apply(expr.Sqrt, a[0].Mul(a[0]).Add(a[1].Mul(a[1]))) }},

		"ceil": unary(func(a expr.Expr) expr.Expr { return expr.Apply(expr.Floor, a.Neg()).Neg() }),
		"round": unary(func(a expr.Expr) expr.Expr {
			return expr.Apply(expr.Sign, a).Mul(expr.Apply(expr.Floor, expr.Apply(expr.Abs, a).Add(half)))
		}),
		"mod":       {2, func(a ...expr.Expr) expr.Expr { return a[0].Sub(a[1].Mul(expr.Apply(expr.Floor, a[0].Div(a[1])))) }},
		"heaviside": unary(func(a expr.Expr) expr.Expr { return half.Mul(one.Add(expr.Apply(expr.Sign, a))) }),
	}
)

func native(op expr.Op) function {
	return function{op.Arity(), func(args ...expr.Expr) expr.Expr { return expr.Apply(op, args...) }}
}

func unary(f func(expr.Expr) expr.Expr) function {
	return function{1, func(args ...expr.Expr) expr.Expr { return f(args[0]) }}
}

func folded(op expr.Op) function {
	return function{-2, func(args ...expr.Expr) expr.Expr { return reduce(op, args) }}
}

// reduce joins one or more formulas by op, in a balanced tree.
func reduce(op expr.Op, exprs []expr.Expr) expr.Expr {
	if len(exprs) == 1 {
		return exprs[0]
	}
	return expr.Apply(op, reduce(op, exprs[:len(exprs)/2]), reduce(op, exprs[len(exprs)/2:]))
}

// bySign is negative where a < 0 and otherwise elsewhere. Unlike Abs and Sign,
// it keeps the derivatives of a smooth function right at a = 0.
func bySign(a, negative, otherwise expr.Expr) expr.Expr {
	return expr.Apply(expr.If, expr.Apply(expr.Less, a, zero), negative, otherwise)
}

func cosh(a expr.Expr) expr.Expr {
	return half.Mul(expr.Apply(expr.Exp, a).Add(expr.Apply(expr.Exp, a.Neg())))
}

// sech uses exp(-|a|), which cannot overflow.
func sech(a expr.Expr) expr.Expr {
	e := expr.Apply(expr.Exp, bySign(a, a, a.Neg()))
	return two.Mul(e).Div(one.Add(e.Mul(e)))
}

// log1p takes the rounding error of 1 + a back out of log(1 + a).
func log1p(a expr.Expr) expr.Expr {
	w := one.Add(a)
	return expr.Apply(expr.Log, w).Sub(w.Sub(one).Sub(a).Div(w))
}

func asinh(a expr.Expr) expr.Expr {
	m, square := bySign(a, a.Neg(), a), a.Mul(a)
	r := log1p(m.Add(square.Div(one.Add(expr.Apply(expr.Sqrt, one.Add(square))))))
	return bySign(a, r.Neg(), r)
}

func asin(a expr.Expr) expr.Expr {
	return two.Mul(expr.Apply(expr.Atan, a.Div(one.Add(expr.Apply(expr.Sqrt, one.Sub(a).Mul(one.Add(a)))))))
}

func acos(a expr.Expr) expr.Expr {
	return two.Mul(expr.Apply(expr.Atan, expr.Apply(expr.Sqrt, one.Sub(a).Div(one.Add(a)))))
}

// atan2 divides by the larger of |x| and |y|, and is 0 at the origin.
func atan2(y, x expr.Expr) expr.Expr {
	pi := bySign(y, expr.Num(-math.Pi), expr.Num(math.Pi))
	flat := expr.Apply(expr.Atan, y.Div(expr.Apply(expr.If, expr.Apply(expr.Equal, x, zero), one, x)))
	steep := half.Mul(pi).Sub(expr.Apply(expr.Atan, x.Div(expr.Apply(expr.If, expr.Apply(expr.Equal, y, zero), one, y))))
	return expr.Apply(expr.If, expr.Apply(expr.Less, expr.Apply(expr.Abs, x), expr.Apply(expr.Abs, y)), steep, flat.Add(bySign(x, pi, zero)))
}

// erfc uses Laplace's continued fraction in the tail, where 1 - erf cancels.
// The cap keeps an infinite argument from making the derivatives NaN.
func erfc(a expr.Expr) expr.Expr {
	const start, depth = 2.5, 32
	z := expr.Apply(expr.Min, expr.Apply(expr.Max, a, expr.Num(start)), expr.Num(30))
	fraction := z
	for k := depth; k > 0; k-- {
		fraction = z.Add(expr.Num(float64(k) / 2).Div(fraction))
	}
	tail := expr.Apply(expr.Exp, z.Mul(z).Neg()).Div(expr.Num(math.SqrtPi).Mul(fraction))
	return expr.Apply(expr.If, expr.Apply(expr.Less, a, expr.Num(start)), one.Sub(expr.Apply(expr.Erf, a)), tail)
}

// operate applies a binary operator of the problem text.
func operate(operator string, a, b expr.Expr) expr.Expr {
	switch operator {
	case ">":
		return expr.Apply(expr.Less, b, a)
	case ">=":
		return expr.Apply(expr.LessEqual, b, a)
	case "!=":
		return one.Sub(expr.Apply(expr.Equal, a, b))
	case "and":
		return truthOf(a).Mul(truthOf(b))
	case "or":
		return expr.Apply(expr.Max, truthOf(a), truthOf(b))
	}
	op := expr.Add
	for op.String() != operator {
		op++
	}
	return expr.Apply(op, a, b)
}

// truthOf is 1 where e is not 0, and 0 elsewhere.
func truthOf(e expr.Expr) expr.Expr {
	if op := e.Op(); op == expr.Less || op == expr.LessEqual || op == expr.Equal {
		return e
	}
	return expr.Apply(expr.If, e, one, zero)
}
