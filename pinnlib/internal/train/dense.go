package train

import "github.com/gomlx/gomlx/core/graph"

// Dense is a stack of fully connected layers. Its weights are, for each layer, the
// matrix [out, in] and then the biases.
type Dense struct {
	Inputs     int
	Hidden     []int
	Outputs    int
	Activation Activation
	// Bypass shows the inputs to the output layer, ahead of the last hidden units.
	Bypass bool
	// Bounded passes the outputs through a sigmoid, after multiplying them by Gain.
	Bounded bool
	Gain    float64
}

// A Layer locates one dense layer in the weight vector.
type Layer struct{ In, Out, Matrix, Bias int }

// Layers returns the hidden layers and then the output layer.
func (d *Dense) Layers() []Layer {
	layers := make([]Layer, len(d.Hidden)+1)
	in, at := d.Inputs, 0
	for i := range layers {
		out := d.Outputs
		if i < len(d.Hidden) {
			out = d.Hidden[i]
		} else if d.Bypass {
			in += d.Inputs
		}
		layers[i] = Layer{In: in, Out: out, Matrix: at, Bias: at + in*out}
		in, at = out, at+(in+1)*out
	}
	return layers
}

// Size implements [Architecture].
func (d *Dense) Size() int { return d.Layers()[len(d.Hidden)].Bias + d.Outputs }

// A densePass holds what the adjoint needs of each layer.
type densePass struct {
	dense       *Dense
	matrices    []*graph.Node
	inputs      []Jet
	activations []activated
	output      Jet
}

// Forward implements [Architecture].
func (d *Dense) Forward(theta *graph.Node, h Jet, pairs []Pair[*graph.Node]) Pass {
	p := &densePass{dense: d}
	apply := func(a Jet, s slopes) Jet {
		p.activations = append(p.activations, activate(a, s, pairs))
		return p.activations[len(p.activations)-1].output
	}
	for l, layer := range d.Layers() {
		if l == len(d.Hidden) && d.Bypass {
			h = p.inputs[0].above(h)
		}
		matrix := matrixAt(theta, layer.Matrix, layer.Out, layer.In)
		p.matrices, p.inputs = append(p.matrices, matrix), append(p.inputs, h)
		a := h.times(matrix)
		a[0] = graph.Add(a[0], matrixAt(theta, layer.Bias, layer.Out, 1))
		switch {
		case l < len(d.Hidden):
			h = apply(a, Activations[d.Activation](a[0]))
		case d.Bounded:
			a = a.scaled(d.Gain)
			h = apply(a, sigmoid(graph.Logistic(a[0])))
		default:
			h = a
		}
	}
	p.output = h
	return p
}

func (p *densePass) Output() Jet { return p.output }

func (p *densePass) PullBack(seed Jet, r Reduction) (weights []*graph.Node, inputs *graph.Node) {
	adjoints, inputs := p.adjoint(seed)
	for l, layer := range p.dense.Layers() {
		var matrix *graph.Node
		for c, adjoint := range adjoints[l] {
			matrix = sum(matrix, r.Outer(adjoint, p.inputs[l][c]))
		}
		weights = append(weights, r.Block(matrix, layer.Out*layer.In), r.Block(r.Gather(adjoints[l][0]), layer.Out))
	}
	return weights, inputs
}

// adjoint takes the derivative of some quantity with respect to the output jet,
// at each point. It returns its derivative with respect to each layer's jet
// before the activation, and to the values of the inputs.
func (p *densePass) adjoint(dh Jet) (layers []Jet, inputs *graph.Node) {
	d := p.dense
	layers = make([]Jet, len(p.inputs))
	for l := len(layers) - 1; l >= 0; l-- {
		da := dh
		if l < len(p.activations) {
			da = p.activations[l].adjoint(dh)
		}
		if l == len(d.Hidden) && d.Bounded {
			da = da.scaled(d.Gain)
		}
		layers[l] = da
		// Left to itself, a backend would transpose the large operand.
		dh = da.times(graph.Transpose(p.matrices[l], 1, 2))
		if l == len(d.Hidden) && d.Bypass {
			inputs = span(dh[0], 1, 0, d.Inputs)
			dh = mapped(dh, func(a *graph.Node) *graph.Node { return span(a, 1, d.Inputs, d.Inputs+d.Hidden[l-1]) })
		}
	}
	return layers, sum(inputs, dh[0])
}
