//go:build !goexperiment.simd || !amd64 || race

package fft

import (
	"math"
	"unsafe"

	"github.com/rdlab-go/rdlab/internal/lanes"
)

var (
	minusRootHalf = lanes.Repeat(-math.Sqrt2 / 2)

	minusHalf               = lanes.Repeat(-0.5)
	sinThird, minusSinThird = lanes.Repeat(math.Sqrt(3) / 2), lanes.Repeat(-math.Sqrt(3) / 2)

	cosFifth, cosTwoFifths = lanes.Repeat(math.Cos(2 * math.Pi / 5)), lanes.Repeat(math.Cos(4 * math.Pi / 5))
	sinFifth, sinTwoFifths = lanes.Repeat(math.Sin(2 * math.Pi / 5)), lanes.Repeat(math.Sin(4 * math.Pi / 5))
	minusSinFifth          = lanes.Repeat(-math.Sin(2 * math.Pi / 5))
)

func first4(buffer unsafe.Pointer, to []int, src strip, leg int) {
	for i, at := range to {
		p, q := src.at(i), unsafe.Add(buffer, at)
		ar, ai := load(p)
		cr, ci := load(unsafe.Add(p, 2*leg))
		ar, ai, cr, ci = cross(ar, ai, cr, ci)
		br, bi := load(unsafe.Add(p, leg))
		dr, di := load(unsafe.Add(p, 3*leg))
		br, bi, dr, di = cross(br, bi, dr, di)
		store(q, ar.Add(br), ai.Add(bi))
		store(unsafe.Add(q, element), cr.Add(di), ci.Sub(dr))
		store(unsafe.Add(q, 2*element), ar.Sub(br), ai.Sub(bi))
		store(unsafe.Add(q, 3*element), cr.Sub(di), ci.Add(dr))
	}
}

func first8(buffer unsafe.Pointer, to []int, src strip, leg int) {
	for i, at := range to {
		p, q := src.at(i), unsafe.Add(buffer, at)
		// Two transforms of length 4: a, b, c, d of the even inputs, and e, f, g, h of the odd.
		ar, ai := load(p)
		cr, ci := load(unsafe.Add(p, 4*leg))
		ar, ai, cr, ci = cross(ar, ai, cr, ci)
		br, bi := load(unsafe.Add(p, 2*leg))
		dr, di := load(unsafe.Add(p, 6*leg))
		br, bi, dr, di = cross(br, bi, dr, di)
		ar, ai, br, bi, cr, ci, dr, di = ar.Add(br), ai.Add(bi), cr.Add(di), ci.Sub(dr), ar.Sub(br), ai.Sub(bi), cr.Sub(di), ci.Add(dr)
		p = unsafe.Add(p, leg)
		er, ei := load(p)
		gr, gi := load(unsafe.Add(p, 4*leg))
		er, ei, gr, gi = cross(er, ei, gr, gi)
		fr, fi := load(unsafe.Add(p, 2*leg))
		hr, hi := load(unsafe.Add(p, 6*leg))
		fr, fi, hr, hi = cross(fr, fi, hr, hi)
		er, ei, fr, fi, gr, gi, hr, hi = er.Add(fr), ei.Add(fi), gr.Add(hi), gi.Sub(hr), er.Sub(fr), ei.Sub(fi), gr.Sub(hi), gi.Add(hr)

		store(q, ar.Add(er), ai.Add(ei))
		store(unsafe.Add(q, 4*element), ar.Sub(er), ai.Sub(ei))
		store(unsafe.Add(q, 2*element), cr.Add(gi), ci.Sub(gr))
		store(unsafe.Add(q, 6*element), cr.Sub(gi), ci.Add(gr))
		plus, minus := rootHalf.Load(), minusRootHalf.Load()
		fr, fi = fr.Add(fi), fi.Sub(fr)
		store(unsafe.Add(q, element), fr.MulAdd(plus, br), fi.MulAdd(plus, bi))
		store(unsafe.Add(q, 5*element), fr.MulAdd(minus, br), fi.MulAdd(minus, bi))
		hr, hi = hi.Sub(hr), hr.Add(hi)
		store(unsafe.Add(q, 3*element), hr.MulAdd(plus, dr), hi.MulAdd(minus, di))
		store(unsafe.Add(q, 7*element), hr.MulAdd(minus, dr), hi.MulAdd(plus, di))
	}
}

// times returns the product of w and a complex number.
func (w *twiddle) times(r, i lanes.Vec) (_, _ lanes.Vec) {
	cos, sin := lanes.Splat(w.cos), lanes.Splat(w.sin)
	return r.Mul(cos).Sub(i.Mul(sin)), r.MulAdd(sin, i.Mul(cos))
}

func radix3(dst strip, src unsafe.Pointer, n, span int, twiddles []twiddle) {
	in, out := span*element, span*dst.stride
	for block := 0; block < n; block += 3 * span {
		for j := range span {
			w := (*[2]twiddle)(twiddles[2*j:])
			p, q := unsafe.Add(src, (block+j)*element), dst.at(block+j)
			ar, ai := load(p)
			br, bi := w[0].times(load(unsafe.Add(p, in)))
			cr, ci := w[1].times(load(unsafe.Add(p, 2*in)))
			br, bi, cr, ci = cross(br, bi, cr, ci)
			store(q, ar.Add(br), ai.Add(bi))
			half, plus, minus := minusHalf.Load(), sinThird.Load(), minusSinThird.Load()
			ar, ai = br.MulAdd(half, ar), bi.MulAdd(half, ai)
			store(unsafe.Add(q, out), ci.MulAdd(plus, ar), cr.MulAdd(minus, ai))
			store(unsafe.Add(q, 2*out), ci.MulAdd(minus, ar), cr.MulAdd(plus, ai))
		}
	}
}

func radix4(dst strip, src unsafe.Pointer, n, span int, twiddles []twiddle) {
	in, out := span*element, span*dst.stride
	for block := 0; block < n; block += 4 * span {
		for j := range span {
			w := (*[3]twiddle)(twiddles[3*j:])
			p, q := unsafe.Add(src, (block+j)*element), dst.at(block+j)
			ar, ai := load(p)
			cr, ci := w[1].times(load(unsafe.Add(p, 2*in)))
			ar, ai, cr, ci = cross(ar, ai, cr, ci)
			br, bi := w[0].times(load(unsafe.Add(p, in)))
			dr, di := w[2].times(load(unsafe.Add(p, 3*in)))
			br, bi, dr, di = cross(br, bi, dr, di)
			store(q, ar.Add(br), ai.Add(bi))
			store(unsafe.Add(q, out), cr.Add(di), ci.Sub(dr))
			store(unsafe.Add(q, 2*out), ar.Sub(br), ai.Sub(bi))
			store(unsafe.Add(q, 3*out), cr.Sub(di), ci.Add(dr))
		}
	}
}

func radix5(dst strip, src unsafe.Pointer, n, span int, twiddles []twiddle) {
	in, out := span*element, span*dst.stride
	for block := 0; block < n; block += 5 * span {
		for j := range span {
			w := (*[4]twiddle)(twiddles[4*j:])
			p, q := unsafe.Add(src, (block+j)*element), dst.at(block+j)
			br, bi := w[0].times(load(unsafe.Add(p, in)))
			er, ei := w[3].times(load(unsafe.Add(p, 4*in)))
			br, bi, er, ei = cross(br, bi, er, ei)
			cr, ci := w[1].times(load(unsafe.Add(p, 2*in)))
			dr, di := w[2].times(load(unsafe.Add(p, 3*in)))
			cr, ci, dr, di = cross(cr, ci, dr, di)
			// Outputs k and 5-k share a part in cosines, and differ by one in sines.
			sin1, sin2, minusSin1 := sinFifth.Load(), sinTwoFifths.Load(), minusSinFifth.Load()
			er, dr = er.MulAdd(sin1, dr.Mul(sin2)), dr.MulAdd(minusSin1, er.Mul(sin2))
			ei, di = ei.MulAdd(sin1, di.Mul(sin2)), di.MulAdd(minusSin1, ei.Mul(sin2))
			ar, ai := load(p)
			store(q, ar.Add(br).Add(cr), ai.Add(bi).Add(ci))
			cos1, cos2 := cosFifth.Load(), cosTwoFifths.Load()
			r, i := br.MulAdd(cos1, cr.MulAdd(cos2, ar)), bi.MulAdd(cos1, ci.MulAdd(cos2, ai))
			store(unsafe.Add(q, out), r.Add(ei), i.Sub(er))
			store(unsafe.Add(q, 4*out), r.Sub(ei), i.Add(er))
			r, i = br.MulAdd(cos2, cr.MulAdd(cos1, ar)), bi.MulAdd(cos2, ci.MulAdd(cos1, ai))
			store(unsafe.Add(q, 2*out), r.Add(di), i.Sub(dr))
			store(unsafe.Add(q, 3*out), r.Sub(di), i.Add(dr))
		}
	}
}
