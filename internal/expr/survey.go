package expr

import (
	"container/heap"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A Survey is a set of points that shows every large swing of a formula, however
// narrow. It is found by branch and bound: the box in which the formula is least
// well known is halved, until none can hide a swing.
type Survey struct {
	*Enclosure
	Samples []Sample
	Lo, Hi  float64     // of the values seen
	Cuts    [][]float64 // for each variable, the values at which boxes were halved
}

// A Sample is the value of a formula at a point.
type Sample struct {
	At    []float64
	Value float64
}

const (
	// swing is the share of a formula's range that counts as a feature.
	swing = 0.3
	// finestBox is the shortest side of a box, as a share of the domain's.
	finestBox = 1e-11
	// boxOverhead is the cost of handling a box, in operations.
	boxOverhead = 20
	// tieBreak makes the longest side win among cuts that narrow the bounds alike.
	tieBreak = 0.01
)

// Survey searches the domain with about so many operations.
func (c *Enclosure) Survey(domain Box, effort int) *Survey {
	s := &Survey{Enclosure: c, Lo: math.Inf(1), Hi: math.Inf(-1), Cuts: make([][]float64, len(domain))}
	boxes := &boxHeap{{domain, 1, s.Over(domain).Width()}}
	for ; effort > 0 && boxes.Len() > 0; effort -= c.Size() + boxOverhead {
		b := heap.Pop(boxes).(rankedBox)
		centre := make([]float64, len(domain))
		for k, v := range b.box {
			centre[k] = v.Middle()
		}
		if v := s.At(centre...); numeric.Finite(v) {
			s.Samples, s.Lo, s.Hi = append(s.Samples, Sample{centre, v}), min(s.Lo, v), max(s.Hi, v)
		}
		if b.width <= swing*(s.Hi-s.Lo) || b.width == 0 {
			break
		}
		if k, halves := s.split(b, domain); k >= 0 {
			s.Cuts[k] = append(s.Cuts[k], centre[k])
			heap.Push(boxes, halves[0])
			heap.Push(boxes, halves[1])
		}
	}
	return s
}

// split halves b along the variable that narrows the bounds most. It returns -1 if
// b is as small as a box gets.
func (s *Survey) split(b rankedBox, domain Box) (variable int, halves [2]rankedBox) {
	variable, best := -1, math.Inf(1)
	for k := range domain {
		length := b.box[k].Width() / domain[k].Width()
		if !s.Uses(k) || !(length >= finestBox) {
			continue
		}
		lower, upper := b.box.Halves(k)
		two := [2]rankedBox{{lower, b.size / 2, s.Over(lower).Width()}, {upper, b.size / 2, s.Over(upper).Width()}}
		score := -tieBreak * math.Log2(length)
		for _, half := range two {
			if half.width < b.width {
				score += half.width / b.width
			} else {
				score++
			}
		}
		if score < best {
			variable, best, halves = k, score, two
		}
	}
	return variable, halves
}

// Merge adds the samples of another survey of the same formula.
func (s *Survey) Merge(other *Survey) {
	s.Samples, s.Lo, s.Hi = append(s.Samples, other.Samples...), min(s.Lo, other.Lo), max(s.Hi, other.Hi)
}

// StandsOut reports whether a value is a swing away from all those between lo and hi.
func (s *Survey) StandsOut(value, lo, hi float64) bool {
	const rounding = 1e-12
	least := swing*(s.Hi-s.Lo) + rounding*max(s.Hi, -s.Lo)
	return value < lo-least || value > hi+least
}

// SwingsBetween reports whether a formula of one variable, between two values of
// it, stands far outside what it is at both.
func (s *Survey) SwingsBetween(from, to float64) bool {
	a, b := s.At(from), s.At(to)
	return slices.ContainsFunc(s.Samples, func(p Sample) bool {
		return from < p.At[0] && p.At[0] < to && s.StandsOut(p.Value, min(a, b), max(a, b))
	})
}

type rankedBox struct {
	box         Box
	size, width float64 // its share of the domain, and the width of the formula's bounds
}

// A boxHeap has the widest bounds on top, and the largest box among near equals.
type boxHeap []rankedBox

func (h boxHeap) Len() int      { return len(h) }
func (h boxHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *boxHeap) Push(b any)   { *h = append(*h, b.(rankedBox)) }

func (h boxHeap) Less(i, j int) bool {
	const nearlyEqual = 1.01
	if a, b := h[i].width, h[j].width; a > nearlyEqual*b || b > nearlyEqual*a {
		return a > b
	}
	return h[i].size > h[j].size
}

func (h *boxHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
