package train

import (
	"cmp"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// In this package a nil node is zero, and an array that is the same at every
// point has a last axis of length 1. The helpers below keep both economies.

// sum adds the terms that are not nil, the small ones first.
func sum(terms ...*graph.Node) *graph.Node {
	return reduce(graph.Add, slices.DeleteFunc(slices.Clone(terms), func(t *graph.Node) bool { return t == nil }))
}

// product multiplies the factors, the small ones first.
func product(factors ...*graph.Node) *graph.Node {
	if slices.Contains(factors, nil) {
		return nil
	}
	return reduce(graph.Mul, slices.Clone(factors))
}

func reduce(op func(a, b *graph.Node) *graph.Node, nodes []*graph.Node) *graph.Node {
	if len(nodes) == 0 {
		return nil
	}
	slices.SortStableFunc(nodes, func(a, b *graph.Node) int { return cmp.Compare(a.Shape().Size(), b.Shape().Size()) })
	result := nodes[0]
	for _, n := range nodes[1:] {
		result = op(n, result)
	}
	return result
}

// times returns the matrix product a b for each member.
func times(a, b *graph.Node) *graph.Node {
	if b == nil {
		return nil
	}
	return graph.DotGeneral(a, []int{2}, []int{0}, b, []int{1}, []int{0})
}

// timesTransposed returns a bᵀ for each member: a sum over the points.
func timesTransposed(a, b *graph.Node) *graph.Node {
	if a == nil || b == nil {
		return nil
	}
	if b.Shape().Dim(2) == 1 {
		a = sumOverPoints(a)
	}
	return graph.DotGeneral(a, []int{2}, []int{0}, b, []int{2}, []int{0})
}

func sumOverPoints(a *graph.Node) *graph.Node {
	if a == nil {
		return nil
	}
	return graph.ReduceAndKeep(a, graph.ReduceSum, 2)
}

// span returns a[from:to] along one axis.
func span(a *graph.Node, axis, from, to int) *graph.Node {
	if a == nil || to-from == a.Shape().Dim(axis) {
		return a
	}
	return graph.SliceAxis(a, axis, graph.AxisRange(from, to))
}

// row returns a[:, i:i+1].
func row(a *graph.Node, i int) *graph.Node { return span(a, 1, i, i+1) }

// filled returns a, which may be nil or a scalar, at its full dimensions.
func filled(a, like *graph.Node, dimensions ...int) *graph.Node {
	if a == nil {
		a = graph.ScalarZero(like.Graph(), like.DType())
	}
	return graph.BroadcastToDims(a, dimensions...)
}
