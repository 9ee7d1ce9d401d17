package fft

import (
	"math"
	"unsafe"

	"github.com/rdlab-go/rdlab/internal/lanes"
)

// A line holds the real transforms along one axis. They work on strips, whose
// source and destination may be the same.
type line struct {
	Axis
	*dft
	modes   []Mode    // by slot, which is the place of a coefficient in a strip
	unused  []int     // the slots that hold no mode
	numbers []float64 // the wavenumber of each slot

	sines int // on a periodic axis, the slot of sin(0x); the cosines start at 0

	folds [2][2]*fold // between walls, by parity (1 is odd) and direction (1 is synthesis)
}

// newLine lays out the slots so that each series starts at a multiple of align.
func newLine(a Axis, align int) *line {
	n := a.Cells
	l := &line{Axis: a, dft: newDFT(n)}
	roundUp := func(n int) int { return (n + align - 1) / align * align }
	if a.Periodic {
		l.sines = roundUp(n/2 + 1)
		// The last cosine takes the empty slot of sin(0x), if that saves a block of slots.
		if align > 1 && n%(2*align) == 0 {
			l.sines = n / 2
		}
		for slot := range 2 * l.sines {
			k, sine := slot%l.sines, slot >= l.sines
			l.modes = append(l.modes, Mode{Number: k, Sine: sine, Unused: 2*k > n || sine && 2*k%n == 0})
		}
		l.modes[n/2] = Mode{Number: n / 2}
	} else {
		for k := range roundUp(n + 1) {
			l.modes = append(l.modes, Mode{Number: k, Unused: k > n})
		}
		l.folds = newFolds(n)
	}
	for slot, m := range l.modes {
		l.numbers = append(l.numbers, a.Wavenumber(m.Number))
		if m.Unused {
			l.unused = append(l.unused, slot)
		}
	}
	return l
}

// scratch is the workspace of a line's transforms.
type scratch struct{ buffer, derivative unsafe.Pointer }

// synthesize takes coefficients to the values of a derivative at the nodes.
func (l *line) synthesize(dst, src strip, odd bool, derivative int, s scratch) {
	for range derivative {
		l.differentiate(strip{s.derivative, element}, src, odd)
		src, odd = strip{s.derivative, element}, !odd
	}
	if l.Periodic {
		l.merge(s.buffer, src)
		l.scatter(dst, s.buffer)
		return
	}
	l.transformFolded(dst, src, l.folds[index(odd)][1], s.buffer)
}

// analyze takes values at the nodes to coefficients.
func (l *line) analyze(dst, src strip, odd bool, s scratch) {
	if l.Periodic {
		l.gather(s.buffer, src)
		l.separate(dst, s.buffer, math.Sqrt2/2/float64(l.n), 1/float64(l.n))
	} else {
		l.transformFolded(dst, src, l.folds[index(odd)][0], s.buffer)
	}
	for _, slot := range l.unused {
		*(*[batch]float64)(dst.at(slot)) = [batch]float64{}
	}
}

func index(b bool) int {
	if b {
		return 1
	}
	return 0
}

// scale writes the element at src, times a factor, at dst.
func scale(dst, src unsafe.Pointer, factor lanes.Vec) {
	lanes.Store(dst, re, lanes.Load(src, re).Mul(factor))
	lanes.Store(dst, im, lanes.Load(src, im).Mul(factor))
}

var rootTwo, rootHalf, minusOne = lanes.Repeat(math.Sqrt2), lanes.Repeat(math.Sqrt2 / 2), lanes.Repeat(-1)

// merge makes the coefficients of two real lines x and y into the complex ones
// whose forward transform is x + iy.
func (l *line) merge(buffer unsafe.Pointer, src strip) {
	n, reversed, sines, factor := l.n, l.reversed, l.sines*src.stride, rootHalf.Load()
	x, y := load(src.first)
	store(buffer, x, y)
	for k := 1; 2*k < n; k++ {
		p := src.at(k)
		cosX, cosY := load(p)
		sinX, sinY := load(unsafe.Add(p, sines))
		store(unsafe.Add(buffer, reversed[k]), cosX.Sub(sinY).Mul(factor), cosY.Add(sinX).Mul(factor))
		store(unsafe.Add(buffer, reversed[n-k]), cosX.Add(sinY).Mul(factor), cosY.Sub(sinX).Mul(factor))
	}
	if n%2 == 0 {
		scale(unsafe.Add(buffer, reversed[n/2]), src.at(n/2), rootTwo.Load())
	}
	lanes.Done()
}

// separate takes the transform of x + iy to the coefficients of x and y, with one
// factor for the waves and another for the mean.
func (l *line) separate(dst strip, buffer unsafe.Pointer, waves, mean float64) {
	n, sines, factor := l.n, l.sines*dst.stride, lanes.Splat(waves)
	scale(dst.first, buffer, lanes.Splat(mean))
	for k := 1; 2*k < n; k++ {
		ar, ai := load(unsafe.Add(buffer, k*element))
		br, bi := load(unsafe.Add(buffer, (n-k)*element))
		q := dst.at(k)
		store(q, ar.Add(br).Mul(factor), ai.Add(bi).Mul(factor))
		store(unsafe.Add(q, sines), bi.Sub(ai).Mul(factor), ar.Sub(br).Mul(factor))
	}
	if n%2 == 0 {
		scale(dst.at(n/2), unsafe.Add(buffer, n/2*element), factor)
	}
	lanes.Done()
}

// differentiate takes the coefficients of a series to those of its derivative.
// That of the last cosine vanishes at every node, and is dropped.
func (l *line) differentiate(dst, src strip, odd bool) {
	var zero lanes.Vec
	minus := minusOne.Load()
	store(dst.first, zero, zero)
	if !l.Periodic || l.Cells%2 == 0 {
		store(dst.at(l.Highest()), zero, zero)
	}
	for k := 1; k < l.Cells && !l.Periodic; k++ {
		factor := lanes.Splat(l.numbers[k])
		if !odd {
			factor = factor.Mul(minus)
		}
		scale(dst.at(k), src.at(k), factor)
	}
	for k := 1; 2*k < l.Cells && l.Periodic; k++ {
		factor := lanes.Splat(l.numbers[k])
		cosX, cosY := load(src.at(k))
		scale(dst.at(k), src.at(l.sines+k), factor)
		store(dst.at(l.sines+k), cosX.Mul(factor).Mul(minus), cosY.Mul(factor).Mul(minus))
	}
	lanes.Done()
}
