package train

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/rdlab-go/rdlab/internal/expr"
)

// A lowering turns formulas into graph nodes, each subexpression once.
type lowering struct {
	like  *graph.Node // gives the graph and the precision
	nodes map[expr.Expr]*graph.Node
}

func newLowering(like *graph.Node) lowering { return lowering{like, map[expr.Expr]*graph.Node{}} }

func (l lowering) bind(s expr.Symbol, n *graph.Node) {
	if n == nil {
		n = l.node(expr.Num(0))
	}
	l.nodes[expr.Var(s)] = n
}

var (
	unary = map[expr.Op]func(*graph.Node) *graph.Node{
		expr.Neg: graph.Neg, expr.Exp: graph.Exp, expr.Log: graph.Log, expr.Sqrt: graph.Sqrt,
		expr.Sin: graph.Sin, expr.Cos: graph.Cos, expr.Tanh: graph.Tanh, expr.Erf: graph.Erf,
		expr.Abs: graph.Abs, expr.Sign: graph.Sign, expr.Floor: graph.Floor,
		expr.Atan: func(a *graph.Node) *graph.Node { return graph.Atan2(a, graph.OnesLike(a)) },
	}
	binary = map[expr.Op]func(a, b *graph.Node) *graph.Node{
		expr.Add: graph.Add, expr.Sub: graph.Sub, expr.Mul: graph.Mul, expr.Div: graph.Div,
		expr.Pow: graph.Pow, expr.Min: graph.Min, expr.Max: graph.Max,
	}
	comparisons = map[expr.Op]func(a, b *graph.Node) *graph.Node{
		expr.Less: graph.LessThan, expr.LessEqual: graph.LessOrEqual, expr.Equal: graph.Equal,
	}
)

func (l lowering) node(e expr.Expr) *graph.Node {
	if l.nodes[e] == nil {
		l.nodes[e] = l.build(e)
	}
	return l.nodes[e]
}

func (l lowering) build(e expr.Expr) *graph.Node {
	op, args := e.Op(), e.Args()
	if v, ok := e.Number(); ok {
		return graph.Scalar(l.like.Graph(), l.like.DType(), v)
	}
	if op == expr.Pow {
		if lowered := expr.LowerPowers(e)[0]; lowered != e {
			return l.node(lowered)
		}
	}
	switch {
	case unary[op] != nil:
		return unary[op](l.node(args[0]))
	case binary[op] != nil:
		return binary[op](l.node(args[0]), l.node(args[1]))
	case comparisons[op] != nil:
		return graph.ConvertDType(l.condition(e), l.like.DType())
	case op == expr.If:
		all := alike(l.condition(args[0]), l.node(args[1]), l.node(args[2]))
		return graph.Where(all[0], all[1], all[2])
	}
	panic("train: no value for " + e.String())
}

func (l lowering) condition(e expr.Expr) *graph.Node {
	if compare := comparisons[e.Op()]; compare != nil {
		return compare(l.node(e.Args()[0]), l.node(e.Args()[1]))
	}
	return graph.NotEqual(l.node(e), l.node(expr.Num(0)))
}

// alike broadcasts the nodes to the dimensions of the largest.
func alike(nodes ...*graph.Node) []*graph.Node {
	largest := nodes[0].Shape()
	for _, n := range nodes {
		if n.Rank() > largest.Rank() || n.Shape().Size() > largest.Size() {
			largest = n.Shape()
		}
	}
	return mapped(nodes, func(n *graph.Node) *graph.Node { return filled(n, largest.Dimensions...) })
}

// rows stacks the formulas as [member, formula, point].
func (l lowering) rows(formulas []expr.Expr, members, points int) *graph.Node {
	return graph.Concatenate(mapped(formulas, func(e expr.Expr) *graph.Node {
		return filled(l.node(e), members, 1, points)
	}), 1)
}
