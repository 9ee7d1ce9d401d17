package fdm

import (
	"math"

	"github.com/rdlab-go/rdlab/pde"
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

// average returns e as a field: sampled where it is smooth, and averaged nearby
// where it is not. A face takes the plain mean between its two nodes.
func (g *grid) average(e pde.Expr, m mean) []float64 {
	field, c := g.sample(e, m.face), newEnclosure(e)
	sums := map[int]*[2]float64{} // of weight*value and of weight, by place in the field
	cells := map[[2]int]bool{}
	var needed [][2]int
	for _, cell := range g.roughCells(c, m.least) {
		g.around(cell, m, 0, func(node, _ [2]int) { sums[g.offset(node)] = new([2]float64) })
		g.around(cell, m, 1, func(other, _ [2]int) {
			if !cells[other] && other[0] < g.axes[0].cells && other[1] < g.across(0).cells {
				cells[other], needed = true, append(needed, other)
			}
		})
	}
	program := pde.Compile(nil, []pde.Symbol{pde.X, pde.Y}, e)
	shares := [2][]float64{{1}, {1}}
	for k := range g.axes {
		if k != m.face {
			shares[k] = make([]float64, m.width)
		}
	}
	var rule quadrature
	for _, cell := range needed {
		b := g.box(cell, [2]int{cell[0] + 1, cell[1] + 1})
		rule = quadrature{[2][]float64{rule.at[0][:0], rule.at[1][:0]}, rule.weight[:0]}
		rule.cover(c, b, len(g.axes), 36, 4)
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

func (g *grid) offset(node [2]int) int { return g.first + node[0] + node[1]*g.across(0).stride }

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

// cover adds Gauss points for b, halving it round the rough places. A cut that
// leaves both halves rough doubles the work, so only a few forks are allowed.
func (q *quadrature) cover(c *enclosure, b box, dimensions, depth, forks int) {
	if rough := c.over(b).rough; rough != smooth && depth > 0 {
		k, forked := forks%dimensions, true
		for axis := range dimensions {
			if lower, upper := b.halves(axis); c.over(lower).rough == smooth || c.over(upper).rough == smooth {
				k, forked = axis, false
			}
		}
		if forked {
			forks--
		}
		if rough == kinked {
			depth -= 2 // its error falls faster
		}
		if forks >= 0 {
			lower, upper := b.halves(k)
			q.cover(c, lower, dimensions, depth-1, forks)
			q.cover(c, upper, dimensions, depth-1, forks)
			return
		}
	}
	for n := range int(math.Pow(float64(len(gaussPoints)), float64(dimensions))) {
		w := 1.0
		for k, i := range [2]int{n % len(gaussPoints), n / len(gaussPoints)} {
			q.at[k] = append(q.at[k], b[k].lo+gaussPoints[i]*b[k].width())
			if k < dimensions {
				w *= gaussWeights[i] * b[k].width()
			}
		}
		q.weight = append(q.weight, w)
	}
}
