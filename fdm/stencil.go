package fdm

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/vector"
)

// weights returns the weights that give the m-th derivative, at x, of the
// polynomial through values at the nodes.
func weights(nodes []float64, x float64, m int) []float64 {
	w, taylor := make([]float64, len(nodes)), make([]float64, m+1)
	for j, xj := range nodes {
		// Multiply out the j-th Lagrange polynomial about x, keeping its derivatives.
		clear(taylor)
		taylor[0] = 1
		denominator := 1.0
		for k, xk := range nodes {
			if k == j {
				continue
			}
			for d := m; d > 0; d-- {
				taylor[d] = taylor[d]*(x-xk) + float64(d)*taylor[d-1]
			}
			taylor[0] *= x - xk
			denominator *= xj - xk
		}
		w[j] = taylor[m] / denominator
	}
	return w
}

// run returns the n numbers first, first+1, ...
func run(first float64, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = first + float64(i)
	}
	return values
}

// central returns the stencil for the first or second derivative at a node.
func (a axis) central(order, m int) []vector.Pair {
	r := order / 2
	w := weights(run(float64(-r), order+1), 0, m)
	pairs := make([]vector.Pair, r)
	for k := 1; k <= r; k++ {
		pairs[r-k] = vector.Pair{Weight: w[r+k] / math.Pow(a.h, float64(m)), A: k * a.stride, B: -k * a.stride}
	}
	return pairs
}

// staggered returns the stencil for the m-th derivative midway between the
// elements at shift and shift+1, from the given number of points.
func (a axis) staggered(points, m, shift int) []vector.Pair {
	r := points / 2
	w := weights(run(float64(1-r), points), 0.5, m)
	pairs := make([]vector.Pair, r)
	for k := 1; k <= r; k++ {
		pairs[r-k] = vector.Pair{Weight: w[r-1+k] / math.Pow(a.h, float64(m)), A: (shift + k) * a.stride, B: (shift + 1 - k) * a.stride}
	}
	return pairs
}

// mixed returns the stencil for u_xy, the product of two first derivatives.
func (g *grid) mixed() (pairs []vector.Pair) {
	for _, p := range g.axes[0].central(g.order, 1) {
		for _, q := range g.axes[1].central(g.order, 1) {
			w := p.Weight * q.Weight
			pairs = append(pairs, vector.Pair{Weight: w, A: p.A + q.A, B: p.B + q.B}, vector.Pair{Weight: -w, A: p.A + q.B, B: p.B + q.A})
		}
	}
	return pairs
}

// response returns the magnitude by which a first or second derivative
// multiplies the wave that turns by theta from one element to the next.
func (a axis) response(pairs []vector.Pair, m int, theta float64) (sum float64) {
	for _, p := range pairs {
		phase := theta * float64(p.A-p.B) / float64(2*a.stride)
		if m == 1 {
			sum += 2 * p.Weight * math.Sin(phase)
		} else {
			sum += 2 * p.Weight * (1 - math.Cos(phase))
		}
	}
	return sum
}
