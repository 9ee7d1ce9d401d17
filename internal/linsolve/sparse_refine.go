package linsolve

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/vector"
)

// Pivots come from the diagonal, or at best from a front's pivot block, and may be
// small when the matrix is far from singular. Large multipliers show this, and
// iterative refinement repairs it.
const (
	// safeMultiplier is the largest multiplier that is trusted untested. Rounding
	// errors grow by about this factor.
	safeMultiplier = 100
	// refinedError is the backward error at which refinement stops: what rounding
	// leaves in the factors of a large front.
	refinedError = 1e-14
	// acceptedError is the backward error above which a factorisation is refused.
	// It is well below leastPivot, so a raised pivot cannot pass unrepaired.
	acceptedError = 1e-11
	// acceptedChange bounds what one more step may change, relative to the solution.
	// If a raised pivot hides a singular matrix, every step adds the same null vector.
	acceptedChange = 1e-3
	// maxRefinements bounds the cost of a solve.
	maxRefinements = 5
	// underflow is the size of a row's terms below which their roundings are subnormal.
	underflow = 0x1p-970
)

// probe reports whether refinement gives an accurate solution for a trial right-hand side.
func (s *Sparse) probe() bool {
	for i := range s.rhs {
		_, fraction := math.Modf(float64(i) * math.Phi) // follows no period of the grid
		s.rhs[i] = (1 + fraction) / s.scale[i]
	}
	copy(s.trial, s.rhs)
	s.substitute(s.trial)
	backwardError := s.refine(s.trial)
	s.substitute(s.correction)
	return backwardError <= acceptedError && vector.MaxAbs(s.correction) <= acceptedChange*vector.MaxAbs(s.trial)
}

// refine improves x as a solution for s.rhs while that halves its backward error.
func (s *Sparse) refine(x []float64) (backwardError float64) {
	previous := math.Inf(1)
	backwardError = s.residual(x)
	for step := 0; backwardError > refinedError && backwardError < previous/2 && step < maxRefinements; step++ {
		s.substitute(s.correction)
		for i, d := range s.correction {
			x[i] += d
		}
		previous, backwardError = backwardError, s.residual(x)
	}
	return backwardError
}

// residual sets s.correction to the residual of x, and returns the componentwise
// backward error: the largest ratio of a row's residual to the sum of its terms' magnitudes.
func (s *Sparse) residual(x []float64) (backwardError float64) {
	for i, scale := range s.scale {
		own := massAt(s.Mass, i) * x[i]
		sum, size := scale*(s.rhs[i]-own), scale*(math.Abs(s.rhs[i])+math.Abs(own))
		for e := s.pattern.RowStart[i]; e < s.pattern.RowStart[i+1]; e++ {
			term := s.values[e] * x[s.pattern.Columns[e]]
			sum -= term
			size += math.Abs(term)
		}
		s.correction[i] = sum / scale
		backwardError = max(backwardError, math.Abs(sum)/(size+underflow))
	}
	return backwardError
}
