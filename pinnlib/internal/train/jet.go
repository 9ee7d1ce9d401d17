package train

import (
	"github.com/gomlx/gomlx/core/graph"
)

// A Jet is an array with its derivatives, one for each channel; the value is
// channel 0. Channel c is a linear differential operator
//
//	L = Σ bᵢ ∂ᵢ + Σ q ∂ᵢ∂ⱼ,
//
// which passes through a dense layer as it is, and through an activation as
//
//	L σ(a) = σ′(a) L a + σ″(a) Σ q (∂ᵢa)(∂ⱼa).
//
// So u_t - D u_xx costs two channels beside the value: itself, and u_x. A nil
// channel is zero.
type Jet []*graph.Node

// A Pair is one second-order term q ∂ᵢ∂ⱼ of a channel, where ∂ᵢ and ∂ⱼ are
// first-order channels.
type Pair[V any] struct {
	Channel, I, J int
	Q             V
}

// An activated holds a jet before and after an activation.
type activated struct {
	input, output Jet
	slopes        slopes
	pairs         []Pair[*graph.Node]
	quadratic     Jet // Σ q (∂ᵢa)(∂ⱼa), for the input a
}

func activate(a Jet, s slopes, pairs []Pair[*graph.Node]) activated {
	quadratic := make(Jet, len(a))
	for _, t := range pairs {
		quadratic[t.Channel] = sum(quadratic[t.Channel], product(t.Q, a[t.I], a[t.J]))
	}
	h := Jet{s[0]}
	for c := 1; c < len(a); c++ {
		h = append(h, sum(product(s[1], a[c]), product(s[2], quadratic[c])))
	}
	return activated{a, h, s, pairs, quadratic}
}

// adjoint turns a derivative with respect to the output into one with respect to the input.
func (v activated) adjoint(dh Jet) Jet {
	a, s, da := v.input, v.slopes, make(Jet, len(dh))
	var second, third *graph.Node // the factors of σ″ and σ‴ in the value's adjoint
	for c := range dh {
		da[c] = product(s[1], dh[c])
		if c > 0 {
			second = sum(second, product(a[c], dh[c]))
			third = sum(third, product(v.quadratic[c], dh[c]))
		}
	}
	da[0] = sum(da[0], product(s[2], second), product(s[3], third))
	for _, t := range v.pairs {
		through := product(s[2], dh[t.Channel])
		if t.I == t.J {
			da[t.I] = sum(da[t.I], product(graph.MulScalar(t.Q, 2), a[t.I], through))
			continue
		}
		da[t.I] = sum(da[t.I], product(t.Q, a[t.J], through))
		da[t.J] = sum(da[t.J], product(t.Q, a[t.I], through))
	}
	return da
}

func (h Jet) times(matrix *graph.Node) Jet {
	return mapped(h, func(a *graph.Node) *graph.Node { return times(matrix, a) })
}

func (h Jet) scaled(factor float64) Jet {
	result := make(Jet, len(h))
	for c := range h {
		result[c] = h[c]
		if h[c] != nil && factor != 1 {
			result[c] = graph.MulScalar(h[c], factor)
		}
	}
	return result
}

// above returns the units of h followed by those of g.
func (h Jet) above(g Jet) Jet {
	result := make(Jet, len(h))
	for c := range h {
		result[c] = graph.Concatenate(mapped([]Jet{h, g}, func(part Jet) *graph.Node {
			if part[c] == nil {
				return zeros(part[0], part[0].Shape().Dimensions...)
			}
			return filled(part[c], part[0].Shape().Dimensions...)
		}), 1)
	}
	return result
}
