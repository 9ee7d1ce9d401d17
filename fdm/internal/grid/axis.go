package grid

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// A Spacing says how one axis is divided.
type Spacing struct {
	Cells   int
	Grading Grading // the zero value is uniform
}

// Equal reports whether two spacings are the same.
func (s Spacing) Equal(other Spacing) bool {
	return s.Cells == other.Cells && s.Grading.Background == other.Grading.Background && slices.Equal(s.Grading.Clusters, other.Grading.Clusters)
}

// Uniform returns so many equal cells on each of n axes.
func Uniform(n, cells int) []Spacing {
	spacings := make([]Spacing, n)
	for k := range spacings {
		spacings[k].Cells = cells
	}
	return spacings
}

// An Axis has nodes evenly spaced in a computational coordinate ξ. That covers the
// same range as the real coordinate, and equals it unless the axis is graded.
type Axis struct {
	pde.Axis
	Spacing
	Nodes         int // a periodic axis has no node at Max
	Ghost, Stride int
	H             float64   // the spacing in ξ
	Splines       bool      // values are coefficients of B-splines; see NewSplines
	positions     []float64 // on a graded axis, of the nodes and the faces between them
	total         float64   // the integral of the grading's density
}

func newAxis(a pde.Axis, s Spacing, ghost, stride int) Axis {
	axis := Axis{Axis: a, Spacing: s, Nodes: s.Cells + 1, Ghost: ghost, Stride: stride, H: a.Length() / float64(s.Cells)}
	if a.Periodic {
		axis.Nodes--
	}
	if axis.Graded() {
		axis.total = s.Grading.integral(a, a.Max)
		axis.positions = s.Grading.divide(a, 2*s.Cells)
	}
	return axis
}

// Graded reports whether the cells differ in width.
func (a *Axis) Graded() bool { return len(a.Grading.Clusters) > 0 }

// At returns the position of node i, or of a face if i is half way between two.
func (a *Axis) At(i float64) float64 {
	switch {
	case i >= float64(a.Cells):
		return a.Max
	case a.Graded():
		return a.positions[int(2*max(i, 0))]
	}
	return a.Min + a.Length()*max(i, 0)/float64(a.Cells)
}

// Index returns the place of a position among the nodes, as a fraction.
func (a *Axis) Index(x float64) float64 {
	if a.Graded() {
		return a.Grading.integral(a.Axis, x) / a.total * float64(a.Cells)
	}
	return (x - a.Min) / a.Length() * float64(a.Cells)
}

// Width returns the width of a cell at a position.
func (a *Axis) Width(x float64) float64 {
	if a.Graded() {
		return a.total / (a.Grading.density(a.Axis, x) * float64(a.Cells))
	}
	return a.H
}

// Finest returns the width of the narrowest cell.
func (a *Axis) Finest() float64 {
	width := a.Width(a.Min)
	for _, c := range a.Grading.Clusters {
		width = math.Min(width, a.Width(c.Centre))
	}
	return width
}

// Positions returns the positions of the nodes, with both ends.
func (a *Axis) Positions() []float64 {
	positions := make([]float64, a.Cells+1)
	for i := range positions {
		positions[i] = a.At(float64(i))
	}
	return positions
}

// Metric returns dξ/dx as a formula.
func (a *Axis) Metric() expr.Expr {
	if !a.Graded() {
		return expr.Num(1)
	}
	return a.Grading.formula(a.Axis).Mul(expr.Num(a.Length() / a.total))
}
