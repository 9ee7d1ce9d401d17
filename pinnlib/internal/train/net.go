// Package train minimises sums of squared formulas in a network's outputs and
// their derivatives. All of its mathematics is GoMLX graphs, the same for every
// backend and precision. It knows nothing of equations or boundaries.
//
// Arrays are laid out as [member, unit, point], where the members are networks
// that train together from different seeds.
package train

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/rdlab-go/rdlab/internal/expr"
)

// A Net is a stack of dense layers. Its weights are one vector: for each layer
// the matrix [out, in] and then the biases, and at the end the scalars.
type Net struct {
	// Inputs are formulas in the coordinates. A lone input may use scalars too.
	Inputs     []expr.Expr
	Hidden     []int
	Outputs    int
	Activation Activation
	// Bypass shows the inputs to the output layer, ahead of the last hidden units.
	Bypass bool
	// Squash passes the outputs through a sigmoid, after multiplying them by Gain.
	Squash bool
	Gain   float64
	// Scalars counts the trainable numbers outside the layers.
	Scalars int
}

// Output is the symbol of the net's kth output. Formulas may differentiate it
// once in time and twice in space.
func Output(k int) expr.Symbol { return expr.Symbol{Name: fmt.Sprint("#out", k), Kind: expr.Field} }

// Scalar is the symbol of the kth trainable number.
func Scalar(k int) expr.Symbol { return expr.Symbol{Name: fmt.Sprint("#scalar", k)} }

// A Layer locates one dense layer in the weight vector.
type Layer struct{ In, Out, Matrix, Bias int }

// Layers returns the hidden layers and then the output layer.
func (n *Net) Layers() []Layer {
	layers := make([]Layer, len(n.Hidden)+1)
	in, at := len(n.Inputs), 0
	for i := range layers {
		out := n.Outputs
		if i < len(n.Hidden) {
			out = n.Hidden[i]
		} else if n.Bypass {
			in += len(n.Inputs)
		}
		layers[i] = Layer{In: in, Out: out, Matrix: at, Bias: at + in*out}
		in, at = out, at+(in+1)*out
	}
	return layers
}

// Size returns the number of weights.
func (n *Net) Size() int { return n.Layers()[len(n.Hidden)].Bias + n.Outputs + n.Scalars }

// weights is the weight vector of each member, cut into its parts.
type weights struct {
	matrices, biases, scalars []*graph.Node
}

func (n *Net) unpack(theta *graph.Node) weights {
	members := theta.Shape().Dim(0)
	cut := func(at, rows, columns int) *graph.Node {
		return graph.Reshape(span(theta, 1, at, at+rows*columns), members, rows, columns)
	}
	var w weights
	for _, l := range n.Layers() {
		w.matrices = append(w.matrices, cut(l.Matrix, l.Out, l.In))
		w.biases = append(w.biases, cut(l.Bias, l.Out, 1))
	}
	for k := range n.Scalars {
		w.scalars = append(w.scalars, cut(n.Size()-n.Scalars+k, 1, 1))
	}
	return w
}
