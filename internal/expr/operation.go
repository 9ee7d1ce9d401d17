package expr

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/numeric"
)

// An Op is the outermost operation of an Expr. Every function of the problem
// text is written in terms of these. Truth values are 1 and 0.
type Op uint8

// The operations.
const (
	Constant Op = iota
	Variable
	// Derivative is the total derivative along an axis. It is left unexpanded so
	// that grids can conserve mass.
	Derivative
	Call // of an [Opaque]

	Neg
	Exp
	Log
	Sqrt
	Sin
	Cos
	Tanh
	Atan
	Erf
	Abs
	Sign
	Floor

	Add
	Sub
	Mul
	Div
	Pow
	Min
	Max
	Less
	LessEqual
	Equal

	If // If(c, a, b) is a where c is not 0, and b elsewhere

	opCount
)

// An operation is all that is known of an Op. Arguments past its arity are ignored.
type operation struct {
	name  string // in problem text
	arity int
	value func(a, b, c float64) float64
	// chain returns the derivative of e = op(a, b, ...), given those of its arguments.
	chain func(e, a, b Expr, d []Expr) Expr
	// bound encloses the values. If has none, as it looks only at the branches that can be taken.
	bound func(a, b Interval) Interval
	// continuity is the worst that the operation does to smooth arguments.
	continuity Continuity
}

var operations [opCount]operation

// The table is filled here because its rules build formulas, which consult it.
func init() {
	// smooth describes a function of one argument, given its derivative as a formula.
	smooth := func(name string, f func(float64) float64, chain func(e, a, da Expr) Expr, bound func(a, _ Interval) Interval) operation {
		return operation{name, 1, unary(f), func(e, a, _ Expr, d []Expr) Expr { return chain(e, a, d[0]) }, bound, Smooth}
	}
	step := func(name string, arity int, f func(a, b, _ float64) float64, bound func(a, b Interval) Interval) operation {
		return operation{name, arity, f, func(_, _, _ Expr, _ []Expr) Expr { return Num(0) }, bound, Jumping}
	}
	linear := func(e, _, _ Expr, d []Expr) Expr { return Apply(e.Op(), d...) }
	sign := func(a float64) float64 { return numeric.Indicator(a > 0) - numeric.Indicator(a < 0) }

	operations = [opCount]operation{
		Constant: {name: "constant"}, Variable: {name: "variable"}, Derivative: {name: "d", arity: 1},
		Call: {name: "a table", arity: 3, chain: chainOfCall, continuity: Kinked},

		Neg:  smooth("-", func(a float64) float64 { return -a }, func(_, _, da Expr) Expr { return da.Neg() }, boundNeg),
		Exp:  smooth("exp", math.Exp, func(e, _, da Expr) Expr { return e.Mul(da) }, increasing(math.Exp)),
		Log:  smooth("log", math.Log, func(_, a, da Expr) Expr { return da.Div(a) }, increasing(fromZero(math.Log))),
		Sqrt: smooth("sqrt", math.Sqrt, func(e, _, da Expr) Expr { return da.Div(Num(2).Mul(e)) }, increasing(fromZero(math.Sqrt))),
		Sin:  smooth("sin", math.Sin, func(_, a, da Expr) Expr { return Apply(Cos, a).Mul(da) }, sinusoid(math.Sin, math.Pi/2)),
		Cos:  smooth("cos", math.Cos, func(_, a, da Expr) Expr { return Apply(Sin, a).Mul(da).Neg() }, sinusoid(math.Cos, 0)),
		Tanh: smooth("tanh", math.Tanh, func(e, _, da Expr) Expr { return Num(1).Sub(e.Mul(e)).Mul(da) }, increasing(math.Tanh)),
		Atan: smooth("atan", math.Atan, func(_, a, da Expr) Expr { return da.Div(Num(1).Add(a.Mul(a))) }, increasing(math.Atan)),
		Erf: smooth("erf", math.Erf, func(_, a, da Expr) Expr {
			return Num(2 / math.SqrtPi).Mul(Apply(Exp, a.Mul(a).Neg())).Mul(da)
		}, increasing(math.Erf)),
		Abs: {"abs", 1, unary(math.Abs), func(_, a, _ Expr, d []Expr) Expr { return Apply(Sign, a).Mul(d[0]) }, boundAbs, Kinked},

		Add: {"+", 2, func(a, b, _ float64) float64 { return a + b }, linear, boundAdd, Smooth},
		Sub: {"-", 2, func(a, b, _ float64) float64 { return a - b }, linear, boundSub, Smooth},
		Mul: {"*", 2, func(a, b, _ float64) float64 { return a * b },
			func(_, a, b Expr, d []Expr) Expr { return d[0].Mul(b).Add(a.Mul(d[1])) }, boundMul, Smooth},
		Div: {"/", 2, func(a, b, _ float64) float64 { return a / b },
			func(e, _, b Expr, d []Expr) Expr { return d[0].Sub(e.Mul(d[1])).Div(b) }, boundDiv, Smooth},
		Pow: {"^", 2, func(a, b, _ float64) float64 { return math.Pow(a, b) }, func(e, a, b Expr, d []Expr) Expr {
			return b.Mul(a.Pow(b.Sub(Num(1)))).Mul(d[0]).Add(e.Mul(Apply(Log, a)).Mul(d[1]))
		}, boundPow, Smooth},
		Min: {"min", 2, func(a, b, _ float64) float64 { return min(a, b) },
			func(_, a, b Expr, d []Expr) Expr { return Apply(If, Apply(Less, b, a), d[1], d[0]) }, boundMin, Kinked},
		Max: {"max", 2, func(a, b, _ float64) float64 { return max(a, b) },
			func(_, a, b Expr, d []Expr) Expr { return Apply(If, Apply(Less, a, b), d[1], d[0]) }, boundMax, Kinked},

		Sign:      step("sign", 1, unary(sign), staircase(sign)),
		Floor:     step("floor", 1, unary(math.Floor), staircase(math.Floor)),
		Less:      step("<", 2, func(a, b, _ float64) float64 { return numeric.Indicator(a < b) }, boundLess),
		LessEqual: step("<=", 2, func(a, b, _ float64) float64 { return numeric.Indicator(a <= b) }, boundLessEqual),
		Equal:     step("==", 2, func(a, b, _ float64) float64 { return numeric.Indicator(a == b) }, boundEqual),

		If: {"if", 3, choose, func(_, c, _ Expr, d []Expr) Expr { return Apply(If, c, d[1], d[2]) }, nil, Kinked},
	}
}

func unary(f func(float64) float64) func(a, _, _ float64) float64 {
	return func(a, _, _ float64) float64 { return f(a) }
}

func choose(c, a, b float64) float64 {
	if c != 0 {
		return a
	}
	return b
}

// Ops lists the operations that [Apply] takes.
func Ops() (ops []Op) {
	for op := Neg; op < opCount; op++ {
		ops = append(ops, op)
	}
	return ops
}

// String returns the operator or function of the problem text for op.
func (op Op) String() string { return operations[op].name }

// Arity returns the number of arguments that op takes.
func (op Op) Arity() int { return operations[op].arity }

// IsStep reports whether op is constant between jumps.
func (op Op) IsStep() bool { return operations[op].continuity == Jumping }

// IsPiecewise reports whether op has a kink or a jump.
func (op Op) IsPiecewise() bool { return operations[op].continuity != Smooth }

// apply computes op on numbers. It panics for an op that has no value of its own.
func (op Op) apply(a, b, c float64) float64 { return operations[op].value(a, b, c) }
