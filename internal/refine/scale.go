// Package refine turns a sequence of ever finer discretisations into an estimate
// of the error of the last, and says what such errors are relative to. A [Sweep]
// refines the sampling of a parameter in the same way.
package refine

import "github.com/rdlab-go/rdlab/internal/numeric"

// PointFactor is how many tolerances the error at a requested point may reach.
const PointFactor = 10

// roundings is the least error that a tolerance can ask for, in roundings of the
// largest magnitude.
const roundings = 1000

// Scale returns the size against which the errors of a quantity with values from
// lo to hi are judged: the smaller of its largest magnitude and its range, so that
// an offset does not hide a signal. It is large enough that the tolerance stays
// above rounding, and is 0 only if the quantity is.
func Scale(lo, hi, tol float64) float64 {
	magnitude := max(-lo, hi)
	return min(magnitude, max(hi-lo, roundings*numeric.Epsilon*magnitude/tol))
}
