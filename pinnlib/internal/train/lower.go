package train

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/rdlab-go/rdlab/pde"
)

// A lowering turns formulas into graph nodes, each subexpression once.
type lowering struct {
	like  *graph.Node // gives the graph and the precision
	nodes map[pde.Expr]*graph.Node
}

func newLowering(like *graph.Node) lowering { return lowering{like, map[pde.Expr]*graph.Node{}} }

func (l lowering) bind(s pde.Symbol, n *graph.Node) {
	if n == nil {
		n = l.node(pde.Num(0))
	}
	l.nodes[pde.Var(s)] = n
}

var (
	unary = map[pde.Op]func(*graph.Node) *graph.Node{
		pde.Neg: graph.Neg, pde.Exp: graph.Exp, pde.Log: graph.Log, pde.Sqrt: graph.Sqrt,
		pde.Sin: graph.Sin, pde.Cos: graph.Cos, pde.Tanh: graph.Tanh, pde.Erf: graph.Erf,
		pde.Abs: graph.Abs, pde.Sign: graph.Sign, pde.Floor: graph.Floor,
		pde.Atan: func(a *graph.Node) *graph.Node { return graph.Atan2(a, graph.OnesLike(a)) },
	}
	binary = map[pde.Op]func(a, b *graph.Node) *graph.Node{
		pde.Add: graph.Add, pde.Sub: graph.Sub, pde.Mul: graph.Mul, pde.Div: graph.Div,
		pde.Pow: graph.Pow, pde.Min: graph.Min, pde.Max: graph.Max,
	}
	comparisons = map[pde.Op]func(a, b *graph.Node) *graph.Node{
		pde.Less: graph.LessThan, pde.LessEqual: graph.LessOrEqual, pde.Equal: graph.Equal,
	}
)

func (l lowering) node(e pde.Expr) *graph.Node {
	if l.nodes[e] == nil {
		l.nodes[e] = l.build(e)
	}
	return l.nodes[e]
}

func (l lowering) build(e pde.Expr) *graph.Node {
	op, args := e.Op(), e.Args()
	if v, ok := e.Number(); ok {
		return graph.Scalar(l.like.Graph(), l.like.DType(), v)
	}
	if op == pde.Pow {
		if n, ok := args[1].Number(); ok && n == math.Trunc(n) && math.Abs(n) <= 16 {
			return l.node(integerPower(args[0], int(n)))
		}
	}
	switch {
	case unary[op] != nil:
		return unary[op](l.node(args[0]))
	case binary[op] != nil:
		return binary[op](l.node(args[0]), l.node(args[1]))
	case comparisons[op] != nil:
		return graph.ConvertDType(l.condition(e), l.like.DType())
	case op == pde.If:
		all := alike(l.condition(args[0]), l.node(args[1]), l.node(args[2]))
		return graph.Where(all[0], all[1], all[2])
	}
	panic("train: no value for " + e.String())
}

func (l lowering) condition(e pde.Expr) *graph.Node {
	if compare := comparisons[e.Op()]; compare != nil {
		return compare(l.node(e.Args()[0]), l.node(e.Args()[1]))
	}
	return graph.NotEqual(l.node(e), l.node(pde.Num(0)))
}

// integerPower writes aⁿ with products, which are far quicker than Pow.
func integerPower(a pde.Expr, n int) pde.Expr {
	switch {
	case n < 0:
		return pde.Num(1).Div(integerPower(a, -n))
	case n == 0:
		return pde.Num(1)
	case n%2 == 1:
		return a.Mul(integerPower(a, n-1))
	}
	half := integerPower(a, n/2)
	return half.Mul(half)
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
func (l lowering) rows(formulas []pde.Expr, members, points int) *graph.Node {
	return graph.Concatenate(mapped(formulas, func(e pde.Expr) *graph.Node {
		return filled(l.node(e), members, 1, points)
	}), 1)
}
