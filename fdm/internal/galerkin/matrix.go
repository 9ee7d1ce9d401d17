package galerkin

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/internal/linsolve"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/vector"
)

// A pattern holds the pairs of B-splines that a matrix may couple.
type pattern struct {
	linsolve.Pattern
	reach int
	slots []int32 // of the entries, by row and then by offset, x fastest; -1 where there is none
}

// A matrix holds the entries of a pattern. The zero matrix stands for one of zeros.
type matrix struct {
	*pattern
	values []float64
	sums   []float64 // of the rows, free of the rounding in entries that cancel
}

// newPattern couples the B-splines that share a cell, or a run of the penalty.
func newPattern(m *mesh) *pattern {
	p := &pattern{reach: m.order}
	width := 2*p.reach + 1
	p.slots = make([]int32, len(m.nodes)*width*width)
	for _, cell := range m.area.patches {
		for a, spline := range cell.splines {
			for l := range m.order {
				first := p.index(spline, -a%m.order, l-a/m.order)
				for k := range m.order {
					p.slots[first+k] = 1
				}
			}
		}
	}
	m.eachRun(func(run []int32, step grid.Node, _ []float64, _ float64) {
		for a, spline := range run {
			for b := range run {
				p.slots[p.index(spline, (b-a)*step[0], (b-a)*step[1])] = 1
			}
		}
	})
	p.RowStart = []int32{0}
	for i, used := range p.slots {
		spline, offset := int32(i/(width*width)), i%(width*width)
		p.slots[i] = -1
		if used == 1 {
			p.slots[i] = int32(len(p.Columns))
			p.Columns = append(p.Columns, m.neighbour(spline, offset%width-p.reach, offset/width-p.reach))
		}
		if offset == width*width-1 {
			p.RowStart = append(p.RowStart, int32(len(p.Columns)))
		}
	}
	return p
}

func (p *pattern) index(row int32, dx, dy int) int {
	width := 2*p.reach + 1
	return (int(row)*width+dy+p.reach)*width + dx + p.reach
}

func (p *pattern) zeros() matrix {
	return matrix{p, make([]float64, len(p.Columns)), make([]float64, len(p.RowStart)-1)}
}

// run returns n entries of a row, from the column at an offset onward along x.
func (a matrix) run(row int32, dx, dy, n int) []float64 {
	return a.values[a.slots[a.index(row, dx, dy)]:][:n]
}

// addProduct adds the product of a and x to dst. It sums differences, so that an offset in x adds no noise.
func (a matrix) addProduct(dst, x []float64) {
	if a.values == nil {
		return
	}
	for i := range dst {
		columns := a.Columns[a.RowStart[i]:a.RowStart[i+1]]
		values := a.values[a.RowStart[i]:][:len(columns)]
		own, even, odd := x[i], a.sums[i]*x[i], 0.0 // Two sums halve the chain of additions.
		for ; len(columns) > 1 && len(values) > 1; columns, values = columns[2:], values[2:] {
			even, odd = even+values[0]*(x[columns[0]]-own), odd+values[1]*(x[columns[1]]-own)
		}
		if len(columns) == 1 {
			even += values[0] * (x[columns[0]] - own)
		}
		dst[i] += even + odd
	}
}

// A B-spline that barely reaches the shape has almost no mass. The mass matrix therefore
// gains a ghost penalty (Burman, 2010) on the differences of coefficients near the boundary.
// It is zero for constants, and so conserves mass.
const (
	// continuing weights the differences of the mesh's order, which vanish for the
	// polynomials that the splines hold, and so cost no order.
	continuing = 1e-7
	// anchoring weights first differences, for an island too small for the others. It is
	// near rounding.
	anchoring = 1e-13
)

// eachRun visits the runs of B-splines along an axis, one step apart, whose difference
// is penalised, with the weights of that difference and of its square.
func (m *mesh) eachRun(do func(run []int32, step grid.Node, difference []float64, weight float64)) {
	var run []int32
	for order, weight := range []float64{1: anchoring, maxOrder: 0} {
		if order == m.order {
			weight = continuing
		}
		if weight == 0 {
			continue
		}
		difference := numeric.Lagrange(nil, grid.Offsets(0, order+1), 0, order)
		for first := range int32(len(m.nodes)) {
			for _, step := range []grid.Node{{1, 0}, {0, 1}} {
				outside := false
				for run = run[:0]; len(run) <= order; {
					next := m.neighbour(first, len(run)*step[0], len(run)*step[1])
					if next < 0 {
						break
					}
					run, outside = append(run, next), outside || m.grid.Outside[m.places[next]]
				}
				if outside && len(run) > order {
					do(run, step, difference, weight*m.cellArea(run[len(run)/2]))
				}
			}
		}
	}
}

// penalty returns the matrix of the ghost penalty, scaled like that of so many derivatives.
func (m *mesh) penalty(p *pattern, derivatives float64) matrix {
	penalty := p.zeros()
	m.eachRun(func(run []int32, step grid.Node, difference []float64, weight float64) {
		k := step[1]
		weight /= math.Pow(m.grid.Axes[k].SplineWidth(m.nodes[run[len(run)/2]][k]), derivatives)
		for a, spline := range run {
			for b := range run {
				penalty.run(spline, (b-a)*step[0], (b-a)*step[1], 1)[0] += weight * difference[a] * difference[b]
			}
		}
	})
	return penalty
}

// A factorisation solves with a matrix of blocks, one for each pair of species.
type factorisation struct {
	sparse  *linsolve.Sparse
	pattern *pattern
	coupled [][]bool  // the blocks that may be other than zero
	scale   []float64 // of each B-spline, that gives the mass matrix a unit diagonal
	values  []float64
	regular bool
}

// dwarfing makes the identity negligible in I - γJ, the form that [linsolve.Sparse] takes.
const dwarfing = 0x1p200

func newFactorisation(m *mesh, mass matrix, coupled [][]bool) *factorisation {
	f, n := &factorisation{pattern: mass.pattern, coupled: coupled}, len(m.nodes)
	whole := linsolve.Pattern{RowStart: []int32{0}}
	var positions [][3]int32
	for _, blocks := range coupled {
		for row, node := range m.nodes {
			for j, held := range blocks {
				for _, column := range mass.Columns[mass.RowStart[row]:mass.RowStart[row+1]] {
					if held {
						whole.Columns = append(whole.Columns, int32(j*n)+column)
					}
				}
			}
			whole.RowStart, positions = append(whole.RowStart, int32(len(whole.Columns))), append(positions, [3]int32{int32(node[0]), int32(node[1])})
		}
	}
	for row := range int32(n) {
		f.scale = append(f.scale, 1/math.Sqrt(mass.run(row, 0, 0, 1)[0]))
	}
	f.sparse = linsolve.NewSparse(whole, positions)
	return f
}

// factor takes the matrix whose block (i, j) is the sum of some terms, each a weight and the values of a matrix.
func (f *factorisation) factor(terms func(i, j int) []vector.Term) {
	p := f.pattern
	sums := make([][]float64, len(f.coupled))
	f.values = f.values[:0]
	for i, blocks := range f.coupled {
		for j, held := range blocks {
			if held {
				sums[j] = append(sums[j][:0], make([]float64, len(p.Columns))...)
				vector.Sum(sums[j], 0, terms(i, j)...)
			}
		}
		for row, scale := range f.scale {
			for j, held := range blocks {
				for e := p.RowStart[row]; held && e < p.RowStart[row+1]; e++ {
					f.values = append(f.values, scale*sums[j][e]*f.scale[p.Columns[e]])
				}
			}
		}
	}
	f.regular = f.sparse.Factor(f.values, -dwarfing)
}

// solve replaces b by the solution. That is NaN for a singular matrix, which makes a stepper shorten its step.
func (f *factorisation) solve(b []float64) {
	if !f.regular {
		vector.Fill(b, math.NaN())
		return
	}
	rescale := func() {
		for part := range slices.Chunk(b, len(f.scale)) {
			vector.Mul(part, part, f.scale)
		}
	}
	rescale()
	vector.Sum(b, 0, vector.Term{Weight: dwarfing, Values: b})
	f.sparse.Solve(b)
	rescale()
}
