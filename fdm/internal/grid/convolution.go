package grid

import (
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/rdlab-go/rdlab/internal/fft"
)

// A Convolution applies a kernel to the fields of a uniform grid, by product integration: in
// each cell the field is the polynomial through a few Gauss points, and the kernel is
// integrated against that as it is. With n points the error is of order 2n, or n + 1 if the
// kernel jumps. Beyond an end that is not periodic, the field is 0.
type Convolution struct {
	grid *Grid
	// Each term samples the field at one point of every cell, and has the spectrum of its weights.
	samples   []func(field []float64) []float64
	weights   [][]complex128
	transform *transform
	values    []float64
	term, sum []complex128
}

// NewConvolution returns one that interpolates through so many nodes along each axis.
func NewConvolution(g *Grid, kernel *Kernel, width int) *Convolution {
	periodic := !slices.ContainsFunc(g.Axes, func(a Axis) bool { return !a.Periodic })
	points := make([]float64, 3)
	if len(g.Axes) > 1 && !periodic { // Each combination of points costs a transform.
		points = points[:2]
	}
	quad.Legendre{}.FixedLocations(points, make([]float64, len(points)), 0, 1)
	var sizes []int
	var last Node
	for k, a := range g.Axes {
		sizes, last[k] = append(sizes, a.Cells), len(points)-1
		if !a.Periodic {
			sizes[k] = fft.Size(2 * a.Cells)
		}
	}
	t := newTransform(sizes)
	c := &Convolution{grid: g, transform: t, values: make([]float64, t.total), term: t.newSpectrum(), sum: t.newSpectrum()}
	for _, moments := range kernel.moments(g, points, sizes, t.total) {
		c.weights = append(c.weights, t.forward(t.newSpectrum(), moments))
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
	g, impulse := c.grid, make([]float64, c.grid.Size)
	impulse[g.First] = 1
	c.weights = [][]complex128{slices.Clone(c.spectrum(impulse))}
	nodes := make([]float64, 0, g.Nodes())
	c.samples = append(c.samples[:0], func(field []float64) []float64 {
		nodes = nodes[:0]
		for j := range g.Rows {
			nodes = append(nodes, g.Row(field, j)...)
		}
		return nodes
	})
}

// eachLine visits the lines along x of a block of nodes from the first, with their places among the values of the transform.
func (c *Convolution) eachLine(last Node, do func(n Node, at int)) {
	last[0] = 0
	Each(Node{}, last, func(n Node) {
		at, stride := 0, 1
		for k, size := range c.transform.sizes {
			at, stride = at+n[k]*stride, stride*size
		}
		do(n, at)
	})
}

func (c *Convolution) spectrum(field []float64) []complex128 {
	clear(c.sum)
	clear(c.values)
	for n, sample := range c.samples {
		rest, cells := sample(field), c.grid.Axes[0].Cells
		c.eachLine(c.grid.lastCell(), func(_ Node, at int) { rest = rest[copy(c.values[at:at+cells], rest):] })
		cmplxs.Mul(c.transform.forward(c.term, c.values), c.weights[n])
		cmplxs.Add(c.sum, c.term)
	}
	return c.sum
}

// Apply stores the convolution of a field at the nodes of dst.
func (c *Convolution) Apply(dst, field []float64) {
	g := c.grid
	c.transform.backward(c.values, c.spectrum(field))
	c.eachLine(g.Last(), func(n Node, at int) { copy(dst[g.Offset(n):][:g.Axes[0].Nodes], c.values[at:]) })
}

// A transform is the discrete Fourier transform of real values in any number of dimensions,
// x fastest. A periodic axis may have any number of cells, which package fft does not allow.
type transform struct {
	sizes  []int
	total  int
	alongX *fourier.FFT
	others []*fourier.CmplxFFT
	line   []complex128
}

func newTransform(sizes []int) *transform {
	t := &transform{sizes: sizes, total: sizes[0], alongX: fourier.NewFFT(sizes[0]), line: make([]complex128, slices.Max(sizes))}
	for _, n := range sizes[1:] {
		t.total, t.others = t.total*n, append(t.others, fourier.NewCmplxFFT(n))
	}
	return t
}

// modes returns the number along x. Those of negative wavenumber are left out.
func (t *transform) modes() int { return t.sizes[0]/2 + 1 }

func (t *transform) newSpectrum() []complex128 {
	return make([]complex128, t.total/t.sizes[0]*t.modes())
}

func (t *transform) forward(dst []complex128, values []float64) []complex128 {
	n, m := t.sizes[0], t.modes()
	for j := range t.total / n {
		t.alongX.Coefficients(dst[j*m:][:m], values[j*n:][:n])
	}
	t.across(dst, (*fourier.CmplxFFT).Coefficients)
	return dst
}

// backward is the inverse of forward. It overwrites the spectrum.
func (t *transform) backward(dst []float64, spectrum []complex128) {
	cmplxs.ScaleReal(1/float64(t.total), spectrum)
	t.across(spectrum, (*fourier.CmplxFFT).Sequence)
	n, m := t.sizes[0], t.modes()
	for j := range t.total / n {
		t.alongX.Sequence(dst[j*n:][:n], spectrum[j*m:][:m])
	}
}

// across transforms along every axis but the first, in place.
func (t *transform) across(spectrum []complex128, apply func(f *fourier.CmplxFFT, dst, src []complex128) []complex128) {
	stride := t.modes()
	for _, f := range t.others {
		line := t.line[:f.Len()]
		for block := range slices.Chunk(spectrum, stride*len(line)) {
			for first := range stride {
				for i := range line {
					line[i] = block[first+i*stride]
				}
				for i, v := range apply(f, line, line) {
					block[first+i*stride] = v
				}
			}
		}
		stride *= len(line)
	}
}
