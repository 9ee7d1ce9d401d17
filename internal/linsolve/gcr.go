package linsolve

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// An Operator sets dst to a function of v.
type Operator func(dst, v []float64)

// GCR is the generalised conjugate residual method of Eisenstat, Elman and Schultz.
// Like GMRES it minimises the residual over a Krylov space, but its preconditioner
// may differ from one iteration to the next. The zero value is ready for systems of one size.
type GCR struct {
	directions, images [][]float64 // the images are orthonormal
	residual           []float64
}

// restart is the number of directions that are kept.
const restart = 40

// Solve sets x to an approximate solution of A x = b. It stops when the residual has
// fallen by a factor of tol, after the most iterations, or when it stalls, and returns
// the factor reached. That is NaN if an operator gives no finite value.
func (g *GCR) Solve(x, b []float64, a, precondition Operator, tol float64, most int) (reduction float64, iterations int) {
	const stalled = 0.9 // the reduction between two restarts that is not worth another
	clear(x)
	g.residual = append(g.residual[:0], b...)
	first, atRestart := floats.Norm(b, 2), 1.0
	if first == 0 {
		return 0, 0
	}
	for reduction = 1; reduction > tol && iterations < most; iterations++ {
		k := iterations % restart
		if k == 0 && iterations > 0 {
			if reduction > stalled*atRestart {
				break
			}
			atRestart = reduction
		}
		if k == len(g.directions) {
			g.directions, g.images = append(g.directions, make([]float64, len(b))), append(g.images, make([]float64, len(b)))
		}
		z, w := g.directions[k], g.images[k]
		precondition(z, g.residual)
		a(w, z)
		for j, earlier := range g.images[:k] {
			c := floats.Dot(w, earlier)
			floats.AddScaled(w, -c, earlier)
			floats.AddScaled(z, -c, g.directions[j])
		}
		size := floats.Norm(w, 2)
		if size == 0 {
			break
		}
		floats.Scale(1/size, w)
		floats.Scale(1/size, z)
		c := floats.Dot(g.residual, w)
		floats.AddScaled(x, c, z)
		floats.AddScaled(g.residual, -c, w)
		reduction = floats.Norm(g.residual, 2) / first
	}
	if math.IsInf(first, 0) {
		return math.NaN(), iterations
	}
	return reduction, iterations
}
