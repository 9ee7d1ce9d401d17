package linsolve

import (
	"iter"
	"math"
)

// Chebyshev is the iteration for a matrix whose eigenvalues lie between 1 and
// 1 + Spread. It needs no inner products and no matrix, only residuals.
type Chebyshev struct {
	Spread    float64
	Reduction float64 // by which the error is to fall in every mode
}

// leastSpread keeps the interval wide enough to hold slightly complex eigenvalues.
const leastSpread = 0.1

func (c Chebyshev) interval() (centre, half float64) {
	half = max(c.Spread, leastSpread) / 2
	return 1 + half, half
}

// Iterations returns how many it takes, which grows as the root of the spread.
func (c Chebyshev) Iterations() float64 {
	centre, half := c.interval()
	return math.Ceil(math.Acosh(c.Reduction) / math.Acosh(centre/half))
}

// Weights yields those of each iteration: the next iterate is the current one,
// plus step times its residual, plus momentum times the last change.
func (c Chebyshev) Weights() iter.Seq2[float64, float64] {
	return func(yield func(step, momentum float64) bool) {
		centre, half := c.interval()
		sigma, rho := centre/half, half/centre
		step, momentum := 1/centre, 0.0
		for n := c.Iterations(); n > 0 && yield(step, momentum); n-- {
			momentum = rho / (2*sigma - rho)
			rho = 1 / (2*sigma - rho)
			step = 2 * rho / half
		}
	}
}
