package fdm

import (
	"fmt"
	"strings"

	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/pde"
)

// A grid is a uniform mesh with ghost nodes round it. A field on it is one flat
// slice, x fastest, so that a stencil is a list of offsets. A state is the
// fields of the species, end to end.
type grid struct {
	axes       []axis
	order      int
	size       int // of a field
	first, end int // the span of a field that holds every real node
}

type axis struct {
	pde.Axis
	cells, nodes  int // a periodic axis has no node at Max
	ghost, stride int
	h             float64
}

func newGrid(space []pde.Axis, cells [2]int, order, ghost int) *grid {
	g := &grid{order: order, size: 1, end: 1}
	for k, a := range space {
		nodes := cells[k] + 1
		if a.Periodic {
			nodes--
		}
		g.axes = append(g.axes, axis{a, cells[k], nodes, ghost, g.size, a.Length() / float64(cells[k])})
		g.first += ghost * g.size
		g.end += (ghost + nodes - 1) * g.size
		g.size *= nodes + 2*ghost
	}
	return g
}

// at returns the coordinate of node i, which need not be whole.
func (a axis) at(i float64) float64 {
	if i >= float64(a.cells) {
		return a.Max
	}
	return a.Min + a.Length()*max(i, 0)/float64(a.cells)
}

// across returns the other axis; in one dimension, that is a single node.
func (g *grid) across(k int) axis {
	if len(g.axes) == 1 {
		return axis{Axis: pde.Axis{Name: pde.Y.Name}, cells: 1, nodes: 1}
	}
	return g.axes[1-k]
}

// nodes returns the number of real nodes.
func (g *grid) nodes() int { return g.axes[0].nodes * g.across(0).nodes }

// field returns the part of a state that belongs to species s.
func (g *grid) field(state []float64, s int) []float64 { return state[s*g.size : (s+1)*g.size] }

// row returns the real nodes of a field at the j-th value of y.
func (g *grid) row(field []float64, j int) []float64 {
	return field[g.first+j*g.across(0).stride:][:g.axes[0].nodes]
}

// index returns the node number along a of place i in a field.
func (a axis) index(i int) int { return i/a.stride%(a.nodes+2*a.ghost) - a.ghost }

// sample evaluates a formula in x and y as a field: at the nodes, or, if face
// is an axis, half a cell further along it. Ghosts take the nearest real value.
func (g *grid) sample(e pde.Expr, face int) []float64 {
	return e.Eval(g.size, func(s pde.Symbol) []float64 {
		k := 0
		if s == pde.Y {
			k = 1
		}
		a, column, shift := g.axes[k], make([]float64, 0, g.size), 0.0
		if k == face {
			shift = 0.5
		}
		for len(column) < g.size {
			for i := -a.ghost; i < a.nodes+a.ghost; i++ {
				column = column[:len(column)+a.stride]
				vector.Fill(column[len(column)-a.stride:], a.at(float64(i)+shift))
			}
		}
		return column
	})
}

// place describes where element i of a field lies.
func (g *grid) place(i int) string {
	var parts []string
	for _, a := range g.axes {
		parts = append(parts, fmt.Sprintf("%s = %.4g", a.Name, a.at(float64(a.index(i)))))
	}
	return strings.Join(parts, ", ")
}

func (g *grid) String() string {
	if len(g.axes) == 1 {
		return fmt.Sprintf("%d cells", g.axes[0].cells)
	}
	return fmt.Sprintf("%d x %d cells", g.axes[0].cells, g.axes[1].cells)
}
