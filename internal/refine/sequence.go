package refine

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A Difference is the distance between a result and the one before it.
type Difference struct {
	Size       float64
	Refinement float64 // by which the spacing was divided; more than 1
}

// A Sequence holds the differences between ever finer results.
type Sequence []Difference

// Regularity says how far the order of convergence that is observed may be trusted.
// A slow part of the error can hide under a fast one.
type Regularity struct {
	// Order is the highest that is assumed to continue.
	Order float64
	// Erratic, if not 0, is the highest order that one refinement can truly show.
	// A smaller difference is put down to chance, as when a corner of the solution
	// falls differently on two grids.
	Erratic float64
}

const (
	// safety is Roache's factor for an estimate from three grids.
	safety = 1.25
	// leastOrder is assumed when a lower one is observed. It makes the error four differences.
	leastOrder = 0.32
)

// predict returns the last difference that the one before it implies, if errors
// fall as the spacing to some order.
func (s Sequence) predict(order float64) float64 {
	before, last := s[len(s)-2], s[len(s)-1]
	return before.Size / (math.Pow(before.Refinement, order) - 1) * (1 - math.Pow(last.Refinement, -order))
}

// Last returns the size of the last difference.
func (s Sequence) Last() float64 { return s[len(s)-1].Size }

// Order returns the order that the last two differences show, from leastOrder to at most limit.
func (s Sequence) Order(limit float64) float64 {
	if len(s) < 2 {
		return leastOrder
	}
	order, _ := numeric.Bisect(leastOrder, max(limit, leastOrder), func(p float64) bool { return s.predict(p) >= s.Last() })
	return order
}

// Converges reports whether the last two differences show at least this order.
func (s Sequence) Converges(order float64) bool { return len(s) > 1 && s.Last() < s.predict(order) }

// Settled reports whether the results are seen to converge, or else agree to
// within a negligible distance.
func (s Sequence) Settled(negligible float64) bool {
	return s.Converges(leastOrder) || len(s) > 1 && s.Last() < negligible
}

// Error returns the error of the last result, by Richardson's argument: if errors
// fall by a ratio q from one result to the next, it is the last difference over q - 1.
func (s Sequence) Error(r Regularity) float64 {
	last := s[len(s)-1]
	if r.Erratic > 0 && len(s) > 1 {
		last.Size = max(last.Size, s.predict(r.Erratic))
	}
	return safety * last.Size / (math.Pow(last.Refinement, s.Order(r.Order)) - 1)
}
