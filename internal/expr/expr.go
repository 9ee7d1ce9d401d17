// Package expr is the algebra of formulas: their operations and derivatives, a
// compiler to vector programs, and interval bounds that find their jumps and
// narrow features. It knows nothing of problems or grids.
package expr

import (
	"math"
	"slices"
	"strconv"
	"unique"
)

// An Expr is an immutable formula. Equal formulas are the same value, so an
// Expr can key a map, and shared subexpressions are stored and visited once.
// The zero Expr stands for "not given".
type Expr struct{ node unique.Handle[node] }

type node struct {
	op     Op
	nodes  uint16 // counts those below this one, as a tree, up to the largest uint16
	bits   uint64 // of a Constant; as bits, so that NaN equals itself
	symbol Symbol // of a Variable, or the coordinate of a Derivative
	args   [3]Expr
}

// Num returns the constant v.
func Num(v float64) Expr { return Expr{unique.Make(node{op: Constant, bits: math.Float64bits(v)})} }

// Var returns the formula that is just s.
func Var(s Symbol) Expr { return Expr{unique.Make(node{op: Variable, symbol: s})} }

// Given reports whether e is a formula rather than the zero Expr.
func (e Expr) Given() bool { return e != Expr{} }

// Op returns the outermost operation of e.
func (e Expr) Op() Op { return e.node.Value().op }

// Args returns the arguments of the outermost operation.
func (e Expr) Args() []Expr {
	n := e.node.Value()
	return n.args[:n.op.Arity()]
}

// Number returns the value of e, if it is a constant.
func (e Expr) Number() (v float64, ok bool) {
	n := e.node.Value()
	return math.Float64frombits(n.bits), n.op == Constant
}

// Symbol returns the symbol of a Variable, or the coordinate of a Derivative.
func (e Expr) Symbol() Symbol { return e.node.Value().symbol }

// Is reports whether e is the constant v.
func (e Expr) Is(v float64) bool {
	c, ok := e.Number()
	return ok && c == v
}

// Apply returns op of args, with constants folded and identities such as
// 0*a and a^1 removed.
func Apply(op Op, args ...Expr) Expr {
	if op < Neg || len(args) != op.Arity() {
		panic("expr: cannot apply " + op.String() + " to " + strconv.Itoa(len(args)) + " arguments")
	}
	n := node{op: op}
	copy(n.args[:], args)
	var values [3]float64
	constant := true
	for i, a := range args {
		v, ok := a.Number()
		values[i], constant = v, constant && ok
		n.nodes = uint16(min(int(n.nodes)+1+int(a.node.Value().nodes), math.MaxUint16))
	}
	if constant {
		return Num(op.apply(values[0], values[1], values[2]))
	}
	if e := simplify(op, n.args[0], n.args[1], n.args[2]); e.Given() {
		return e
	}
	return Expr{unique.Make(n)}
}

// D returns the total derivative of e along a coordinate, unexpanded.
func D(e Expr, along Symbol) Expr {
	if e.Op() == Constant {
		return Num(0)
	}
	return Expr{unique.Make(node{op: Derivative, nodes: e.node.Value().nodes, symbol: along, args: [3]Expr{e}})}
}

// WithArgs returns the outermost operation of e, applied to args.
func (e Expr) WithArgs(args []Expr) Expr {
	switch {
	case slices.Equal(args, e.Args()):
		return e
	case e.Op() == Derivative:
		return D(args[0], e.Symbol())
	case e.Op() == Call:
		return CallOf(e.Callee(), args...)
	}
	return Apply(e.Op(), args...)
}

// simplify returns a shorter form of op(a, b, c), or the zero Expr.
func simplify(op Op, a, b, c Expr) Expr {
	switch {
	case op == Neg && a.Op() == Neg:
		return a.Args()[0]
	case op == Add && a.Is(0), op == Mul && a.Is(1), op == If && b == c:
		return b
	case (op == Add || op == Sub) && b.Is(0), (op == Mul || op == Div || op == Pow) && b.Is(1):
		return a
	case op == Sub && a.Is(0), op == Mul && a.Is(-1):
		return b.Neg()
	case (op == Mul || op == Div) && b.Is(-1):
		return a.Neg()
	case op == Sub && a == b, op == Mul && b.Is(0), (op == Mul || op == Div) && a.Is(0):
		return Num(0)
	case op == Pow && b.Is(0):
		return Num(1)
	case op == If && a.Is(0):
		return c
	case op == If && a.Op() == Constant:
		return b
	}
	return Expr{}
}

// Neg returns -e.
func (e Expr) Neg() Expr { return Apply(Neg, e) }

// Add returns e + f.
func (e Expr) Add(f Expr) Expr { return Apply(Add, e, f) }

// Sub returns e - f.
func (e Expr) Sub(f Expr) Expr { return Apply(Sub, e, f) }

// Mul returns e * f.
func (e Expr) Mul(f Expr) Expr { return Apply(Mul, e, f) }

// Div returns e / f.
func (e Expr) Div(f Expr) Expr { return Apply(Div, e, f) }

// Pow returns e ^ f.
func (e Expr) Pow(f Expr) Expr { return Apply(Pow, e, f) }

// Abs returns |e|.
func (e Expr) Abs() Expr { return Apply(Abs, e) }

// Sqrt returns the square root of e.
func (e Expr) Sqrt() Expr { return Apply(Sqrt, e) }

// Max returns the larger of e and f.
func (e Expr) Max(f Expr) Expr { return Apply(Max, e, f) }
