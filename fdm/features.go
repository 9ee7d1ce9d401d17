package fdm

import (
	"container/heap"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// Two grids that both miss a narrow spike agree with each other, and so do two
// runs that step over a short pulse. So the given data are surveyed first.

// A survey is a set of points that shows every large swing of a formula.
type survey struct {
	*enclosure
	points []witness
	lo, hi float64   // of the values seen
	marks  []float64 // times that separate the swings
}

type witness struct {
	at    [3]float64
	value float64
}

// swing is the fraction of a formula's range that counts as a feature.
const swing = 0.3

// newSurvey keeps halving the box in which the formula is least well known.
func newSurvey(e expr.Expr, domain box) *survey {
	s := &survey{enclosure: newEnclosure(e), lo: math.Inf(1), hi: math.Inf(-1)}
	boxes := &boxHeap{{domain, 1, s.over(domain).width()}}
	effort := 1 << 17 // in operations
	if !s.uses[0] && !s.uses[1] {
		effort <<= 4 // a pulse train needs a mark for each pulse
	}
	for ; effort > 0 && boxes.Len() > 0; effort -= len(s.nodes) + 20 {
		b := heap.Pop(boxes).(ranked)
		centre := [3]float64{b.box[0].middle(), b.box[1].middle(), b.box[2].middle()}
		if v := s.at(centre); finite(v) {
			s.points, s.lo, s.hi = append(s.points, witness{centre, v}), min(s.lo, v), max(s.hi, v)
		}
		if b.width <= swing*(s.hi-s.lo) || b.width == 0 {
			break
		}
		k, halves := s.split(b, domain)
		if k == timeAxis {
			s.marks = append(s.marks, centre[timeAxis])
		}
		if k >= 0 {
			heap.Push(boxes, halves[0])
			heap.Push(boxes, halves[1])
		}
	}
	return s
}

// split halves b along the axis that narrows the bounds most, or else the
// longest. It returns -1 if b is as small as a box gets.
func (s *survey) split(b ranked, domain box) (axis int, halves [2]ranked) {
	axis, best := -1, math.Inf(1)
	for k, used := range s.uses {
		length := b.box[k].width() / domain[k].width()
		if !used || length < 1e-11 {
			continue
		}
		lower, upper := b.box.halves(k)
		two := [2]ranked{{lower, b.size / 2, s.over(lower).width()}, {upper, b.size / 2, s.over(upper).width()}}
		score := -0.01 * math.Log2(length)
		for _, half := range two {
			if half.width < b.width {
				score += half.width / b.width
			} else {
				score++
			}
		}
		if score < best {
			axis, best, halves = k, score, two
		}
	}
	return axis, halves
}

// seenBy reports whether the nodes of g show every swing: no point may stand
// far outside the values at the corners of its cell.
func (s *survey) seenBy(g *grid) bool {
	if !s.uses[0] && !s.uses[1] {
		return true
	}
	slack := s.slack()
	for _, w := range s.points {
		lo, hi := math.Inf(1), math.Inf(-1)
		for corner := 0; corner < 1<<len(g.axes) && (w.value < lo-slack || w.value > hi+slack); corner++ {
			p := w.at
			for k, a := range g.axes {
				p[k] = a.at(math.Floor((p[k]-a.Min)/a.h) + float64(corner>>k&1))
			}
			v := s.at(p)
			lo, hi = min(lo, v), max(hi, v)
		}
		if w.value < lo-slack || w.value > hi+slack {
			return false
		}
	}
	return true
}

// swingsIn reports whether a formula of one variable, between two values of it,
// stands far outside what it is at both.
func (s *survey) swingsIn(from, to float64) bool {
	a, b := s.at([3]float64{from}), s.at([3]float64{to})
	return slices.ContainsFunc(s.points, func(w witness) bool {
		return from < w.at[0] && w.at[0] < to && (w.value < min(a, b)-s.slack() || w.value > max(a, b)+s.slack())
	})
}

// slack is the least change of value that counts as a swing.
func (s *survey) slack() float64 { return swing*(s.hi-s.lo) + 1e-12*max(s.hi, -s.lo) }

type ranked struct {
	box         box
	size, width float64 // its share of the domain, and the width of the formula's bounds
}

// A boxHeap has the widest bounds on top, and the largest box among equals.
type boxHeap []ranked

func (h boxHeap) Len() int      { return len(h) }
func (h boxHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *boxHeap) Push(b any)   { *h = append(*h, b.(ranked)) }

func (h boxHeap) Less(i, j int) bool {
	if a, b := h[i].width, h[j].width; a > 1.01*b || b > 1.01*a {
		return a > b
	}
	return h[i].size > h[j].size
}

func (h *boxHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// givenParts returns the parts of exprs that are worth a survey: each largest
// subexpression in the coordinates alone, and its first few terms and factors,
// since a small spike hides in the range of a large background.
func givenParts(known dependences, exprs ...expr.Expr) (parts []expr.Expr) {
	const most = 24
	var pieces []expr.Expr
	visit(func(e expr.Expr) bool {
		d := known.of(e)
		if d&onState == 0 && d&(onSpace|onTime) != 0 && e.Op() != expr.Variable {
			parts = append(parts, e)
		}
		return d&onState != 0
	}, exprs...)
	visit(func(e expr.Expr) bool {
		switch op := e.Op(); op {
		case expr.Add, expr.Sub, expr.Mul, expr.Neg:
			return true
		case expr.Exp, expr.Div, expr.If, expr.Less, expr.LessEqual, expr.Max, expr.Pow:
			if len(pieces) < most && !slices.Contains(parts, e) {
				pieces = append(pieces, e)
			}
		}
		return false
	}, parts...)
	return append(parts, pieces...)
}

// maxSwitches limits the times at which the equations may jump.
const maxSwitches = 100_000

// switchTimes returns the times inside span at which the steps, which are
// functions of t alone, jump.
func switchTimes(steps []expr.Expr, span pde.Axis) ([]float64, error) {
	tiny := 0x1p-48 * max(math.Abs(span.Min), math.Abs(span.Max))
	var times []float64
	effort := 200 * maxSwitches
	for _, e := range steps {
		c := newEnclosure(e)
		var search func(b box)
		search = func(b box) {
			t := b[timeAxis]
			if effort--; effort < 0 || len(times) > maxSwitches || c.over(b).width() == 0 {
				return
			}
			if t.width() > tiny/4 {
				lower, upper := b.halves(timeAxis)
				search(lower)
				search(upper)
			} else if c.at([3]float64{timeAxis: t.lo}) != c.at([3]float64{timeAxis: t.hi}) {
				times = append(times, t.hi)
			}
		}
		search(box{timeAxis: {lo: span.Min, hi: span.Max}})
	}
	if effort < 0 || len(times) > maxSwitches {
		return nil, pde.InputErrorf("the equations switch more than %d times; shorten the range of t, or use a smooth function of t", maxSwitches)
	}
	slices.Sort(times)
	last := span.Min
	return slices.DeleteFunc(times, func(t float64) bool {
		if t-last < 16*tiny || span.Max-t < 16*tiny {
			return true
		}
		last = t
		return false
	}), nil
}
