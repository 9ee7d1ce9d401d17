package fdm

import (
	"math"
	"slices"
	"sort"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/pde"
)

// A history is the state of a grid at chosen times, interpolated in between.
// A time appears twice where the equations jump, and no window spans that.
type history struct {
	*grid
	species int
	width   int // the nodes that interpolation in space uses
	stamps  []float64
	frames  [][]float64
}

// maxWindow is the most points that interpolation uses along any axis.
const maxWindow = 8

// A window holds the weights of consecutive points, from the one numbered first.
type window struct {
	first, n int
	weight   [maxWindow]float64
}

// evenDenominators[n][j] is 1 / Π (j - k), over the k < n other than j.
var evenDenominators = func() (d [maxWindow + 1][maxWindow]float64) {
	for n := range d {
		for j := range n {
			d[n][j] = math.Pow(-1, float64(n-1-j)) / (math.Gamma(float64(j+1)) * math.Gamma(float64(n-j)))
		}
	}
	return d
}()

// evenWeights sets w to the weights of interpolation at x from the nodes 0, 1, ...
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

// window returns the weights of up to n nodes round x. On a periodic axis its
// numbers may run past the last node.
func (a axis) window(x float64, n int) (w window) {
	if a.nodes == 1 {
		return window{n: 1, weight: [maxWindow]float64{1}}
	}
	at := (x - a.Min) / a.Length() * float64(a.cells)
	if !a.Periodic {
		at = min(max(at, 0), float64(a.cells))
	}
	first, n := 0, min(n, a.nodes)
	if nearest := math.Round(at); math.Abs(at-nearest) < 1e-9 {
		at, n = nearest, 1
	}
	if finite(at) {
		first = int(math.Floor(at)) - (n-1)/2
	}
	if !a.Periodic {
		first = min(max(first, 0), a.nodes-n)
	}
	evenWeights(w.weight[:n], at-float64(first))
	if w.first, w.n = first, n; first < 0 || first >= a.nodes {
		w.first = (first%a.nodes + a.nodes) % a.nodes
	}
	return w
}

// apply returns the weighted sum of a line of values, wrapping round its end.
func (w *window) apply(line []float64) (sum float64) {
	if w.first+w.n <= len(line) {
		for k, v := range line[w.first : w.first+w.n] {
			sum += w.weight[k&(maxWindow-1)] * v
		}
		return sum
	}
	for k, weight := range w.weight[:w.n] {
		sum += weight * line[(w.first+k)%len(line)]
	}
	return sum
}

// A selection is some knots, by number, with their weights.
type selection struct {
	n      int
	knot   [maxWindow]int
	weight [maxWindow]float64
}

// selectKnots returns the weights at x of the sorted knots round it. It passes
// over a knot too close to the last, which would amplify errors. It stops at a
// crowd of them or a repeated one, which marks a sudden event.
func selectKnots(knots []float64, x float64) selection {
	x = min(max(x, knots[0]), knots[len(knots)-1])
	hi := min(sort.SearchFloat64s(knots, x), len(knots)-1)
	if knots[hi] == x || hi == 0 {
		return selection{1, [maxWindow]int{hi}, [maxWindow]float64{1}}
	}
	s, gap := selection{n: 2, knot: [maxWindow]int{hi - 1, hi}}, knots[hi]-knots[hi-1]
	// after returns the next knot to use beyond the i-th, in a direction, or -1.
	after := func(i, direction int) int {
		for k := i + direction; k >= 0 && k < len(knots) && k != i+3*direction && knots[k] != knots[k-direction]; k += direction {
			if math.Abs(knots[k]-knots[i]) > 0.35*gap {
				return k
			}
		}
		return -1
	}
	for left, right := after(hi-1, -1), after(hi, 1); s.n < maxWindow && max(left, right) >= 0; s.n++ {
		if right < 0 || left >= 0 && x-knots[left] < knots[right]-x {
			s.knot[s.n], left = left, after(left, -1)
		} else {
			s.knot[s.n], right = right, after(right, 1)
		}
	}
	var at [maxWindow]float64
	for i, k := range s.knot[:s.n] {
		at[i] = (knots[k] - x) / gap
	}
	weightsAtZero(s.weight[:s.n], at[:s.n])
	return s
}

// weightsAtZero sets w to the weights of interpolation at 0 from the nodes.
func weightsAtZero(w, nodes []float64) {
	for i, v := range nodes {
		numerator, denominator := 1.0, 1.0
		for k, other := range nodes {
			if k != i {
				numerator, denominator = numerator*other, denominator*(other-v)
			}
		}
		w[i] = numerator / denominator
	}
}

// blend returns the state at time t, in dst unless it is a stored one.
func (h *history) blend(dst []float64, t float64) []float64 {
	w := selectKnots(h.stamps, t)
	if w.n == 1 {
		return h.frames[w.knot[0]]
	}
	var terms [maxWindow]vector.Term
	for k := range w.n {
		terms[k] = vector.Term{Weight: w.weight[k], Values: h.frames[w.knot[k]]}
	}
	vector.Sum(dst, 0, terms[:w.n]...)
	return dst
}

// line returns a field along x at the y of a window, in dst unless that is a row.
func (h *history) line(dst, field []float64, y *window) []float64 {
	if y.n == 1 {
		return h.row(field, y.first)
	}
	var terms [maxWindow]vector.Term
	for k := range y.n {
		terms[k] = vector.Term{Weight: y.weight[k], Values: h.row(field, (y.first+k)%h.axes[1].nodes)}
	}
	vector.Sum(dst, 0, terms[:y.n]...)
	return dst
}

// eval stores the values at the points in out. Points that share a
// time share the work of blending, as do those that also share a y.
func (h *history) eval(out [][]float64, points pde.Points) {
	xs, ys, ts := points[expr.X.Name], points[expr.Y.Name], points[expr.T.Name]
	if len(h.axes) == 1 {
		ys = ts
	}
	x, y := h.axes[0], h.across(0)
	var scratch, line []float64
	var alongX []window
	var windowed []float64 // the xs of alongX
	for lo, hi := 0, 0; lo < len(ts); lo = hi {
		hi = runEnd(ts, lo, len(ts))
		when, frames := selectKnots(h.stamps, ts[lo]), h.frames
		if hi-lo > h.nodes()/(4*h.width*min(h.width, y.nodes)) && when.n > 1 {
			scratch = slices.Grow(scratch[:0], len(frames[0]))[:len(frames[0])]
			when, frames = selection{n: 1, weight: [maxWindow]float64{1}}, [][]float64{h.blend(scratch, ts[lo])}
		}
		for from, to := lo, lo; from < hi; from = to {
			to = runEnd(ys, from, hi)
			if !slices.Equal(windowed, xs[from:to]) {
				windowed, alongX = xs[from:to], alongX[:0]
				for _, v := range windowed {
					alongX = append(alongX, x.window(v, h.width))
				}
			}
			alongY := y.window(ys[from], h.width)
			for s, values := range out {
				values = values[from:to]
				clear(values)
				for k, weight := range when.weight[:when.n] {
					field := h.field(frames[when.knot[k]], s)
					if to-from > x.nodes/(4*h.width) {
						line = slices.Grow(line[:0], x.nodes)[:x.nodes]
						addLine(values, weight, h.line(line, field, &alongY), alongX)
						continue
					}
					for j, w := range alongY.weight[:alongY.n] {
						addLine(values, weight*w, h.row(field, (alongY.first+j)%y.nodes), alongX)
					}
				}
			}
		}
	}
}

func addLine(values []float64, weight float64, line []float64, windows []window) {
	for i := range windows {
		values[i] += weight * windows[i].apply(line)
	}
}

// runEnd returns the end, up to limit, of the run of equal values that starts at i.
func runEnd(values []float64, i, limit int) int {
	end := i + 1
	for end < limit && values[end] == values[i] {
		end++
	}
	return end
}
