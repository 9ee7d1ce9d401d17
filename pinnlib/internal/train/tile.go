package train

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/rdlab-go/rdlab/internal/expr"
)

// A tile is the graph of a plan on one block of points.
type tile struct {
	*plan
	lowering
	pass            *pass
	members, points int
}

// evaluate builds the forward pass, given columns as [member, column, point].
func (p *plan) evaluate(theta, columns *graph.Node) *tile {
	t := &tile{plan: p, lowering: newLowering(theta), members: columns.Shape().Dim(0), points: columns.Shape().Dim(2)}
	w := p.net.unpack(theta)
	for k := range p.columns {
		t.bind(columnSymbol(k), row(columns, k))
	}
	for k, scalar := range w.scalars {
		t.bind(Scalar(k), scalar)
	}
	inputs := jet{t.rows(p.seeds[0], t.members, t.points)}
	for _, seed := range p.seeds[1:] {
		points := t.points
		if len(expr.Symbols(seed...)) == 0 {
			points = 1
		}
		inputs = append(inputs, t.sparseRows(seed, points))
	}
	t.pass = forward(p.net, w, inputs, mapped(p.pairs, func(a pair[expr.Expr]) pair[*graph.Node] {
		return pair[*graph.Node]{a.channel, a.i, a.j, t.node(a.q)}
	}))
	for c, channel := range t.pass.output {
		for k := range p.net.Outputs {
			t.bind(channelOf(k, c), row(channel, k))
		}
	}
	return t
}

// sparseRows is rows, or nil if every formula is zero.
func (t *tile) sparseRows(formulas []expr.Expr, points int) *graph.Node {
	if !slices.ContainsFunc(formulas, func(e expr.Expr) bool { return !e.Is(0) }) {
		return nil
	}
	return t.rows(formulas, t.members, points)
}

// values returns the formulas as [member, formula, point].
func (t *tile) values() *graph.Node { return t.rows(t.formulas, t.members, t.points) }

// residuals returns a tile's formulas as one row, in the order of its Jacobian.
func (t *tile) residuals() *graph.Node { return graph.Reshape(t.values(), t.members, 1, -1) }

// pullBack differentiates the pointwise formula f with respect to the weights.
// A matrix's derivative is a sum over channels of outer(adjoint, input), and a
// bias's or a scalar's is gather(adjoint). The two decide whether points are
// summed over. The result is [member, weight, width].
func (t *tile) pullBack(f expr.Expr, width int, outer func(a, b *graph.Node) *graph.Node, gather func(*graph.Node) *graph.Node) *graph.Node {
	seed := make(jet, len(t.seeds))
	for c := range seed {
		partials := make([]expr.Expr, t.net.Outputs)
		for k := range partials {
			partials[k] = f.Diff(channelOf(k, c))
		}
		seed[c] = t.sparseRows(partials, t.points)
	}
	adjoints, input := t.pass.adjoint(seed)
	var parts []*graph.Node
	add := func(part *graph.Node, size int) {
		if part == nil {
			part = zeros(t.like, t.members, size, width)
		}
		parts = append(parts, graph.Reshape(part, t.members, size, width))
	}
	for l, layer := range t.net.Layers() {
		var matrix *graph.Node
		for c, adjoint := range adjoints[l] {
			matrix = sum(matrix, outer(adjoint, t.pass.inputs[l][c]))
		}
		add(matrix, layer.Out*layer.In)
		add(gather(adjoints[l][0]), layer.Out)
	}
	for k := range t.net.Scalars {
		partial := func(e expr.Expr) *graph.Node { return t.sparseRows([]expr.Expr{e.Diff(Scalar(k))}, t.points) }
		add(gather(sum(partial(f), product(input, partial(t.seeds[0][0])))), 1)
	}
	return graph.Concatenate(parts, 1)
}

// lossAndGradient returns the sum of the squared formulas, as [member], and its
// gradient, as [member, weight].
func (t *tile) lossAndGradient() (loss, gradient *graph.Node) {
	squares := expr.Num(0)
	for _, f := range t.formulas {
		squares = squares.Add(f.Pow(expr.Num(2)))
	}
	loss = graph.ReduceSum(t.rows([]expr.Expr{squares}, t.members, t.points), 1, 2)
	return loss, graph.Squeeze(t.pullBack(squares, 1, timesTransposed, sumOverPoints), 2)
}

// jacobian returns the derivative of every formula at every point, as
// [member, weight, formula × point].
func (t *tile) jacobian() *graph.Node {
	outer := func(a, b *graph.Node) *graph.Node {
		if a == nil || b == nil {
			return nil
		}
		return graph.Mul(graph.InsertAxes(a, 2), graph.InsertAxes(b, 1))
	}
	return graph.Concatenate(mapped(t.formulas, func(f expr.Expr) *graph.Node {
		return t.pullBack(f, t.points, outer, func(a *graph.Node) *graph.Node { return a })
	}), 2)
}
