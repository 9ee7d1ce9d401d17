package region

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A Rule integrates over the part of a cell that is in a region, and over the boundary there.
type Rule struct {
	// Whole reports that the rule is the product of Gauss's along the two axes of the cell.
	Whole    bool
	Lines    []Line
	Boundary []Edge
}

// A Line holds the nodes of a rule that differ only along one axis.
type Line struct {
	Axis           int
	At             float64 // on the other axis
	Nodes, Weights []float64
}

// An Edge is a node on the boundary.
type Edge struct {
	Point
	Normal Point // outward, of unit length
	Weight float64
}

// A Gauss rule has its nodes in [0, 1].
type gauss struct{ nodes, weights []float64 }

func newGauss(n int) gauss {
	g := gauss{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(g.nodes, g.weights, 0, 1)
	return g
}

// each visits the nodes and weights of the rule between two places.
func (g gauss) each(lo, hi float64, do func(at, weight float64)) {
	for i, v := range g.nodes {
		do(lo+(hi-lo)*v, (hi-lo)*g.weights[i])
	}
}

// A Quadrature makes the rules of a region's cells.
type Quadrature struct {
	*Region
	along, across gauss // a line, and from one line to the next in a cell that is cut
	rule          Rule  // in the making
}

// Quadrature returns one with n nodes along each axis of a whole cell.
func (r *Region) Quadrature(n int) *Quadrature {
	const extra = 2 // A slanting edge raises the degree of the integrals along the lines.
	return &Quadrature{Region: r, along: newGauss(n), across: newGauss(n + extra)}
}

const (
	// A cell is halved at most mostDepth times, which leaves a millionth of it at a point
	// where the levels are no graphs, and only while at most mostParts are in doubt.
	mostDepth, mostParts = 20, 24
	// shortestPiece, in hairs, is the least length of boundary that is more than rounding.
	shortestPiece = 1000
)

// Rule returns the quadrature rule of a cell.
func (q *Quadrature) Rule(cell expr.Box) Rule {
	// A boundary within a hair of a side is on that side.
	wider := slices.Clone(cell)
	for k, v := range cell {
		wider[k] = expr.Between(v.Lo-q.hair[k], v.Hi+q.hair[k])
	}
	levels := crossing(q.levels, wider)
	q.rule = Rule{}
	if len(levels) == 0 && !q.holds(Point{cell[0].Middle(), cell[1].Middle()}) {
		return q.rule
	}
	q.rule.Whole = len(levels) == 0
	for depth, parts := 0, []expr.Box{cell}; len(parts) > 0; depth++ {
		var halves []expr.Box
		for _, part := range parts {
			inPart := crossing(levels, part)
			k, graphs := heightAxis(inPart, part)
			if graphs || depth == mostDepth || len(parts) > mostParts {
				q.integrate(inPart, part, k)
				q.addSides(levels, part)
				continue
			}
			left, right := part.Halves(0)
			a, b := left.Halves(1)
			c, d := right.Halves(1)
			halves = append(halves, a, b, c, d)
		}
		parts = halves
	}
	return q.rule
}

// heightAxis returns the axis along which the levels cross a box most steadily, and
// whether each is then a gentle graph over the other axis, or a straight line along this.
func heightAxis(levels []*level, b expr.Box) (axis int, graphs bool) {
	const gentle = 0.5 // the relative change of a slope within the box
	var change [2]float64
	for _, l := range levels {
		slopes := [2]expr.Interval{l.slope[0].Over(b), l.slope[1].Over(b)}
		steepest := max(-slopes[0].Lo, slopes[0].Hi, -slopes[1].Lo, slopes[1].Hi)
		for k, s := range slopes {
			switch c := max(s.Width()/max(s.Lo, -s.Hi), slopes[1-k].Width()/steepest); {
			case !l.value.Uses(0) || !l.value.Uses(1):
			case excludesZero(s) && c >= 0 && l.value.Over(b).Continuity != expr.Jumping:
				change[k] = max(change[k], c)
			default:
				change[k] = math.Inf(1)
			}
		}
	}
	if change[1] < change[0] {
		axis = 1
	}
	return axis, change[axis] <= gentle
}

// integrate adds the lines along axis k of a box, and the boundary inside it.
func (q *Quadrature) integrate(levels []*level, b expr.Box, k int) {
	base, across := 1-k, q.across
	if len(levels) == 0 {
		across = q.along
	}
	var cuts []cut
	for _, side := range []float64{b[k].Lo + q.hair[k], b[k].Hi - q.hair[k]} {
		cuts = append(cuts, q.cuts(levels, Point{}.with(k, side), base, b[base])...)
	}
	cuts = q.partition(cuts, base, b[base])
	for i, c := range cuts[1:] {
		ends := append(q.corners(levels, b, k, cuts[i].at, c.at), c.at)
		for j, lo := range append([]float64{cuts[i].at}, ends[:len(ends)-1]...) {
			across.each(lo, ends[j], func(at, weight float64) { q.addLine(levels, Point{}.with(base, at), k, b[k], weight) })
		}
	}
	parallel := slices.DeleteFunc(slices.Clone(levels), func(l *level) bool { return l.value.Uses(k) })
	walls := q.partition(q.cuts(parallel, Point{}, base, b[base]), base, b[base])
	for _, c := range walls[1 : len(walls)-1] {
		q.addWall(levels, base, c.at, b[k], -1, 1)
	}
}

// corners returns, in order, the places between lo and hi at which two levels that are
// graphs with heights along axis k cross.
func (q *Quadrature) corners(levels []*level, b expr.Box, k int, lo, hi float64) (places []float64) {
	inset := min(shortestPiece*q.hair[1-k], (hi-lo)/2)
	for i, l := range levels {
		for _, m := range levels[:i] {
			gap := func(at float64) float64 {
				p := Point{}.with(1-k, at)
				first, second := l.roots(p, k, b[k]), m.roots(p, k, b[k])
				if len(first) != 1 || len(second) != 1 {
					return 0
				}
				return first[0] - second[0]
			}
			if from, to := gap(lo+inset), gap(hi-inset); from*to < 0 && min(math.Abs(from), math.Abs(to)) > q.hair[k] {
				at, _ := numeric.Bisect(lo+inset, hi-inset, func(at float64) bool { return gap(at)*from > 0 })
				places = append(places, at)
			}
		}
	}
	slices.Sort(places)
	return places
}

// addLine adds the parts in the region of the line through p along axis k, and the
// boundary where it ends. The line stands for a band of some width.
func (q *Quadrature) addLine(levels []*level, p Point, k int, span expr.Interval, width float64) {
	cuts, line := q.partition(q.cuts(levels, p, k, span), k, span), Line{Axis: k, At: p[1-k]}
	before := false
	for i, c := range cuts[:len(cuts)-1] {
		inside := q.holds(p.with(k, (c.at+cuts[i+1].at)/2))
		if inside {
			q.along.each(c.at, cuts[i+1].at, func(at, weight float64) {
				line.Nodes, line.Weights = append(line.Nodes, at), append(line.Weights, weight*width)
			})
		}
		if i > 0 && inside != before {
			at := p.with(k, c.at)
			slope := Point{c.level.slope[0].At(at[0], at[1]), c.level.slope[1].At(at[0], at[1])}
			length := math.Copysign(math.Hypot(slope[0], slope[1]), slope[k]*(numeric.Indicator(before)-0.5))
			if weight := width * math.Abs(length/slope[k]); numeric.Finite(weight) {
				q.rule.Boundary = append(q.rule.Boundary, Edge{at, Point{slope[0] / length, slope[1] / length}, weight})
			}
		}
		before = inside
	}
	if len(line.Nodes) > 0 {
		q.rule.Lines = append(q.rule.Lines, line)
	}
}

// addSides adds the boundary that lies on the sides of a box, and faces out of it.
func (q *Quadrature) addSides(levels []*level, b expr.Box) {
	for k, v := range b {
		if len(levels) > 0 || v.Lo == q.bounds[k].Lo {
			q.addWall(levels, k, v.Lo, b[1-k], -1)
		}
		if len(levels) > 0 || v.Hi == q.bounds[k].Hi {
			q.addWall(levels, k, v.Hi, b[1-k], 1)
		}
	}
}

// addWall adds the boundary that lies where axis k is at some place, within a span
// along the other axis, if its normal has one of the signs.
func (q *Quadrature) addWall(levels []*level, k int, at float64, span expr.Interval, signs ...float64) {
	along, p := 1-k, Point{}.with(k, at)
	beside := func(p Point, sign float64) Point { return p.with(k, at+sign*q.hair[k]) }
	cuts := q.partition(append(q.cuts(levels, beside(p, -1), along, span), q.cuts(levels, beside(p, 1), along, span)...), along, span)
	for i, c := range cuts[1:] {
		lo, middle := cuts[i].at, p.with(along, (cuts[i].at+c.at)/2)
		for _, sign := range signs {
			if c.at-lo > shortestPiece*q.hair[along] && q.holds(beside(middle, -sign)) && !q.holds(beside(middle, sign)) {
				q.along.each(lo, c.at, func(v, weight float64) {
					q.rule.Boundary = append(q.rule.Boundary, Edge{p.with(along, v), Point{}.with(k, sign), weight})
				})
			}
		}
	}
}
