package grid

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/vector"
)

// Central returns the stencil for the m-th derivative, from the nodes within
// reach of the central one, with the highest accuracy that they allow. A spacing
// of 1 gives an undivided difference.
func Central(reach, m, stride int, spacing float64) []vector.Pair {
	return Pairs(numeric.Lagrange(nil, Offsets(float64(-reach), 2*reach+1), 0, m), reach, -reach, stride, math.Pow(spacing, float64(-m)))
}

// Pairs folds the weights of the nodes from first to last, which are symmetric or
// antisymmetric, into the pairs of a stencil, times a factor. The outermost comes first.
func Pairs(weights []float64, last, first, stride int, factor float64) []vector.Pair {
	pairs := make([]vector.Pair, len(weights)/2)
	for k := range pairs {
		pairs[k] = vector.Pair{Weight: factor * weights[len(weights)-1-k], A: (last - k) * stride, B: (first + k) * stride}
	}
	return pairs
}

// Offsets returns the n numbers first, first+1, ...
func Offsets(first float64, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = first + float64(i)
	}
	return values
}

// Roughness sets profile to the largest magnitude, at each node along axis k, of
// the undivided difference of an even order of a field. Nodes too near an end take
// that of the nearest which is not. For a smooth field it falls as the spacing to that order.
func (g *Grid) Roughness(profile, field []float64, k, order int) {
	reach, n := order/2, g.Axes[k].Nodes
	clear(profile)
	if n <= order {
		return
	}
	field = g.inside(field, math.NaN()) // A difference that reaches outside a shape does not count.
	stencil, line := Central(reach, order, g.Axes[k].Stride, 1), make([]float64, g.Axes[0].Nodes)
	for _, at := range g.Rows {
		if k == 0 {
			inner := profile[reach : n-reach]
			vector.Even(line[:len(inner)], field, at+reach, stencil)
			for i, v := range line[:len(inner)] {
				if v := math.Abs(v); v > inner[i] {
					inner[i] = v
				}
			}
		} else if i := g.NodeAt(at)[k]; i >= reach && i < n-reach {
			vector.Even(line, field, at, stencil)
			if g.Outside != nil {
				profile[i] = max(profile[i], numeric.Largest(line))
				continue
			}
			profile[i] = max(profile[i], vector.MaxAbs(line))
		}
	}
	vector.Fill(profile[:reach], profile[reach])
	vector.Fill(profile[n-reach:], profile[n-reach-1])
}
