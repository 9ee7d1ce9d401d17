package stencil

import "github.com/rdlab-go/rdlab/internal/expr"

// shareOfCell is the rule that writes an integrand in which a comparison follows the state, as in
// integral(if(u > 0.5, 1, 0)), with the share of each cell in which that holds. Counting
// whole cells would be of first order, and would jump each time that the threshold passed a node.
func (q *equations) shareOfCell(e expr.Expr, rewrite func(expr.Expr) expr.Expr) expr.Expr {
	one, args := expr.Num(1), e.Args()
	switch op := e.Op(); {
	case !q.table.known.Any(e, expr.OnState|expr.OnTime):
		return e
	case op == expr.Less, op == expr.LessEqual:
		gap, change := args[1].Sub(args[0]), expr.Num(0) // across a cell
		for _, v := range stored(gap) {
			if v.SpaceOrder() > 1 {
				return e
			}
		}
		for k, a := range q.grid.Axes {
			change = change.Add(gap.Total(expr.Axis(k)).Abs().Mul(expr.Num(a.H)).Div(q.grid.Axes[k].Metric()))
		}
		return expr.Apply(expr.If, change, expr.Apply(expr.Min, expr.Num(0.5).Add(gap.Div(change)).Max(expr.Num(0)), one), e)
	case op == expr.If && isComparison(args[0]) && rewrite(args[0]) != args[0]:
		return blend(rewrite(args[0]), rewrite(args[1]), rewrite(args[2]))
	case op == expr.If:
		return expr.Apply(op, args[0], rewrite(args[1]), rewrite(args[2]))
	case op.IsStep():
		return e
	}
	return expr.Expr{}
}

// isComparison reports whether e is one, or several joined by `and` and `or`.
func isComparison(e expr.Expr) bool {
	switch op, args := e.Op(), e.Args(); op {
	case expr.Mul, expr.Max:
		return isComparison(args[0]) && isComparison(args[1])
	default:
		return op == expr.Less || op == expr.LessEqual
	}
}

// blend takes a share of a, and the rest of b. One that has no share need have no value.
func blend(share, a, b expr.Expr) expr.Expr {
	rest := expr.Num(1).Sub(share)
	return expr.Apply(expr.If, share, expr.Apply(expr.If, rest, share.Mul(a).Add(rest.Mul(b)), a), b)
}
