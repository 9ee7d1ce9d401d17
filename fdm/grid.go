package fdm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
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

// alignment is the number of elements at a multiple of which each row starts, so
// that most vector loads stay within a cache line. No axis has more ghosts.
const alignment = 4

func newGrid(space []pde.Axis, cells [2]int, order, ghost int) *grid {
	g := &grid{order: order, size: 1, first: alignment}
	for k, a := range space {
		nodes := cells[k] + 1
		if a.Periodic {
			nodes--
		}
		g.axes = append(g.axes, axis{a, cells[k], nodes, ghost, g.size, a.Length() / float64(cells[k])})
		if k == 1 {
			g.first += ghost * g.size
		}
		g.size = (g.size*(nodes+2*ghost) + alignment - 1) &^ (alignment - 1)
	}
	g.size += 2 * alignment
	g.end = (g.offset([2]int{g.axes[0].nodes, g.across(0).nodes - 1}) + alignment - 1) &^ (alignment - 1)
	return g
}

// offset returns the place of a node in a field.
func (g *grid) offset(node [2]int) int { return g.first + node[0] + node[1]*g.across(0).stride }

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
		return axis{Axis: pde.Axis{Name: expr.Y.Name}, cells: 1, nodes: 1}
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

// coordinate returns the position along axis k of place i in a field.
func (g *grid) coordinate(i, k int) float64 {
	node := [2]int{i - g.first}
	if len(g.axes) == 2 {
		node = [2]int{node[0] % g.axes[1].stride, node[0] / g.axes[1].stride}
	}
	return g.axes[k].at(float64(node[k]))
}

// sample evaluates a formula in x and y as a field: at the nodes, or, if face
// is an axis, half a cell further along it. Ghosts take the first value.
func (g *grid) sample(e expr.Expr, face int) []float64 {
	return e.Eval(g.size, func(s expr.Symbol) []float64 {
		k := slices.IndexFunc(g.axes, func(a axis) bool { return a.Name == s.Name })
		a, column, shift := g.axes[k], make([]float64, g.size), truth(k == face)/2
		vector.Fill(column, a.at(shift))
		for j := range g.across(0).nodes {
			switch row := g.row(column, j); {
			case k == 1:
				vector.Fill(row, a.at(float64(j)+shift))
			case j > 0:
				copy(row, g.row(column, 0))
			default:
				for i := range row {
					row[i] = a.at(float64(i) + shift)
				}
			}
		}
		return column
	})
}

// place describes where element i of a field lies.
func (g *grid) place(i int) string {
	var parts []string
	for k, a := range g.axes {
		parts = append(parts, fmt.Sprintf("%s = %.4g", a.Name, g.coordinate(i, k)))
	}
	return strings.Join(parts, ", ")
}

func (g *grid) String() string {
	if len(g.axes) == 1 {
		return fmt.Sprintf("%d cells", g.axes[0].cells)
	}
	return fmt.Sprintf("%d x %d cells", g.axes[0].cells, g.axes[1].cells)
}
