package grid

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/numeric"
)

// MaxWidth is the most nodes that interpolation uses along an axis.
const MaxWidth = 8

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

// window returns the weights of up to n nodes round x. On a periodic axis its
// numbers may run past the last node.
func (a *Axis) window(x float64, n int) (w window) {
	if a.Splines {
		return a.splineWindow(x)
	}
	at := a.Index(x)
	if !a.Periodic {
		at = min(max(at, 0), float64(a.Cells))
	}
	first, n := 0, min(n, a.Nodes)
	if nearest := math.Round(at); math.Abs(at-nearest) < onNode {
		at, n = nearest, 1
	}
	if numeric.Finite(at) {
		first = int(math.Floor(at)) - (n-1)/2
	}
	if !a.Periodic {
		first = min(max(first, 0), a.Nodes-n)
	}
	evenWeights(w.weight[:n], at-float64(first))
	w.first, w.n = first, n
	if first < 0 || first >= a.Nodes {
		w.first = (first%a.Nodes + a.Nodes) % a.Nodes
	}
	return w
}

func (a *Axis) windows(dst []window, xs []float64, n int) []window {
	for _, x := range xs {
		dst = append(dst, a.window(x, n))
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
	for k, weight := range w.weight[:w.n] {
		sum += weight * line[(w.first+k)%len(line)]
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
func (g *Grid) rowsAt(dst []weightedRow, position func(k int) float64, width int) []weightedRow {
	dst = append(dst[:0], weightedRow{g.Origin(), 1})
	for k := 1; k < len(g.Axes); k++ {
		a, before := &g.Axes[k], len(dst)
		w := a.window(position(k), width)
		for j := range w.n {
			node := w.first + j
			if node >= a.Span() {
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
