package train

import (
	"github.com/gomlx/gomlx/core/graph"
)

// A jet is an array with its derivatives, one for each channel; the value is
// channel 0. Channel c is a linear differential operator
//
//	L = Σ bᵢ ∂ᵢ + Σ q ∂ᵢ∂ⱼ,
//
// which passes through a dense layer as it is, and through an activation as
//
//	L σ(a) = σ′(a) L a + σ″(a) Σ q (∂ᵢa)(∂ⱼa).
//
// So u_t - D u_xx costs two channels beside the value: itself, and u_x.
type jet []*graph.Node

// A pair is one second-order term q ∂ᵢ∂ⱼ of a channel, where ∂ᵢ and ∂ⱼ are
// first-order channels.
type pair[V any] struct {
	channel, i, j int
	q             V
}

// A pass is one forward evaluation of a Net, kept for its adjoint.
type pass struct {
	net     *Net
	weights weights
	pairs   []pair[*graph.Node]
	inputs  []jet // of each layer
	bends   []bend
	output  jet
}

// A bend is an activation applied to the jet a.
type bend struct {
	a         jet
	s         slopes
	quadratic jet // Σ q (∂ᵢa)(∂ⱼa)
}

func forward(net *Net, w weights, h jet, pairs []pair[*graph.Node]) *pass {
	p := &pass{net: net, weights: w, pairs: pairs}
	for l, matrix := range w.matrices {
		if l == len(net.Hidden) && net.Bypass {
			h = p.inputs[0].above(h)
		}
		p.inputs = append(p.inputs, h)
		a := h.times(matrix)
		a[0] = graph.Add(a[0], w.biases[l])
		switch {
		case l < len(net.Hidden):
			h = p.activate(a, Activations[net.Activation](a[0]))
		case net.Squash:
			a = a.scaled(net.Gain)
			h = p.activate(a, sigmoid(graph.Logistic(a[0])))
		default:
			h = a
		}
	}
	p.output = h
	return p
}

func (p *pass) activate(a jet, s slopes) jet {
	b := bend{a: a, s: s, quadratic: make(jet, len(a))}
	for _, t := range p.pairs {
		b.quadratic[t.channel] = sum(b.quadratic[t.channel], product(t.q, a[t.i], a[t.j]))
	}
	p.bends = append(p.bends, b)
	h := jet{s[0]}
	for c := 1; c < len(a); c++ {
		h = append(h, sum(product(s[1], a[c]), product(s[2], b.quadratic[c])))
	}
	return h
}

// adjoint takes the derivative of some quantity with respect to the output jet,
// at each point. It returns its derivative with respect to each layer's jet
// before the activation, and to the values of the inputs.
func (p *pass) adjoint(dh jet) (layers []jet, inputs *graph.Node) {
	layers = make([]jet, len(p.inputs))
	for l := len(layers) - 1; l >= 0; l-- {
		da := dh
		if l < len(p.bends) {
			da = p.bends[l].adjoint(dh, p.pairs)
		}
		if l == len(p.net.Hidden) && p.net.Squash {
			da = da.scaled(p.net.Gain)
		}
		layers[l] = da
		// Left to itself, a backend would transpose the large operand.
		dh = da.times(graph.Transpose(p.weights.matrices[l], 1, 2))
		if width := len(p.net.Inputs); l == len(p.net.Hidden) && p.net.Bypass {
			inputs = span(dh[0], 1, 0, width)
			dh = mapped(dh, func(a *graph.Node) *graph.Node { return span(a, 1, width, width+p.net.Hidden[l-1]) })
		}
	}
	return layers, sum(inputs, dh[0])
}

func (b bend) adjoint(dh jet, pairs []pair[*graph.Node]) jet {
	da := make(jet, len(dh))
	var second, third *graph.Node // what multiplies σ″ and σ‴ in the value's adjoint
	for c := range dh {
		da[c] = product(b.s[1], dh[c])
		if c > 0 {
			second = sum(second, product(b.a[c], dh[c]))
			third = sum(third, product(b.quadratic[c], dh[c]))
		}
	}
	da[0] = sum(da[0], product(b.s[2], second), product(b.s[3], third))
	for _, t := range pairs {
		through := product(b.s[2], dh[t.channel])
		if t.i == t.j {
			da[t.i] = sum(da[t.i], product(graph.MulScalar(t.q, 2), b.a[t.i], through))
			continue
		}
		da[t.i] = sum(da[t.i], product(t.q, b.a[t.j], through))
		da[t.j] = sum(da[t.j], product(t.q, b.a[t.i], through))
	}
	return da
}

func (h jet) times(matrix *graph.Node) jet {
	return mapped(h, func(a *graph.Node) *graph.Node { return times(matrix, a) })
}

func (h jet) scaled(factor float64) jet {
	result := make(jet, len(h))
	for c := range h {
		if result[c] = h[c]; h[c] != nil && factor != 1 {
			result[c] = graph.MulScalar(h[c], factor)
		}
	}
	return result
}

// above returns the units of h followed by those of g.
func (h jet) above(g jet) jet {
	result := make(jet, len(h))
	for c := range h {
		result[c] = graph.Concatenate(mapped([]jet{h, g}, func(part jet) *graph.Node {
			if part[c] == nil {
				return zeros(part[0], part[0].Shape().Dimensions...)
			}
			return filled(part[c], part[0].Shape().Dimensions...)
		}), 1)
	}
	return result
}
