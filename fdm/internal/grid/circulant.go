package grid

import (
	"math"
	"math/bits"

	"github.com/rdlab-go/rdlab/internal/fft"
	"github.com/rdlab-go/rdlab/internal/team"
)

// A circulant takes discrete convolutions over the cells of some axes, by Fourier series on
// a torus. That is twice as long as an axis, and padded with zeros, unless the axis is
// periodic with a number of cells that the transform takes.
type circulant struct {
	axes     []Axis
	sizes    []int
	plan     *fft.Plan
	spectrum []float64
	// A set of axes is a bit mask. partners holds, for each set and coefficient, the
	// coefficient with sines and cosines exchanged along those axes, or -1 if there is none.
	partners [][]int32
	sines    []int     // for each coefficient, the axes along which it is a sine
	factors  []float64 // by which the product of two coefficients of those wavenumbers is multiplied
}

func newCirculant(axes []Axis) *circulant {
	c := &circulant{axes: axes}
	var torus []fft.Axis
	var last Node
	for _, a := range axes {
		size := a.Cells
		if !a.Periodic || !fft.Takes(size) {
			size = fft.Size(2 * size)
		}
		c.sizes, torus = append(c.sizes, size), append(torus, fft.Axis{Cells: size, Length: 1, Periodic: true})
	}
	c.plan = fft.NewPlan(torus, team.Of(1))
	c.spectrum, c.sines, c.factors = c.newSpectrum(), make([]int, c.plan.Len()), c.newSpectrum()
	offsets := make([]map[fft.Mode]int, len(axes))
	for k := range axes {
		last[k], offsets[k] = len(c.plan.Modes(k))-1, map[fft.Mode]int{}
		for _, m := range c.plan.Modes(k) {
			if !m.Unused {
				offsets[k][fft.Mode{Number: m.Number, Sine: m.Sine}] = m.Offset
			}
		}
	}
	for exchanged := range 1 << len(axes) {
		partners := make([]int32, c.plan.Len())
		Each(Node{}, last, func(slots Node) {
			at, partner, sines, factor, exists := 0, 0, 0, 1.0, true
			for k, size := range c.sizes {
				m := c.plan.Modes(k)[slots[k]]
				offset, found := offsets[k][fft.Mode{Number: m.Number, Sine: m.Sine != (exchanged>>k&1 == 1)}]
				at, partner, factor, exists = at+m.Offset, partner+offset, factor*productFactor(m.Number, size), exists && found && !m.Unused
				if m.Sine {
					sines |= 1 << k
				}
			}
			partners[at], c.sines[at], c.factors[at] = int32(partner), sines, factor
			if !exists {
				partners[at] = -1
			}
		})
		c.partners = append(c.partners, partners)
	}
	return c
}

// productFactor returns the coefficient of a cosine in its convolution with itself, over so many nodes.
func productFactor(number, nodes int) float64 {
	switch 2 * number {
	case 0:
		return float64(nodes)
	case nodes:
		return float64(nodes) * math.Sqrt2
	}
	return float64(nodes) / math.Sqrt2
}

func (c *circulant) newValues() []float64   { return make([]float64, c.plan.Nodes()) }
func (c *circulant) newSpectrum() []float64 { return make([]float64, c.plan.Len()) }

// places returns where among the values the weight of a displacement belongs. Round a
// padded periodic axis it stands for two: forward, and back the other way.
func (c *circulant) places(d Node) []int {
	places, stride := []int{0}, 1
	for k, size := range c.sizes {
		period, before := size, len(places)
		if c.axes[k].Periodic {
			period = c.axes[k].Cells
		}
		for i := range before {
			places[i] += (d[k]%period + period) % period * stride
			if period < size {
				places = append(places, places[i]+(size-period)*stride)
			}
		}
		stride *= size
	}
	return places
}

// eachLine visits the lines along x of the nodes up to last, with their places among the values.
func (c *circulant) eachLine(last Node, do func(n Node, at int)) {
	last[0] = 0
	Each(Node{}, last, func(n Node) {
		at, stride := 0, 1
		for k, size := range c.sizes {
			at, stride = at+n[k]*stride, stride*size
		}
		do(n, at)
	})
}

// A filter holds what multiplies each partner of each coefficient.
type filter [][]float64

// filter returns that of some weights. Along each axis, the convolution of a cosine with
// a sine is a sine, and that of two sines is a negative cosine.
func (c *circulant) filter(weights []float64) (f filter) {
	c.plan.Analyze(fft.Field{Coefficients: c.spectrum}, weights)
	for exchanged, partners := range c.partners {
		multipliers := c.newSpectrum()
		for at, partner := range partners {
			if partner >= 0 {
				sign := 1 - 2*(bits.OnesCount(uint(exchanged&^c.sines[at]))%2)
				multipliers[at] = float64(sign) * c.factors[at] * c.spectrum[c.partners[exchanged^c.sines[at]][at]]
			}
		}
		f = append(f, multipliers)
	}
	return f
}

// addFiltered adds to a spectrum that of the convolution of some values with a filter's weights.
func (c *circulant) addFiltered(sum []float64, f filter, values []float64) {
	c.plan.Analyze(fft.Field{Coefficients: c.spectrum}, values)
	for exchanged, partners := range c.partners {
		for at, multiplier := range f[exchanged] {
			sum[at] += multiplier * c.spectrum[max(partners[at], 0)]
		}
	}
}

func (c *circulant) synthesize(values, spectrum []float64) {
	c.plan.Synthesize(values, fft.Field{Coefficients: spectrum})
}
