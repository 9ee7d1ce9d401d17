package expr

import (
	"maps"
	"math"
	"slices"
	"sync"
)

// A Function of the problem text is written out in terms of the Ops, in a form
// that keeps its relative accuracy and has finite derivatives.
type Function struct {
	Arity int // or Variadic
	Of    func(args ...Expr) Expr
}

// Variadic is the arity of a function that takes two or more arguments.
const Variadic = -1

// LookupFunction returns the built-in function of that name.
func LookupFunction(name string) (Function, bool) {
	f, ok := functions()[name]
	return f, ok
}

// FunctionNames lists the built-in functions in alphabetical order.
func FunctionNames() []string { return slices.Sorted(maps.Keys(functions())) }

// The table is made on first use, as it consults that of the operations.
var functions = sync.OnceValue(func() map[string]Function {
	return map[string]Function{
		"exp": native(Exp), "log": native(Log), "ln": native(Log), "sqrt": native(Sqrt),
		"sin": native(Sin), "cos": native(Cos), "tanh": native(Tanh), "atan": native(Atan), "arctan": native(Atan),
		"erf": native(Erf), "abs": native(Abs), "sign": native(Sign), "sgn": native(Sign), "floor": native(Floor),
		"pow": native(Pow), "if": native(If), "min": folded(Min), "max": folded(Max),

		"tan":  ofOne(func(a Expr) Expr { return Apply(Sin, a).Div(Apply(Cos, a)) }),
		"cot":  ofOne(func(a Expr) Expr { return Apply(Cos, a).Div(Apply(Sin, a)) }),
		"sec":  ofOne(func(a Expr) Expr { return Num(1).Div(Apply(Cos, a)) }),
		"csc":  ofOne(func(a Expr) Expr { return Num(1).Div(Apply(Sin, a)) }),
		"asin": ofOne(asin), "arcsin": ofOne(asin), "acos": ofOne(acos), "arccos": ofOne(acos),
		"atan2": {2, func(a ...Expr) Expr { return atan2(a[0], a[1]) }},

		"sinh": ofOne(func(a Expr) Expr { return Apply(Tanh, a).Mul(cosh(a)) }),
		"cosh": ofOne(cosh), "sech": ofOne(sech),
		"coth":  ofOne(func(a Expr) Expr { return Num(1).Div(Apply(Tanh, a)) }),
		"csch":  ofOne(func(a Expr) Expr { return sech(a).Div(Apply(Tanh, a)) }),
		"asinh": ofOne(asinh),
		"acosh": ofOne(func(a Expr) Expr {
			return log1p(a.Sub(Num(1)).Add(Apply(Sqrt, a.Sub(Num(1)).Mul(a.Add(Num(1))))))
		}),
		"atanh": ofOne(func(a Expr) Expr { return Num(0.5).Mul(log1p(a).Sub(log1p(a.Neg()))) }),

		"log10": ofOne(func(a Expr) Expr { return Apply(Log, a).Div(Num(math.Ln10)) }),
		"log2":  ofOne(func(a Expr) Expr { return Apply(Log, a).Div(Num(math.Ln2)) }),
		"log1p": ofOne(log1p),
		"expm1": ofOne(func(a Expr) Expr {
			return Apply(Tanh, Num(0.5).Mul(a)).Mul(Apply(Exp, a).Add(Num(1)))
		}),
		"erfc": ofOne(erfc),
		"cbrt": ofOne(func(a Expr) Expr {
			return Apply(Sign, a).Mul(Apply(Abs, a).Pow(Num(1.0 / 3)))
		}),
		"hypot": {2, func(a ...Expr) Expr { return Apply(Sqrt, a[0].Mul(a[0]).Add(a[1].Mul(a[1]))) }},

		"ceil": ofOne(func(a Expr) Expr { return Apply(Floor, a.Neg()).Neg() }),
		"round": ofOne(func(a Expr) Expr {
			return Apply(Sign, a).Mul(Apply(Floor, Apply(Abs, a).Add(Num(0.5))))
		}),
		"mod":       {2, func(a ...Expr) Expr { return a[0].Sub(a[1].Mul(Apply(Floor, a[0].Div(a[1])))) }},
		"heaviside": ofOne(func(a Expr) Expr { return Num(0.5).Mul(Num(1).Add(Apply(Sign, a))) }),
	}
})

func native(op Op) Function {
	return Function{op.Arity(), func(args ...Expr) Expr { return Apply(op, args...) }}
}

func ofOne(f func(Expr) Expr) Function {
	return Function{1, func(args ...Expr) Expr { return f(args[0]) }}
}

func folded(op Op) Function {
	return Function{Variadic, func(args ...Expr) Expr { return reduce(op, args) }}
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
	return Apply(If, Apply(Less, a, Num(0)), negative, otherwise)
}

func cosh(a Expr) Expr {
	return Num(0.5).Mul(Apply(Exp, a).Add(Apply(Exp, a.Neg())))
}

// sech uses exp(-|a|), which cannot overflow.
func sech(a Expr) Expr {
	e := Apply(Exp, bySign(a, a, a.Neg()))
	return Num(2).Mul(e).Div(Num(1).Add(e.Mul(e)))
}

// log1p takes the rounding error of 1 + a back out of log(1 + a).
func log1p(a Expr) Expr {
	w := Num(1).Add(a)
	return Apply(Log, w).Sub(w.Sub(Num(1)).Sub(a).Div(w))
}

func asinh(a Expr) Expr {
	m, square := bySign(a, a.Neg(), a), a.Mul(a)
	r := log1p(m.Add(square.Div(Num(1).Add(Apply(Sqrt, Num(1).Add(square))))))
	return bySign(a, r.Neg(), r)
}

func asin(a Expr) Expr {
	return Num(2).Mul(Apply(Atan, a.Div(Num(1).Add(Apply(Sqrt, Num(1).Sub(a).Mul(Num(1).Add(a)))))))
}

func acos(a Expr) Expr {
	return Num(2).Mul(Apply(Atan, Apply(Sqrt, Num(1).Sub(a).Div(Num(1).Add(a)))))
}

// atan2 divides by the larger of |x| and |y|, and is 0 at the origin.
func atan2(y, x Expr) Expr {
	pi := bySign(y, Num(-math.Pi), Num(math.Pi))
	flat := Apply(Atan, y.Div(Apply(If, Apply(Equal, x, Num(0)), Num(1), x)))
	steep := Num(0.5).Mul(pi).Sub(Apply(Atan, x.Div(Apply(If, Apply(Equal, y, Num(0)), Num(1), y))))
	return Apply(If, Apply(Less, Apply(Abs, x), Apply(Abs, y)), steep, flat.Add(bySign(x, pi, Num(0))))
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
	return Apply(If, Apply(Less, a, Num(start)), Num(1).Sub(Apply(Erf, a)), tail)
}
