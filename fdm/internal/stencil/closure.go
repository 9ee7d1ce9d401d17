package stencil

import (
	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/vector"
)

// closures are the one-sided formulas of an order, as weights of the elements inward of their result.
type closures struct {
	firstGhost, onSide slopeClosure
	beyond             [][]float64 // extrapolate one step, by degree
	// The fluxes on the faces beyond a side: from those inside, and from those and the side's own.
	freeFlux, givenFlux [][]float64
}

// stableDegree is the highest at which a flux, or an advected species, is
// extrapolated. A higher one gives complex eigenvalues that grow.
const stableDegree = 4

func closuresOfOrder(p int) (c closures) {
	c.firstGhost = newSlopeClosure(numeric.Lagrange(nil, grid.Offsets(-1, p+1), 0, 1))
	c.onSide = newSlopeClosure(numeric.Lagrange(nil, grid.Offsets(0, p+1), 0, 1))
	for degree := range p + 1 {
		c.beyond = append(c.beyond, numeric.Lagrange(nil, grid.Offsets(1, degree+1), 0, 0))
	}
	for n := range p / 2 {
		at := -0.5 - float64(n)
		c.freeFlux = append(c.freeFlux, numeric.Lagrange(nil, grid.Offsets(0.5, min(p, stableDegree+1)), at, 0))
		c.givenFlux = append(c.givenFlux, numeric.Lagrange(nil, append(grid.Offsets(0.5, p-1), 0), at, 0))
	}
	return c
}

// A slopeClosure gives an element from those inward of it, and the slope at the side.
type slopeClosure struct {
	values []float64
	slope  float64
}

// newSlopeClosure solves the difference formula w for its first element.
func newSlopeClosure(w []float64) slopeClosure {
	c := slopeClosure{slope: 1 / w[0]}
	for _, weight := range w[1:] {
		c.values = append(c.values, -weight/w[0])
	}
	return c
}

// departure returns the weighted sum of the differences between the elements from
// at inward and the one at at. Working with differences keeps constants exact.
func (d *side) departure(field []float64, at int, w []float64) (sum float64) {
	base := field[at]
	for _, weight := range w[1:] {
		at += d.inward
		sum += weight * (field[at] - base)
	}
	return sum
}

// extrapolate sets the elements of shifted lines to the weighted sums of those
// inward of them. The weights add up to 1.
func (d *side) extrapolate(field []float64, lines []line, shift int, w []float64) {
	for _, l := range lines {
		at := l.start + shift
		if l.stride != 1 || l.n == 1 {
			for range l.n {
				field[at] = field[at+d.inward] + d.departure(field, at+d.inward, w)
				at += l.stride
			}
			continue
		}
		var pairs [MaxOrder]vector.Pair
		for k, weight := range w[1:] {
			pairs[k] = vector.Pair{Weight: weight, A: (k + 1) * d.inward}
		}
		values := field[at : at+l.n]
		vector.Odd(values, field, at+d.inward, pairs[:len(w)-1])
		vector.Sum(values, 0, vector.Term{Weight: 1, Values: values}, vector.Term{Weight: 1, Values: field[at+d.inward:]})
	}
}

// meetSlopes sets the elements at a shift from the side so that it has these slopes.
func (d *side) meetSlopes(field []float64, shift int, c slopeClosure, slopes []float64) {
	d.extrapolate(field, d.lines, shift, c.values)
	weight := c.slope * float64(1-2*d.end) * d.axis.H
	for j, slope := range slopes {
		field[d.places[j]+shift] += weight * slope
	}
}

// extendFluxes continues the fluxes beyond the side, through their value on it
// if that is known. Then whatever crosses the side is exactly what is stated.
func (d *side) extendFluxes() {
	d.edges.evaluate(d)
	for n, field := range d.system.fluxes {
		switch edge := d.fluxes[n]; {
		case d.system.equations.fluxes[n].axis != d.k:
		case d.axis.Periodic:
			d.wrap(field, d.lines)
		default:
			for j, at := range d.places {
				inner := at + d.end*d.inward // Element i holds face i + 1/2.
				for g, w := range d.closures.freeFlux {
					var change float64
					if edge == nil || !numeric.Finite(edge[j]) {
						change = d.departure(field, inner, w)
					} else {
						w = d.closures.givenFlux[g]
						change = d.departure(field, inner, w[:len(w)-1]) + w[len(w)-1]*(edge[j]-field[inner])
					}
					field[inner-(g+1)*d.inward] = field[inner] + change
				}
			}
		}
	}
}
