package grid

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/pde"
)

// NewSplines returns a grid whose fields hold the coefficients of B-splines of an even
// order, with knots at the nodes. Each is centred on a node, or on a ghost.
func NewSplines(space []pde.Axis, spacings []Spacing, order int) *Grid {
	g := New(space, spacings, order/2)
	for k := range g.Axes {
		g.Axes[k].Splines = true
	}
	return g
}

// Margin returns the number of ghosts beyond each end that interpolation uses.
func (a *Axis) Margin() int {
	if a.Splines && !a.Periodic {
		return a.Ghost - 1
	}
	return 0
}

// Span returns the number of values along the axis that interpolation uses.
func (a *Axis) Span() int { return a.Nodes + 2*a.Margin() }

// Origin returns the place in a field of the first value that interpolation uses.
func (g *Grid) Origin() int {
	at := g.First
	for k := range g.Axes {
		at -= g.Axes[k].Margin() * g.Axes[k].Stride
	}
	return at
}

// knot returns the position of node i. Past an end the cells wrap round, or are like the last.
func (a *Axis) knot(i int) float64 {
	end := min(max(i, 0), a.Cells)
	switch {
	case i == end:
		return a.At(float64(i))
	case a.Periodic && i < 0:
		return a.knot(i+a.Cells) - a.Length()
	case a.Periodic:
		return a.knot(i-a.Cells) + a.Length()
	}
	last := min(end, a.Cells-1)
	return a.knot(end) + float64(i-end)*(a.knot(last+1)-a.knot(last))
}

// FirstSpline returns the number, within the span, of the first B-spline that reaches a cell.
func (a *Axis) FirstSpline(cell int) int {
	if a.Periodic {
		return (cell - a.Ghost + 1 + a.Nodes) % a.Nodes
	}
	return cell
}

// SplinesAt stores the values and slopes at x of the B-splines that reach a cell, by the
// recurrence of Cox and de Boor.
func (a *Axis) SplinesAt(values, slopes []float64, cell int, x float64) {
	var left, right [MaxWidth]float64
	values[0] = 1
	for degree := 1; degree < 2*a.Ghost; degree++ {
		left[degree], right[degree] = x-a.knot(cell+1-degree), a.knot(cell+degree)-x
		carried, before := 0.0, 0.0
		for j := range degree {
			share := values[j] / (right[j+1] + left[degree-j])
			values[j], slopes[j] = carried+right[j+1]*share, float64(degree)*(before-share)
			carried, before = left[degree-j]*share, share
		}
		values[degree], slopes[degree] = carried, float64(degree)*before
	}
}

// splineWindow returns the weights of the B-splines that reach x.
func (a *Axis) splineWindow(x float64) (w window) {
	if a.Periodic {
		x -= a.Length() * math.Floor((x-a.Min)/a.Length())
	}
	x = min(max(x, a.Min), a.Max)
	cell := 0
	if numeric.Finite(x) {
		cell = min(int(a.Index(x)), a.Cells-1)
	}
	var slopes [MaxWidth]float64
	a.SplinesAt(w.weight[:], slopes[:], cell, x)
	w.first, w.n = a.FirstSpline(cell), 2*a.Ghost
	return w
}

// Confine marks the nodes that lie outside the problem's shape, if it has one.
func (g *Grid) Confine(p *pde.Problem) {
	if p.Shaped() {
		for _, v := range g.Sample(p.Where, AtNodes) {
			g.Outside = append(g.Outside, v != 1)
		}
	}
}

// Excludes reports whether a place in a field is outside the shape, if the grid has one.
func (g *Grid) Excludes(offset int) bool { return g.Outside != nil && g.Outside[offset] }

// blank sets the values of a field that are outside the shape to v.
func (g *Grid) blank(field []float64, v float64) {
	for at, outside := range g.Outside {
		if outside {
			field[at] = v
		}
	}
}

// inside returns a field, or on a shape a copy with v outside it.
func (g *Grid) inside(field []float64, v float64) []float64 {
	if g.Outside != nil {
		field = slices.Clone(field)
		g.blank(field, v)
	}
	return field
}

// SplineWidth returns the integral of a B-spline, given its number within the span.
func (a *Axis) SplineWidth(number int) float64 {
	centre := number - a.Margin()
	return (a.knot(centre+a.Ghost) - a.knot(centre-a.Ghost)) / float64(2*a.Ghost)
}
