package grid

import (
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
)

// A Convolution applies a kernel to the fields of a uniform grid, by product integration: in
// each cell the field is the polynomial through a few Gauss points, and the kernel is
// integrated against that as it is. With n points the error is of order 2n, or n + 1 if the
// kernel jumps. Beyond an end that is not periodic, the field is 0.
type Convolution struct {
	grid *Grid
	// Each term samples the field at one point of every cell, and filters those values.
	samples     []func(field []float64) []float64
	filters     []filter
	circle      *circulant
	values, sum []float64
}

// NewConvolution returns one that interpolates through so many nodes along each axis.
func NewConvolution(g *Grid, kernel *Kernel, width int) *Convolution {
	periodic := !slices.ContainsFunc(g.Axes, func(a Axis) bool { return !a.Periodic })
	points := make([]float64, 3)
	if len(g.Axes) > 1 && !periodic { // Each combination of points costs a transform.
		points = points[:2]
	}
	quad.Legendre{}.FixedLocations(points, make([]float64, len(points)), 0, 1)
	circle := newCirculant(g.Axes)
	c := &Convolution{grid: g, circle: circle, values: circle.newValues(), sum: circle.newSpectrum()}
	for _, moments := range kernel.moments(g, points, circle) {
		c.filters = append(c.filters, circle.filter(moments))
	}
	var last Node
	for k := range g.Axes {
		last[k] = len(points) - 1
	}
	Each(Node{}, last, func(n Node) {
		positions := make([][]float64, len(g.Axes))
		for k, a := range g.Axes {
			for cell := range a.Cells {
				positions[k] = append(positions[k], a.Min+(float64(cell)+points[n[k]])*a.H)
			}
		}
		c.samples = append(c.samples, g.mesh(positions, interpolation{width: width}).Sample)
	})
	if periodic {
		c.fuse()
	}
	return c
}

// fuse makes one term of all. On a periodic grid their sum is the convolution of the
// nodes with its own response to an impulse.
func (c *Convolution) fuse() {
	g, response, weights := c.grid, make([]float64, c.grid.Size), c.circle.newValues()
	response[g.First] = 1
	c.Apply(response, response)
	Each(Node{}, g.Last(), func(n Node) {
		for _, at := range c.circle.places(n) {
			weights[at] = response[g.Offset(n)]
		}
	})
	nodes := make([]float64, 0, g.Nodes())
	c.filters, c.samples = []filter{c.circle.filter(weights)}, append(c.samples[:0], func(field []float64) []float64 {
		nodes = nodes[:0]
		for j := range g.Rows {
			nodes = append(nodes, g.Row(field, j)...)
		}
		return nodes
	})
}

// Apply stores the convolution of a field at the nodes of dst, which may be that field.
func (c *Convolution) Apply(dst, field []float64) {
	g := c.grid
	clear(c.sum)
	clear(c.values)
	for n, sample := range c.samples {
		rest := sample(field)
		c.circle.eachLine(g.lastCell(), func(_ Node, at int) { rest = rest[copy(c.values[at:][:g.Axes[0].Cells], rest):] })
		c.circle.addFiltered(c.sum, c.filters[n], c.values)
	}
	c.circle.synthesize(c.values, c.sum)
	c.circle.eachLine(g.Last(), func(n Node, at int) { copy(dst[g.Offset(n):][:g.Axes[0].Nodes], c.values[at:]) })
}
