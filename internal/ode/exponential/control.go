package exponential

import "math"

// The control of the Adams method's step and order.
const (
	// target is the error aimed at, relative to the tolerance, so that few steps fail.
	target = 0.3
	// maxGrowth keeps the spacing of the history even enough for stability.
	// While the order first rises, errors are far below the tolerance and startingGrowth holds.
	maxGrowth, startingGrowth = 2, 4
	// A smaller change of step than these does not repay computing the tables again.
	leastGain, leastLoss = 1.1, 0.9
	// A failed step is cut by a factor in this range.
	leastCut, mostCut = 0.8, 0.1
	// restartFailures in a row suggest that N is not smooth, so the order returns to 1.
	restartFailures = 3
	// reviewEvery is the number of steps between reviews of the order, each of which reads the whole history.
	reviewEvery = 4
	// A step below this share of the wanted one, as forced by a stop, is a sliver.
	// It says nothing of the step or order, and must not crowd the history.
	sliver = 0.125
	// shortestStep ends the search for a step at time 0, where any is resolved.
	shortestStep = 1e-200
)

// firstStep returns a step whose error at order 1, about (h/T)², is near the
// tolerance. T is the time in which v changes by its scale, or the limit if that is less.
func (m *adams) firstStep(s *state, limit float64) float64 {
	squares, nonlinear := make([]float64, s.Parts), m.rate(s)
	for part := range squares {
		for i := part * s.partSize; i < (part+1)*s.partSize; i++ {
			rate := s.Linear[i]*s.v[i] + nonlinear[i]
			squares[part] += rate * rate
		}
	}
	time := min(1/m.norm(squares), limit)
	if math.IsInf(time, 1) {
		time = 1
	}
	return max(math.Sqrt(m.Tol)*time, 2*resolution(s.t))
}

// crowded reports whether the latest sample follows the one before by only a sliver.
func (m *adams) crowded() bool {
	return len(m.history) > 1 && m.history[0].t-m.history[1].t < sliver*m.wanted
}

func (m *adams) reviewIsDue(h float64, failures int) bool {
	return failures > 0 || h >= sliver*m.wanted && (!m.settled || m.age+1 >= reviewEvery)
}

// growth returns the factor on the step that brings the error at an order to the target.
func growth(err float64, order int) float64 { return math.Pow(target/err, 1/float64(order+1)) }

// accept chooses the step and order that follow an accepted step h.
func (m *adams) accept(h float64, errors [3]float64, failures int) {
	if h < sliver*m.wanted {
		return
	}
	m.age++
	factor, most := growth(errors[sameOrder], m.order), float64(maxGrowth)
	lower, higher := growth(errors[lowerOrder], m.order-1), growth(errors[higherOrder], m.order+1)
	if lower > 0 || higher > 0 {
		m.age = 0
	}
	switch {
	case m.order > 1 && errors[lowerOrder] < errors[sameOrder] || lower > factor && factor < maxGrowth:
		m.order, factor, m.settled = m.order-1, lower, true
	case higher > factor:
		m.order, factor = m.order+1, higher
	case !m.settled && m.order < maxOrder && factor > maxGrowth:
		m.order, most = m.order+1, startingGrowth
	default:
		m.settled = m.settled || m.order > 1
	}
	if failures > 0 {
		most = 1
	}
	// A step that a stop has cut short lowers the wanted one only by its error, not by the limit on growth.
	switch next := h * min(factor, most); {
	case next > leastGain*m.wanted:
		m.wanted = next
	case h*factor < leastLoss*m.wanted:
		m.wanted = h * factor
	}
}

// reject chooses the step and order with which to try again after a failure at h.
func (m *adams) reject(h float64, errors [3]float64, failures int) {
	m.settled = m.settled || len(m.history) > 1
	m.wanted = h * min(leastCut, max(mostCut, growth(errors[sameOrder], m.order)))
	switch {
	case failures+1 >= restartFailures:
		m.order = 1
	case errors[lowerOrder] < errors[sameOrder]:
		m.order--
	}
}
