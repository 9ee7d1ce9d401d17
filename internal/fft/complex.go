package fft

import (
	"math"
	"unsafe"

	"github.com/rdlab-go/rdlab/internal/lanes"
)

// An element is one point of each of the lines that are transformed together. Its
// first register is taken as the real part of a complex line and its second as the
// imaginary part, so that no butterfly needs a shuffle.
const (
	batch   = 2 * lanes.Width // lines
	element = 2 * lanes.Bytes // bytes
	re, im  = 0, lanes.Bytes  // offsets in an element
)

// A strip is a series of elements, so many bytes apart.
type strip struct {
	first  unsafe.Pointer
	stride int
}

func (s strip) at(i int) unsafe.Pointer { return unsafe.Add(s.first, i*s.stride) }

func load(p unsafe.Pointer) (real, imaginary lanes.Vec) { return lanes.Load(p, re), lanes.Load(p, im) }

func store(p unsafe.Pointer, real, imaginary lanes.Vec) {
	lanes.Store(p, re, real)
	lanes.Store(p, im, imaginary)
}

// cross returns a+b and a-b.
func cross(ar, ai, br, bi lanes.Vec) (_, _, _, _ lanes.Vec) {
	return ar.Add(br), ai.Add(bi), ar.Sub(br), ai.Sub(bi)
}

// A dft computes Z[k] = Σ z[j] exp(-2πijk/n) by decimation in time (Cooley and
// Tukey), in one buffer, so that a strip of a few hundred elements stays in the
// first cache. Its first pass needs no twiddle factors.
type dft struct {
	n        int
	radix    int   // of the first pass
	reversed []int // the byte in the buffer at which the first pass wants z[j]
	inPlace  []int // the byte at which each butterfly of the first pass starts
	passes   []pass
}

// A pass joins transforms of length span, radix at a time.
type pass struct {
	radix, span int
	twiddles    []twiddle // radix-1 for each place in the span
}

// A twiddle is a root of unity.
type twiddle struct{ cos, sin float64 }

func newDFT(n int) *dft {
	d := &dft{n: n, radix: 1, reversed: make([]int, n)}
	twos := n & -n
	switch {
	case twos <= 2:
		d.radix = twos
	case twos%3 == 1: // a power of four
		d.radix = 4
	default:
		d.radix = 8
	}
	span := d.radix
	for _, radix := range []int{4, 5, 3} {
		for ; n/span%radix == 0; span *= radix {
			p := pass{radix: radix, span: span}
			for j := range span {
				for q := 1; q < radix; q++ {
					sin, cos := math.Sincos(-2 * math.Pi * float64(j*q) / float64(span*radix))
					p.twiddles = append(p.twiddles, twiddle{cos, sin})
				}
			}
			d.passes = append(d.passes, p)
		}
	}
	for j := 0; j < n; j += d.radix {
		d.inPlace = append(d.inPlace, j*element)
	}
	for j := range n {
		rest, place := j, 0
		for k := len(d.passes) - 1; k >= 0; k-- {
			p := d.passes[k]
			rest, place = rest/p.radix, place+rest%p.radix*p.span
		}
		d.reversed[j] = (place + rest) * element
	}
	return d
}

// gather transforms src into the buffer.
func (d *dft) gather(buffer unsafe.Pointer, src strip) {
	count := d.n / d.radix
	firstPass(d.radix, buffer, d.reversed[:count], src, count*src.stride)
	d.join(strip{buffer, element}, buffer)
}

// scatter transforms the buffer, filled in the order of reversed, into dst, which may be the buffer.
func (d *dft) scatter(dst strip, buffer unsafe.Pointer) {
	firstPass(d.radix, buffer, d.inPlace, strip{buffer, d.radix * element}, element)
	d.join(dst, buffer)
}

// firstPass does butterflies without twiddle factors. The inputs of the i-th start
// at src.at(i) and are leg bytes apart; its outputs are adjacent, from byte to[i] of the buffer.
func firstPass(radix int, buffer unsafe.Pointer, to []int, src strip, leg int) {
	switch radix {
	case 1:
		for i, at := range to {
			ar, ai := load(src.at(i))
			store(unsafe.Add(buffer, at), ar, ai)
		}
	case 2:
		for i, at := range to {
			p, q := src.at(i), unsafe.Add(buffer, at)
			ar, ai := load(p)
			br, bi := load(unsafe.Add(p, leg))
			store(q, ar.Add(br), ai.Add(bi))
			store(unsafe.Add(q, element), ar.Sub(br), ai.Sub(bi))
		}
	case 4:
		first4(buffer, to, src, leg)
	case 8:
		first8(buffer, to, src, leg)
	}
	lanes.Done()
}

// join does the passes after the first.
func (d *dft) join(dst strip, buffer unsafe.Pointer) {
	if len(d.passes) == 0 {
		copyStrip(dst, strip{buffer, element}, d.n)
	}
	for k := range d.passes {
		p, to := &d.passes[k], strip{buffer, element}
		if k == len(d.passes)-1 {
			to = dst
		}
		switch p.radix {
		case 3:
			radix3(to, buffer, d.n, p.span, p.twiddles)
		case 4:
			radix4(to, buffer, d.n, p.span, p.twiddles)
		case 5:
			radix5(to, buffer, d.n, p.span, p.twiddles)
		}
	}
}

func copyStrip(dst, src strip, n int) {
	for i := range n {
		r, s := load(src.at(i))
		store(dst.at(i), r, s)
	}
	lanes.Done()
}
