package fdm

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"gonum.org/v1/gonum/integrate/quad"
)

// Sampling a jump at the nodes moves it by up to half a cell, which makes any
// scheme first order. Near one, a node takes a weighted mean instead. The weight
// is the node's share in interpolation from w points, so the first w moments of
// the data are right and smooth data change only by O(h^w).

// A mean says how to average a formula.
type mean struct {
	width int       // w
	face  int       // the axis along which the values lie midway between nodes, or -1
	least roughness // of the cells that need it
	seams [2]bool   // the periodic axes at whose ends the formula does not join smoothly
}

// maxAveraged is the size of the largest formula that is worth averaging.
const maxAveraged = 3000

// roughCells returns the cells of g in which a formula is at least so rough.
func (g *grid) roughCells(c *enclosure, least roughness) (cells [][2]int) {
	var search func(lo, hi [2]int)
	search = func(lo, hi [2]int) {
		rough := c.over(g.box(lo, hi)).rough
		k := 0
		if hi[1]-lo[1] > hi[0]-lo[0] {
			k = 1
		}
		if single := hi[k]-lo[k] == 1; single && rough >= least {
			cells = append(cells, lo)
		} else if !single && rough > smooth {
			upper, lower := lo, hi
			upper[k], lower[k] = (lo[k]+hi[k])/2, (lo[k]+hi[k])/2
			search(lo, lower)
			search(upper, hi)
		}
	}
	if len(c.nodes) <= maxAveraged {
		search([2]int{}, [2]int{g.axes[0].cells, g.across(0).cells})
	}
	return cells
}

// box returns the region between two nodes.
func (g *grid) box(lo, hi [2]int) (b box) {
	for k, a := range g.axes {
		b[k] = interval{lo: a.at(float64(lo[k])), hi: a.at(float64(hi[k]))}
	}
	return b
}

// average replaces the samples of e in field by averages, near where e is not
// smooth, and returns field. A face takes the plain mean between its two nodes.
func (g *grid) average(field []float64, e expr.Expr, m mean) []float64 {
	c := newEnclosure(e)
	sums := map[int]*[2]float64{} // of weight*value and of weight, by place in the field
	cells := map[[2]int]bool{}
	var needed [][2]int
	rough := g.roughCells(c, m.least)
	for k, a := range g.axes {
		for j := 0; m.seams[k] && len(c.nodes) <= maxAveraged && j < g.across(k).cells; j++ {
			var first, last [2]int
			first[1-k], last[1-k], last[k] = j, j, a.cells-1
			rough = append(rough, first, last)
		}
	}
	for _, cell := range rough {
		g.around(cell, m, 0, func(node, _ [2]int) { sums[g.offset(node)] = new([2]float64) })
		g.around(cell, m, 1, func(other, _ [2]int) {
			if !cells[other] && other[0] < g.axes[0].cells && other[1] < g.across(0).cells {
				cells[other], needed = true, append(needed, other)
			}
		})
	}
	program := expr.Compile(nil, []expr.Symbol{expr.X, expr.Y}, e)
	shares := [2][]float64{{1}, {1}}
	for k := range g.axes {
		if k != m.face {
			shares[k] = make([]float64, m.width)
		}
	}
	var rule quadrature
	for _, cell := range needed {
		b := g.box(cell, [2]int{cell[0] + 1, cell[1] + 1})
		rule.cover(c, b, len(g.axes), c.over(b).rough != smooth)
		values := make([]float64, len(rule.weight))
		program.Run([][]float64{values}, rule.at[:])
		var local [maxWindow][maxWindow][2]float64
		for q, v := range values {
			for k, a := range g.axes {
				evenWeights(shares[k], (rule.at[k][q]-b[k].lo)/a.h+float64((len(shares[k])-1)/2))
			}
			for j, wy := range shares[1] {
				for i, wx := range shares[0] {
					w := rule.weight[q] * wx * wy
					local[i][j][0] += w * v
					local[i][j][1] += w
				}
			}
		}
		g.around(cell, m, 0, func(node, n [2]int) {
			if sum := sums[g.offset(node)]; sum != nil {
				sum[0] += local[n[0]][n[1]][0]
				sum[1] += local[n[0]][n[1]][1]
			}
		})
	}
	for i, sum := range sums {
		if v := sum[0] / sum[1]; finite(v) {
			field[i] = v
		}
	}
	return field
}

// around visits the nodes that share in a cell, with their places in its
// window; or, with wider = 1, the cells in which those nodes share.
func (g *grid) around(cell [2]int, m mean, wider int, do func(node, place [2]int)) {
	var lists [2][][2]int
	for k, a := range [2]axis{g.axes[0], g.across(0)} {
		before, after := m.width/2-1+wider*m.width/2, m.width/2+wider*(m.width/2-1)
		if k == m.face || k == len(g.axes) {
			before, after = 0, 0
		}
		for d := -before; d <= after; d++ {
			if i := cell[k] + d; a.Periodic {
				lists[k] = append(lists[k], [2]int{(i%a.cells + a.cells) % a.cells, d + before})
			} else if i >= 0 && i < a.nodes {
				lists[k] = append(lists[k], [2]int{i, d + before})
			}
		}
	}
	for _, j := range lists[1] {
		for _, i := range lists[0] {
			do([2]int{i[0], j[0]}, [2]int{i[1], j[1]})
		}
	}
}

// A quadrature is a list of points with weights.
type quadrature struct {
	at     [2][]float64
	weight []float64
}

var gaussPoints, gaussWeights = func() (x, w [4]float64) {
	quad.Legendre{}.FixedLocations(x[:], w[:], 0, 1)
	return x, w
}()

// cover sets q to a rule for the box b in which c may jump. Each line of points
// is cut where it crosses a jump. In two dimensions the lines run across the
// border, and are grouped by where that meets the edges.
func (q *quadrature) cover(c *enclosure, b box, dimensions int, rough bool) {
	q.at, q.weight = [2][]float64{q.at[0][:0], q.at[1][:0]}, q.weight[:0]
	cuts := func(b box, k int) []float64 {
		if !rough {
			return nil
		}
		return c.cuts(b, k, 40/dimensions+4)
	}
	at := func(k int, v float64) box {
		line := b
		line[k] = interval{lo: v, hi: v}
		return line
	}
	along := func(line box, k int, weight float64) {
		gauss(line[k], cuts(line, k), func(v, w float64) {
			q.at[k], q.at[1-k], q.weight = append(q.at[k], v), append(q.at[1-k], line[1-k].lo), append(q.weight, w*weight)
		})
	}
	if dimensions == 1 {
		along(b, 0, 1)
		return
	}
	var crossings, extent [2][]float64
	for k := range 2 {
		for _, edge := range []float64{b[1-k].lo, b[1-k].hi} {
			for _, v := range cuts(at(1-k, edge), k) {
				crossings[k], extent[k], extent[1-k] = append(crossings[k], v), append(extent[k], v), append(extent[1-k], edge)
			}
		}
	}
	span := func(k int) float64 { return (slices.Max(extent[k]) - slices.Min(extent[k])) / b[k].width() }
	outer := 0
	if len(extent[0]) > 0 && span(1) > span(0) {
		outer = 1
	}
	slices.Sort(crossings[outer])
	gauss(b[outer], crossings[outer], func(v, w float64) { along(at(outer, v), 1-outer, w) })
}

// gauss visits the points and weights of a Gauss rule on each piece of a range.
func gauss(whole interval, cuts []float64, do func(at, weight float64)) {
	lo := whole.lo
	for _, hi := range append(cuts, whole.hi) {
		for i := 0; i < len(gaussPoints) && hi > lo; i++ {
			do(lo+gaussPoints[i]*(hi-lo), gaussWeights[i]*(hi-lo))
		}
		lo = hi
	}
}

// cuts returns the places along axis k of b where the formula is rough, found by
// so many halvings.
func (c *enclosure) cuts(b box, k, depth int) (places []float64) {
	effort := 32 * depth
	var search func(b box, depth int)
	search = func(b box, depth int) {
		if effort--; c.over(b).rough == smooth {
			return
		}
		if depth == 0 || effort < 0 {
			places = append(places, b[k].middle())
			return
		}
		lower, upper := b.halves(k)
		search(lower, depth-1)
		search(upper, depth-1)
	}
	search(b, depth)
	return places
}
