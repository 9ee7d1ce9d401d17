package galerkin

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/vector"
)

// An operator takes the value of a function, or its slope along an axis.
type operator int

const (
	value operator = iota
	slopeX
	slopeY
	operators
)

// along returns the number of derivatives that it takes along axis k.
func (o operator) along(k int) int {
	if o == slopeX+operator(k) {
		return 1
	}
	return 0
}

// A block holds a number for each B-spline of a cell, along x and then across it. An
// order under the highest leaves zeros.
type block [maxOrder][maxOrder]float64

func dot(a, b *[maxOrder]float64) float64 {
	return (a[0]*b[0] + a[1]*b[1] + a[2]*b[2]) + (a[3]*b[3] + a[4]*b[4] + a[5]*b[5])
}

// evaluate sets dst to an operator of a function at the points, given its coefficients.
// A product of B-splines is summed across each strip once, and then along it.
func (m *mesh) evaluate(r *rule, dst, coefficients []float64, op operator) {
	var blocks [2]block // by the axis of a strip
	for _, p := range r.patches {
		offset, base := coefficients[p.splines[(m.order+1)*m.order/2]], 0.0 // Taken out, it adds no noise.
		if op == value {
			base = offset
		}
		for j := range m.order {
			for i, spline := range p.splines[j*m.order:][:m.order] {
				blocks[0][i][j], blocks[1][j][i] = coefficients[spline]-offset, coefficients[spline]-offset
			}
		}
		at := p.lo
		for _, s := range p.strips {
			b, across, d := &blocks[s.axis&1], &s.across[op.along(1-s.axis)], op.along(s.axis)&1
			var line [maxOrder]float64
			for i := range line {
				line[i] = dot(&b[i], across)
			}
			for q := range s.along {
				dst[at+q] = base + dot(&line, &s.along[q][d])
			}
			at += len(s.along)
		}
	}
}

// project is the transpose of evaluate. It adds to dst the sum over the points of the
// weights times an operator of each B-spline.
func (m *mesh) project(r *rule, dst, weights []float64, op operator) {
	for _, p := range r.patches {
		var blocks [2]block
		at := p.lo
		for _, s := range p.strips {
			b, across, d := &blocks[s.axis&1], &s.across[op.along(1-s.axis)], op.along(s.axis)&1
			var l0, l1, l2, l3, l4, l5 float64 // in registers, which an array would not be
			for q, w := range weights[at : at+len(s.along)] {
				v := &s.along[q][d]
				l0, l1, l2, l3, l4, l5 = l0+w*v[0], l1+w*v[1], l2+w*v[2], l3+w*v[3], l4+w*v[4], l5+w*v[5]
			}
			for j, w := range across {
				row := &b[j]
				row[0], row[1], row[2], row[3], row[4], row[5] = row[0]+w*l0, row[1]+w*l1, row[2]+w*l2, row[3]+w*l3, row[4]+w*l4, row[5]+w*l5
			}
			at += len(s.along)
		}
		for j := range m.order {
			for i, spline := range p.splines[j*m.order:][:m.order] {
				dst[spline] += blocks[0][j][i] + blocks[1][i][j]
			}
		}
	}
}

// couple adds to a matrix the sum over the points of the weights times an operator of
// the row's B-spline and another of the column's. Each strip gives the Kronecker product
// of two small matrices, so a cell's strips along one axis are summed by one matrix product.
func (m *mesh) couple(r *rule, into matrix, weights []float64, test, trial operator) {
	if trial == value { // The B-splines sum to 1, and their slopes to 0.
		m.project(r, into.sums, weights, test)
	}
	n := m.order
	size := n * n
	var factors [2][]float64 // by axis: for each strip, a value for each pair of B-splines
	local := make([]float64, size*size)
	for _, p := range r.patches {
		for k := range factors {
			factors[k] = slices.Grow(factors[k][:0], size*len(p.strips))[:size*len(p.strips)]
			clear(factors[k])
		}
		at := p.lo
		for number, s := range p.strips {
			k := s.axis
			addOuter(factors[1-k][number*size:], -1, s.across[test.along(1-k)][:n], s.across[trial.along(1-k)][:n])
			for q := range s.along {
				addOuter(factors[k][number*size:], weights[at+q], s.along[q][test.along(k)][:n], s.along[q][trial.along(k)][:n])
			}
			at += len(s.along)
		}
		clear(local)
		rows := func(data []float64) vector.Matrix { return vector.Matrix{Data: data, Down: size, Across: 1} }
		vector.SubProduct(rows(local), rows(factors[1]).Transposed(), rows(factors[0]), size, size, len(p.strips))
		for a, spline := range p.splines {
			i, j := a%n, a/n
			for l := range n {
				entries := into.run(spline, -i, l-j, n)
				for k, v := range local[(j*n+l)*size+i*n:][:n] {
					entries[k] += v
				}
			}
		}
	}
}

// addOuter adds the outer product of a and b, times a weight, to dst.
func addOuter(dst []float64, weight float64, a, b []float64) {
	for i, v := range a {
		v *= weight
		row := dst[i*len(b):][:len(b)]
		for j, w := range b {
			row[j] += v * w
		}
	}
}
