package fit

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// A function's roughness is the sum of its squared second differences at the
// knots. The weight of that penalty is chosen by marginal likelihood, from a
// geometric sequence about the weight at which the penalty and the data have
// equal traces.
const (
	// firstPenalty keeps a function nearly straight while the search is far away.
	firstPenalty = 1e2
	// Between these limits a function goes from unconstrained to straight.
	minPenalty, maxPenalty = 1e-7, 1e4
	// penaltyRatio is too small a step to change a curve visibly.
	penaltyRatio = 1.5
)

var secondDifference = [3]float64{1, -2, 1}

// curvature returns the second difference that starts at knot k.
func curvature(values []float64, k int) (sum float64) {
	for i, c := range secondDifference {
		sum += c * values[k+i]
	}
	return sum
}

// roughness returns the penalty of all the functions.
func (m *model) roughness(values []float64) (sum float64) {
	for _, t := range m.targets {
		for k := 0; t.function != nil && k < knots-2; k++ {
			sum += t.function.penalty * math.Pow(curvature(t.of(values), k), 2)
		}
	}
	return sum
}

// addPenalty adds a function's roughness, with a weight, to the normal equations.
func (m *model) addPenalty(hessian *mat.SymDense, gradient *mat.VecDense, t target, values []float64, weight float64) {
	for k := t.from; k < t.to-2; k++ {
		var slopes [3]float64
		for i, c := range secondDifference {
			slopes[i] = c * m.unknowns[k+i].scale(values[k+i])
			gradient.SetVec(k+i, gradient.AtVec(k+i)-weight*slopes[i]*curvature(values, k))
			for j := range i + 1 {
				hessian.SetSym(k+i, k+j, hessian.At(k+i, k+j)+weight*slopes[i]*slopes[j])
			}
		}
	}
}

// balance returns the weight at which a function's penalty and the data have equal traces.
func (m *model) balance(o *optimum, t target) float64 {
	penalty := mat.NewSymDense(len(o.values), nil)
	m.addPenalty(penalty, mat.NewVecDense(len(o.values), nil), t, o.values, 1)
	return (mat.Trace(o.gram.SliceSym(t.from, t.to)) + m.resolution()) / mat.Trace(penalty)
}

// startSmoothing gives a first weight to each function that has none.
func (m *model) startSmoothing(o *optimum) {
	for _, t := range m.targets {
		if t.function != nil && t.function.penalty == 0 {
			t.function.penalty = firstPenalty * m.balance(o, t)
		}
	}
}

// chooseSmoothing gives each function in turn the weight that is most probable in
// the linearised fit, and reports whether any changed notably.
func (m *model) chooseSmoothing(o *optimum) (changed bool) {
	if !m.hasFunctions() {
		return false
	}
	// Correlated noise would pass for detail of a curve, unless it counts as larger.
	m.assess(o, nil)
	m.inflation = o.inflation
	for _, t := range m.targets {
		if t.function == nil {
			continue
		}
		f, balance := t.function, m.balance(o, t)
		old := f.penalty
		best, least := old, math.Inf(1)
		for f.penalty = minPenalty * balance; f.penalty <= maxPenalty*balance; f.penalty *= penaltyRatio {
			if deviance := m.marginalDeviance(o, f); deviance < least {
				best, least = f.penalty, deviance
			}
		}
		f.penalty = old
		if max(best/old, old/best) > penaltyRatio {
			f.penalty, changed = best, true
		}
	}
	return changed
}

// marginalDeviance returns -2 log of the posterior density of the logarithm of a
// function's penalty, with the unknowns integrated out. The prior is uniform in
// the size of the curvature, 1/√penalty. Without it, weak data would often choose
// a straight line, with a band too narrow to hold a curve.
func (m *model) marginalDeviance(o *optimum, f *function) float64 {
	hessian, gradient := m.normalEquations(o)
	floor := m.resolution()
	for j := range o.values {
		hessian.SetSym(j, j, hessian.At(j, j)+floor)
	}
	var cholesky mat.Cholesky
	var step mat.VecDense
	if !cholesky.Factorize(hessian) || cholesky.SolveVecTo(&step, gradient) != nil {
		return math.Inf(1)
	}
	variance := m.inflation*m.variance(o) + floor
	return (m.cost(&o.trial)-mat.Dot(&step, gradient))/variance + cholesky.LogDet() - (knots-3)*math.Log(f.penalty)
}
