package train

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/internal/backend"
)

// GaussNewton is Levenberg-Marquardt with geodesic acceleration (Transtrum and
// Sethna, 2012), for one member on fixed points. With residuals r, Jacobian J
// and A = JᵀJ + λI, it steps by v + a/2, where
//
//	A v = -Jᵀr,   A a = -Jᵀ r_vv,
//
// and r_vv is the second derivative of r along v. The correction lets steps
// follow the narrow curved valleys of a network's loss.
type GaussNewton struct {
	Theta   []float64
	Loss    float64
	Damping float64 // λ; 0 starts it from the size of JᵀJ

	objective *Objective
	streak    int       // steps in a row that needed no second try
	gram      []float64 // JᵀJ, lower triangle
	gradient  []float64 // Jᵀr
	linear    [][]*tensors.Tensor
	factor    *cholesky
}

// NewGaussNewton starts from the weights theta.
func NewGaussNewton(o *Objective, theta []float64) *GaussNewton {
	n := len(theta)
	return &GaussNewton{Theta: theta, objective: o, gram: make([]float64, n*n), factor: newCholesky(n, o.Workers)}
}

// Step takes one iteration. It reports false if no damping lowers the loss.
func (gn *GaussNewton) Step() bool {
	gn.linearize()
	defer func() { backend.Free(slices.Concat(gn.linear...)...) }()
	n, largest := len(gn.Theta), 0.0
	for i := range n {
		largest = max(largest, gn.gram[i*n+i])
	}
	if sum := largest + gn.Loss; math.IsNaN(sum) || math.IsInf(sum, 0) || largest == 0 {
		return false
	}
	if gn.Damping == 0 {
		gn.Damping = 1e-2 * largest
	}
	for gn.Damping = max(gn.Damping, 1e-19*largest); gn.Damping < 1e6*largest; {
		if !gn.factor.factorize(gn.gram, gn.Damping) {
			gn.Damping, gn.streak = gn.Damping*4, 0
			continue
		}
		velocity := gn.descend(gn.gradient)
		acceleration := gn.descend(gn.curvature(velocity))
		if !(floats.Norm(acceleration, 2) <= 1.5*floats.Norm(velocity, 2)) {
			gn.Damping, gn.streak = gn.Damping*2, 0
			continue
		}
		trial := floats.AddTo(make([]float64, n), gn.Theta, velocity)
		floats.AddScaled(trial, 0.5, acceleration)
		if loss := gn.objective.Loss(trial); loss < gn.Loss {
			gn.Theta, gn.Loss, gn.Damping = trial, loss, gn.Damping/gn.relief()
			return true
		}
		gn.Damping, gn.streak = gn.Damping*3, 0
	}
	gn.Damping = 0
	return false
}

// relief returns what a success divides the damping by: more after a run of them.
func (gn *GaussNewton) relief() float64 {
	gn.streak++
	return float64(min(1+gn.streak, 6))
}

// descend returns -A⁻¹b.
func (gn *GaussNewton) descend(b []float64) []float64 {
	x := floats.ScaleTo(make([]float64, len(b)), -1, b)
	gn.factor.solve(x)
	return x
}

// bands cuts the rows of JᵀJ, so that little above its diagonal is computed.
func (gn *GaussNewton) bands() (edges []int) {
	n := len(gn.Theta)
	count := min(max(n/64, 1), 8)
	if gn.objective.Compiled {
		count = 1
	}
	for b := range count {
		edges = append(edges, n*b/count&^7)
	}
	return append(edges, n)
}

// linearize forms JᵀJ and Jᵀr on the device, and leaves Jᵀ and r there.
func (gn *GaussNewton) linearize() {
	o, n, edges := gn.objective, len(gn.Theta), gn.bands()
	weights := o.tensor(gn.Theta)
	defer backend.Free(weights)
	outs := make([][]*tensors.Tensor, len(o.jobs()))
	o.run("linearize", func(t *term, in []*graph.Node) []*graph.Node {
		tile := t.evaluate(in[0], in[1])
		r, jt := tile.residuals(), tile.jacobian()
		out := []*graph.Node{r, jt, timesTransposed(r, r), timesTransposed(jt, r)}
		for b, to := range edges[1:] {
			out = append(out, timesTransposed(span(jt, 1, edges[b], to), span(jt, 1, 0, to)))
		}
		return out
	}, func(i int, j job, p *backend.Program) { outs[i] = p.Run(weights, j.columns) })

	parallel(o.Workers, len(edges)-1, func(b int) {
		from, to := edges[b], edges[b+1]
		clear(gn.gram[from*n : to*n])
		for _, out := range outs {
			tensors.MustConstFlatData(out[4+b], func(band []float64) {
				for i := from; i < to; i++ {
					floats.Add(gn.gram[i*n:][:i+1], band[(i-from)*to:][:i+1])
				}
			})
		}
	})
	gn.Loss, gn.gradient, gn.linear = 0, make([]float64, n), nil
	for _, out := range outs {
		gn.linear = append(gn.linear, out[:2])
		gn.Loss += backend.Floats(out[2])[0]
		backend.AddTo(gn.gradient, out[3])
		backend.Free(out[2:]...)
	}
}

// curvature returns Jᵀ r_vv, from r(θ + hv) = r + hJv + h² r_vv/2.
func (gn *GaussNewton) curvature(velocity []float64) []float64 {
	const h = 0.1
	o := gn.objective
	weights, direction := o.tensor(gn.Theta), o.tensor(velocity)
	defer backend.Free(weights, direction)
	parts := make([][]float64, len(gn.linear))
	o.run("curvature", func(t *term, in []*graph.Node) []*graph.Node {
		theta, step, columns, r, jt := in[0], graph.MulScalar(in[1], h), in[2], in[3], in[4]
		moved := t.evaluate(graph.Add(theta, step), columns).residuals()
		rest := graph.Sub(graph.Sub(moved, r), times(graph.InsertAxes(step, 1), jt))
		return []*graph.Node{timesTransposed(jt, graph.MulScalar(rest, 2/(h*h)))}
	}, func(i int, j job, p *backend.Program) {
		out := p.Run(weights, direction, j.columns, gn.linear[i][0], gn.linear[i][1])
		parts[i] = backend.Floats(out[0])
		backend.Free(out...)
	})
	for _, part := range parts[1:] {
		floats.Add(parts[0], part)
	}
	return parts[0]
}
