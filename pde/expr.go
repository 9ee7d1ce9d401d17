package pde

import (
	"math"
	"slices"
	"unique"
)

// An Expr is an immutable formula. Equal formulas are the same value, so an
// Expr can key a map, and shared subexpressions are stored and visited once.
// The zero Expr stands for "not given".
type Expr struct{ node unique.Handle[node] }

type node struct {
	op     Op
	nodes  uint16 // below this one, as a tree, up to the largest uint16
	bits   uint64 // of a Constant; as bits, so that NaN equals itself
	symbol Symbol
	args   [3]Expr
}

// An Op is the outermost operation of an Expr. Every function of the problem
// text is written in terms of these. Truth values are 1 and 0.
type Op uint8

// The operations, grouped by their number of arguments.
const (
	Constant Op = iota
	Variable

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
	Dx // the total x derivative, left unexpanded so that grids can conserve mass
	Dy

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
)

// Arity returns the number of arguments that op takes.
func (op Op) Arity() int {
	switch {
	case op < Neg:
		return 0
	case op < Add:
		return 1
	case op < If:
		return 2
	}
	return 3
}

// A Symbol is a coordinate, a parameter of a family, or a species with its
// orders of differentiation.
type Symbol struct {
	Name       string
	Species    bool
	Dx, Dy, Dt uint8
}

// The coordinates.
var (
	X = Symbol{Name: "x"}
	Y = Symbol{Name: "y"}
	T = Symbol{Name: "t"}
)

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

// Symbol returns the symbol of a Variable.
func (e Expr) Symbol() Symbol { return e.node.Value().symbol }

// Is reports whether e is the constant v.
func (e Expr) Is(v float64) bool {
	c, ok := e.Number()
	return ok && c == v
}

// Apply returns op of args, with constants folded and identities such as
// 0*a and a^1 removed.
func Apply(op Op, args ...Expr) Expr {
	if len(args) != op.Arity() || len(args) == 0 {
		panic("pde: wrong number of arguments to Apply")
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
	nodes := 0
	for _, e := range exprs {
		nodes += int(e.node.Value().nodes)
	}
	return make(map[Expr]V, min(nodes, 400))
}

// WithArgs returns the outermost operation of e, applied to args.
func (e Expr) WithArgs(args []Expr) Expr {
	if slices.Equal(args, e.Args()) {
		return e
	}
	return Apply(e.Op(), args...)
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

// Symbols returns the distinct symbols of exprs, in order of appearance.
func Symbols(exprs ...Expr) []Symbol {
	var symbols []Symbol
	Fold(func(e Expr, _ []struct{}) struct{} {
		if e.Op() == Variable {
			symbols = append(symbols, e.Symbol())
		}
		return struct{}{}
	}, exprs...)
	return symbols
}

// size counts the distinct subexpressions of exprs.
func size(exprs ...Expr) (n int) {
	Fold(func(Expr, []struct{}) struct{} { n++; return struct{}{} }, exprs...)
	return n
}

// speciesIn returns the species and their derivatives that occur in e.
func speciesIn(e Expr) []Symbol {
	return slices.DeleteFunc(Symbols(e), func(s Symbol) bool { return !s.Species })
}
