package fdm

import (
	"math"
	"slices"
	"sort"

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

// unevenWindow returns the weights at x of the sorted knots round it. It takes in
// the nearest knots while that keeps the weights small: where the spacing
// changes fast, more of them would amplify errors.
func unevenWindow(knots []float64, x float64) window {
	x = min(max(x, knots[0]), knots[len(knots)-1])
	hi := min(sort.SearchFloat64s(knots, x), len(knots)-1)
	if hi+1 < len(knots) && knots[hi+1] == x {
		hi++
	}
	best := window{first: hi, n: 1, weight: [maxWindow]float64{1}}
	if knots[hi] == x || hi == 0 {
		return best
	}
	for w := best; w.n < maxWindow; best = w {
		lo, hi := w.first, w.first+w.n-1
		left, right := lo > 0 && knots[lo-1] < knots[lo], hi+1 < len(knots) && knots[hi+1] > knots[hi]
		added, at := hi+1, w.n
		if left && (w.n == 1 || !right || x-knots[lo-1] < knots[hi+1]-x) {
			added, at, w.first = lo-1, 0, lo-1
			copy(w.weight[1:], w.weight[:])
		} else if !right {
			break
		}
		w.n++
		numerator, denominator, total := 1.0, 1.0, 0.0
		span := knots[w.first+w.n-1] - knots[w.first]
		for k, knot := range knots[w.first : w.first+w.n] {
			if k != at {
				w.weight[k] *= (x - knots[added]) / (knot - knots[added])
				numerator, denominator, total = numerator*(x-knot)/span, denominator*(knots[added]-knot)/span, total+math.Abs(w.weight[k])
			}
		}
		if w.weight[at] = numerator / denominator; !(total+math.Abs(w.weight[at]) < 40) {
			break
		}
	}
	return best
}

// blend returns the state at time t, in dst unless it is a stored one.
func (h *history) blend(dst []float64, t float64) []float64 {
	w := unevenWindow(h.stamps, t)
	if w.n == 1 {
		return h.frames[w.first]
	}
	var terms [maxWindow]vector.Term
	for k := range w.n {
		terms[k] = vector.Term{Weight: w.weight[k], Values: h.frames[w.first+k]}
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

// eval adds weight times the values at the points to out. Points that share a
// time share the work of blending, as do those that also share a y.
func (h *history) eval(out [][]float64, points pde.Points) {
	xs, ys, ts := points[pde.X.Name], points[pde.Y.Name], points[pde.T.Name]
	if len(h.axes) == 1 {
		ys = ts
	}
	x, y := h.axes[0], h.across(0)
	var scratch, line []float64
	var alongX []window
	var windowed []float64 // the xs of alongX
	for lo, hi := 0, 0; lo < len(ts); lo = hi {
		hi = runEnd(ts, lo, len(ts))
		when, frames := unevenWindow(h.stamps, ts[lo]), h.frames
		if hi-lo > h.nodes()/(4*h.width*min(h.width, y.nodes)) && when.n > 1 {
			scratch = slices.Grow(scratch[:0], len(frames[0]))[:len(frames[0])]
			when, frames = window{n: 1, weight: [maxWindow]float64{1}}, [][]float64{h.blend(scratch, ts[lo])}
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
					field := h.field(frames[when.first+k], s)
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

// A recorder keeps as few states of a march as interpolation needs. Like a step
// controller, it sets the next gap from the error that the last one left.
type recorder struct {
	history
	march    *march
	room     int     // for frames
	first    int     // frame of the phase
	due      float64 // the time by which the next is needed
	stride   float64 // the step when the last was kept
	coarse   bool
	residual []float64
}

func newRecorder(g *grid, c *march) *recorder {
	r := &recorder{march: c, room: max(c.memory/(8*len(c.u)), 12), residual: make([]float64, len(c.u))}
	r.history = history{grid: g, species: len(c.peak), width: g.order + 2}
	if c.linear {
		r.width = 2
	}
	return r
}

// restart begins a phase.
func (r *recorder) restart() {
	r.first = len(r.frames)
	r.keep()
	r.due, r.stride = r.march.t, 0
}

func (r *recorder) keep() {
	r.stamps, r.frames = append(r.stamps, r.march.t), append(r.frames, slices.Clone(r.march.u))
}

// offer considers the state after a step of length h, and reports whether it was kept.
func (r *recorder) offer(h float64, needed bool) bool {
	c := r.march
	if !needed {
		if c.t+h <= r.due && h > r.stride/2 {
			return false
		}
		// A quarter of the room may go to the start, where most happens.
		if done := (c.t - c.model.Time.Min) / c.model.Time.Length(); float64(len(r.frames)) >= float64(r.room)*(0.25+0.75*done) {
			r.coarse = true
			return false
		}
	}
	c.impose(c.t, c.u)
	gap := c.t - r.stamps[len(r.stamps)-1]
	r.keep()
	gap *= min(1.5, max(0.3, 0.9*math.Pow(r.miss(), -1.0/maxWindow)))
	r.due, r.stride = c.t+min(gap, c.model.Time.Length()/16, c.markLimit(3)), h
	return true
}

// miss estimates the error of interpolation near the last frames, in units of
// the tolerance, from how well the others predict the last but one.
func (r *recorder) miss() (worst float64) {
	c, n := r.march, len(r.frames)
	if n-r.first <= maxWindow {
		return 0.01
	}
	knots := slices.Concat(r.stamps[n-1-maxWindow:n-2], r.stamps[n-1:])
	span := knots[maxWindow-1] - knots[0]
	for k, t := range knots {
		knots[k] = (t - r.stamps[n-2]) / span
	}
	terms := make([]vector.Term, 0, maxWindow+1)
	for k, w := range weights(knots, 0, 0) {
		terms = append(terms, vector.Term{Weight: w, Values: r.frames[n-1-maxWindow+k+k/(maxWindow-1)]})
	}
	vector.Sum(r.residual, 0, append(terms, vector.Term{Weight: -1, Values: r.frames[n-2]})...)
	for i, peak := range c.peak {
		if c.start[i] == 0 {
			peak = max(peak, startingShare*c.sizes[i])
		}
		worst = max(worst, r.largest(r.field(r.residual, i))/(peak+1e-280))
	}
	// Leaving a frame out doubles the gap, which is about 100 times worse.
	return worst / (100 * max(c.tol, 1e-15))
}

// early returns the magnitude of species i before the last half of the time run.
func (r *recorder) early(i int) (size float64) {
	for k, t := range r.stamps {
		if k == 0 || t-r.stamps[0] <= (r.march.t-r.stamps[0])/2 {
			size = max(size, r.largest(r.field(r.frames[k], i)))
		}
	}
	return size + 1e-280
}
