package pde

import (
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

var zero, one = expr.Num(0), expr.Num(1)

// plainOperators are those that are one operation of a formula.
var plainOperators = map[syntax.Operator]expr.Op{
	syntax.Negate: expr.Neg, syntax.Add: expr.Add, syntax.Subtract: expr.Sub, syntax.Multiply: expr.Mul, syntax.Divide: expr.Div,
	syntax.Power: expr.Pow, syntax.Less: expr.Less, syntax.LessEqual: expr.LessEqual, syntax.Equal: expr.Equal,
}

// operate applies an operator of the problem text.
func operate(op syntax.Operator, args ...expr.Expr) expr.Expr {
	a, b := args[0], args[len(args)-1]
	switch op {
	case syntax.Not:
		return expr.Apply(expr.Equal, a, zero)
	case syntax.Greater:
		return expr.Apply(expr.Less, b, a)
	case syntax.GreaterEqual:
		return expr.Apply(expr.LessEqual, b, a)
	case syntax.NotEqual:
		return one.Sub(expr.Apply(expr.Equal, a, b))
	case syntax.And:
		return truthOf(a).Mul(truthOf(b))
	case syntax.Or:
		return expr.Apply(expr.Max, truthOf(a), truthOf(b))
	}
	return expr.Apply(plainOperators[op], args...)
}

// truthOf is 1 where e is not 0, and 0 elsewhere.
func truthOf(e expr.Expr) expr.Expr {
	if op := e.Op(); op == expr.Less || op == expr.LessEqual || op == expr.Equal {
		return e
	}
	return expr.Apply(expr.If, e, one, zero)
}
