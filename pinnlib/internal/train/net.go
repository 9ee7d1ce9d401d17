// Package train evaluates sums of squared formulas in a network's outputs and
// their derivatives, with the gradient and Jacobian in the weights. All of its
// mathematics is GoMLX graphs. It knows nothing of equations or optimisers.
//
// Arrays are laid out as [member, unit, point], where the members are networks
// that train together from different seeds.
package train

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// A Net is an Architecture with formulas for its inputs. Its weights are one
// vector: those of the Body, and then the scalars.
type Net struct {
	// Inputs are formulas in the coordinates. A lone input may use scalars too.
	Inputs  []expr.Expr
	Body    Architecture
	Outputs int
	// Scalars counts the trainable numbers outside the Body.
	Scalars int
	// Domain gives the coordinates' ranges, from within which a formula such as
	// sin(x)/x takes its limit where it has no value.
	Domain map[expr.Symbol]expr.Interval
}

// Size returns the number of weights.
func (n *Net) Size() int { return n.Body.Size() + n.Scalars }

// An Architecture is a trainable function from the inputs to the outputs. [Dense]
// is one.
type Architecture interface {
	// Size returns the number of weights.
	Size() int
	// Forward carries a jet of the inputs through to the outputs. The weights are
	// the first Size of each row of theta, which is [member, weight].
	Forward(theta *graph.Node, inputs Jet, pairs []Pair[*graph.Node]) Pass
}

// A Pass is one forward evaluation of an Architecture, kept for its adjoint.
type Pass interface {
	// Output returns the jet of the outputs.
	Output() Jet
	// PullBack takes the derivative of some quantity with respect to the output
	// jet. It returns the derivative with respect to the weights, in consecutive
	// blocks made by [Reduction.Block], and to the values of the inputs.
	PullBack(seed Jet, r Reduction) (weights []*graph.Node, inputs *graph.Node)
}

// A Reduction says whether a derivative in the weights is summed over the points,
// for a gradient, or kept for each, for a Jacobian.
type Reduction struct {
	// Outer gives the derivative in a matrix, from an adjoint and an input.
	Outer func(adjoint, input *graph.Node) *graph.Node
	// Gather gives the derivative in a bias or a scalar, from its adjoint.
	Gather func(adjoint *graph.Node) *graph.Node

	theta *graph.Node
	width int // 1, or the number of points
}

// Block shapes the derivative in size weights as [member, weight, width].
func (r Reduction) Block(derivative *graph.Node, size int) *graph.Node {
	members := r.theta.Shape().Dim(0)
	if derivative == nil {
		derivative = zeros(r.theta, members, size, r.width)
	}
	return graph.Reshape(derivative, members, size, r.width)
}

// matrixAt returns the weights of each member from an offset, as a matrix.
func matrixAt(theta *graph.Node, offset, rows, columns int) *graph.Node {
	return graph.Reshape(span(theta, 1, offset, offset+rows*columns), theta.Shape().Dim(0), rows, columns)
}
