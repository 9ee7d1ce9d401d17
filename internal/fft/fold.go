package fft

import (
	"math"
	"unsafe"

	"github.com/rdlab-go/rdlab/internal/lanes"
)

// A fold turns a cosine or sine transform of type I on n cells into a real Fourier
// transform of length n (Cooley, Lewis and Welch, 1970). With s = sin(πj/n), it
// transforms
//
//	y[j] = (x[j] + x[n-j])/2 - s (x[j] - x[n-j])   for cosines,
//	y[j] = s (x[j] + x[n-j]) + (x[j] - x[n-j])/2   for sines.
//
// Of the sums of y against cos(2πjk/n) and sin(2πjk/n), one is output 2k, and the
// other is output 2k+1 less output 2k-1.
type fold struct {
	odd     bool
	weights []foldWeights // by j, up to n/2
	// The first and last inputs and outputs of a cosine transform have factors of their own.
	in, out [2]float64
}

// foldWeights multiply x[j] + x[n-j] and x[j] - x[n-j] in y[j], and the latter in
// output 1. They include the transform's scale, and the first two a half, which the
// separation of two real lines needs.
type foldWeights struct{ sum, difference, first float64 }

func newFolds(n int) [2][2]*fold {
	build := func(odd bool, scale float64, in, out [2]float64) *fold {
		f := &fold{odd: odd, in: in, out: out}
		for j := range n/2 + 1 {
			sin, cos := math.Sincos(math.Pi * float64(j) / float64(n))
			w := foldWeights{scale / 4, -scale * sin / 2, scale * cos}
			if odd {
				w = foldWeights{scale * sin / 2, scale / 4, 0}
			}
			f.weights = append(f.weights, w)
		}
		return f
	}
	analysis, ones := math.Sqrt2/float64(n), [2]float64{1, 1}
	return [2][2]*fold{
		{build(false, analysis, ones, [2]float64{math.Sqrt2 / 2, 0.5}), build(false, math.Sqrt2, [2]float64{math.Sqrt2, 2}, ones)},
		{build(true, analysis, ones, ones), build(true, math.Sqrt2, ones, ones)},
	}
}

var half = lanes.Repeat(0.5)

func (l *line) transformFolded(dst, src strip, f *fold, buffer unsafe.Pointer) {
	first := l.fold(buffer, src, f)
	l.scatter(strip{buffer, element}, buffer)
	if f.odd {
		l.unfoldSines(dst, buffer)
	} else {
		l.unfoldCosines(dst, buffer, f, unsafe.Pointer(&first))
	}
}

// fold fills the buffer with y, and returns output 1 of a cosine transform.
func (l *line) fold(buffer unsafe.Pointer, src strip, f *fold) (first [batch]float64) {
	n, reversed, weights := l.n, l.reversed, f.weights
	var x, y, firstX, firstY lanes.Vec
	if !f.odd {
		ax, ay := load(src.first)
		bx, by := load(src.at(n))
		a, b := lanes.Splat(f.in[0]), lanes.Splat(f.in[1])
		x, y, firstX, firstY = cross(ax.Mul(a), ay.Mul(a), bx.Mul(b), by.Mul(b))
		a, b = lanes.Splat(weights[0].sum), lanes.Splat(weights[0].first).Mul(half.Load())
		x, y, firstX, firstY = x.Mul(a), y.Mul(a), firstX.Mul(b), firstY.Mul(b)
	}
	store(buffer, x, y)
	for j := 1; j < len(weights); j++ {
		ax, ay := load(src.at(j))
		bx, by := load(src.at(n - j))
		ax, ay, bx, by = cross(ax, ay, bx, by)
		sum, difference, cos := lanes.Splat(weights[j].sum), lanes.Splat(weights[j].difference), lanes.Splat(weights[j].first)
		firstX, firstY = bx.MulAdd(cos, firstX), by.MulAdd(cos, firstY)
		ax, ay, bx, by = cross(ax.Mul(sum), ay.Mul(sum), bx.Mul(difference), by.Mul(difference))
		store(unsafe.Add(buffer, reversed[j]), ax, ay)
		store(unsafe.Add(buffer, reversed[n-j]), bx, by)
	}
	store(unsafe.Pointer(&first), firstX, firstY)
	lanes.Done()
	return first
}

func (l *line) unfoldCosines(dst strip, buffer unsafe.Pointer, f *fold, first unsafe.Pointer) {
	n := l.n
	x, y := load(buffer)
	store(dst.first, x.Add(x), y.Add(y))
	x, y = load(first)
	store(dst.at(1), x, y)
	for k := 1; 2*k <= n; k++ {
		ar, ai := load(unsafe.Add(buffer, k*element))
		br, bi := load(unsafe.Add(buffer, (n-k)*element))
		store(dst.at(2*k), ar.Add(br), ai.Add(bi))
		if 2*k < n {
			x, y = x.Add(bi.Sub(ai)), y.Add(ar.Sub(br))
			store(dst.at(2*k+1), x, y)
		}
	}
	scale(dst.first, dst.first, lanes.Splat(f.out[0]))
	scale(dst.at(n), dst.at(n), lanes.Splat(f.out[1]))
	lanes.Done()
}

func (l *line) unfoldSines(dst strip, buffer unsafe.Pointer) {
	var zero lanes.Vec
	n := l.n
	x, y := load(buffer)
	store(dst.at(1), x, y)
	for k := 1; 2*k < n; k++ {
		ar, ai := load(unsafe.Add(buffer, k*element))
		br, bi := load(unsafe.Add(buffer, (n-k)*element))
		x, y = x.Add(ar.Add(br)), y.Add(ai.Add(bi))
		store(dst.at(2*k), bi.Sub(ai), ar.Sub(br))
		store(dst.at(2*k+1), x, y)
	}
	store(dst.first, zero, zero)
	store(dst.at(n), zero, zero)
	lanes.Done()
}
