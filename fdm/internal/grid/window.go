package grid

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// MaxWidth is the most nodes that interpolation uses along an axis.
const MaxWidth = 32

// A Parity says how a field continues past the ends of an axis, if it is known to.
// Interpolation can then stay centred, which lets it be wide.
type Parity uint8

// The parities.
const (
	NoParity Parity = iota
	Even            // It is its own mirror image.
	Odd             // It is the mirror image of its departure from the value at the end.
)

// An interpolation is the way in which the values of one species are interpolated.
type interpolation struct {
	width    int
	parities [expr.MaxAxes]Parity
}

// A window holds the weights of consecutive nodes, from the one numbered first.
type window struct {
	first, n int
	weight   [MaxWidth]float64
}

// evenDenominators[n][j] is 1 / Π (j - k), over the k < n other than j.
var evenDenominators = func() (d [MaxWidth + 1][MaxWidth]float64) {
	for n := range d {
		for j := range n {
			d[n][j] = math.Pow(-1, float64(n-1-j)) / (math.Gamma(float64(j+1)) * math.Gamma(float64(n-j)))
		}
	}
	return d
}()

// evenWeights sets w to the weights of interpolation at x from the nodes 0, 1, ...
// It is [numeric.Lagrange] in linear time, for the inner loop of evaluation.
func evenWeights(w []float64, x float64) {
	product := 1.0
	for j := range w {
		w[j] = product * evenDenominators[len(w)][j]
		product *= x - float64(j)
	}
	product = 1
	for j := len(w) - 1; j >= 0; j-- {
		w[j] *= product
		product *= x - float64(j)
	}
}

// onNode is the distance, in cells, within which a position is that of a node.
const onNode = 1e-9

// place sets w to the weights of up to n nodes round x. On a periodic axis its
// numbers may run past the last node.
func (w *window) place(a *Axis, x float64, n int, parity Parity) {
	if a.Splines {
		*w = a.splineWindow(x)
		return
	}
	at := a.Index(x)
	if !a.Periodic {
		at = min(max(at, 0), float64(a.Cells))
	}
	first := 0
	if parity == NoParity && !a.Periodic {
		n = min(n, a.Nodes)
	}
	if nearest := math.Round(at); math.Abs(at-nearest) < onNode {
		at, n = nearest, 1
	}
	if numeric.Finite(at) {
		first = int(math.Floor(at)) - (n-1)/2
	}
	if parity == NoParity && !a.Periodic {
		first = min(max(first, 0), a.Nodes-n)
	}
	evenWeights(w.weight[:n], at-float64(first))
	w.first, w.n = first, n
	switch {
	case first >= 0 && first+n <= a.Nodes:
	case a.Periodic:
		w.first = (first%a.Nodes + a.Nodes) % a.Nodes
	default:
		w.reflect(a.Cells, parity)
	}
}

// reflect moves the weights of nodes past the ends, at 0 and last, to those that give their values.
func (w *window) reflect(last int, parity Parity) {
	n := min(w.n, last+1)
	inside := window{first: min(max(w.first, 0), last+1-n), n: n}
	for k, weight := range w.weight[:w.n] {
		node := w.first + k
		for node < 0 || node > last {
			end := min(max(node, 0), last)
			if parity == Odd {
				inside.weight[end-inside.first] += 2 * weight
				weight = -weight
			}
			node = 2*end - node
		}
		inside.weight[node-inside.first] += weight
	}
	*w = inside
}

// windows returns those along x at some positions, in dst.
func (g *Grid) windows(dst []window, xs []float64, how interpolation) []window {
	dst = slices.Grow(dst[:0], len(xs))[:len(xs)]
	for i, x := range xs {
		dst[i].place(&g.Axes[0], x, how.width, how.parities[0])
	}
	return dst
}

// apply returns the weighted sum of a line of values, wrapping round its end.
func (w *window) apply(line []float64) (sum float64) {
	if w.first+w.n <= len(line) {
		for k, v := range line[w.first : w.first+w.n] {
			sum += w.weight[k&(MaxWidth-1)] * v
		}
		return sum
	}
	at := w.first
	for _, weight := range w.weight[:w.n] {
		sum += weight * line[at]
		at++
		if at == len(line) {
			at = 0
		}
	}
	return sum
}

// addLine adds a line, interpolated through each window and weighted, to the values.
func addLine(values []float64, weight float64, line []float64, windows []window) {
	for i := range windows {
		values[i] += weight * windows[i].apply(line)
	}
}

// A weightedRow is a row of a field, by its offset, with its share in a line along x.
type weightedRow struct {
	at     int
	weight float64
}

// rowsAt returns the rows that give the line along x at a position on each of the
// other axes, in dst.
func (g *Grid) rowsAt(dst []weightedRow, position func(k int) float64, how interpolation) []weightedRow {
	var w window
	dst = append(dst[:0], weightedRow{g.Origin(), 1})
	for k := 1; k < len(g.Axes); k++ {
		a, before := &g.Axes[k], len(dst)
		w.place(a, position(k), how.width, how.parities[k])
		for j := range w.n {
			node := w.first + j
			for node >= a.Span() {
				node -= a.Nodes
			}
			for _, row := range dst[:before] {
				dst = append(dst, weightedRow{row.at + node*a.Stride, row.weight * w.weight[j]})
			}
		}
		dst = dst[:copy(dst, dst[before:])]
	}
	return dst
}
