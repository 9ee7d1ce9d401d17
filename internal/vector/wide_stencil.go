//go:build goexperiment.simd && amd64 && !race

package vector

import (
	"simd/archsimd"
	"unsafe"
)

// stencilWide takes up to three pairs a pass.
func stencilWide(dst, src []float64, at int, pairs []Pair, sign float64) int {
	n := len(dst) / 4
	if !wide || n == 0 || len(pairs) == 0 {
		return 0
	}
	if sign > 0 && len(pairs) == 2 {
		fivePoints(dst, src, at, pairs)
		return 4 * n
	}
	for count, add := 0, false; len(pairs) > 0; pairs, add = pairs[count:], true {
		count = min(len(pairs), 3)
		stencilOf(dst, src, at, pairs[:count], sign, add)
	}
	return 4 * n
}

func stencilOf(dst, src []float64, at int, p []Pair, sign float64, add bool) {
	n := len(dst) / 4
	var sum archsimd.Float64x4
	centred := (1 + sign) / 2
	out, u, s, k := quads(dst, n), quads(src[at:], n), spread(sign), spread(centred)
	w0, a0, b0 := spread(p[0].Weight), quads(src[at+p[0].A:], n), quads(src[at+p[0].B:], n)
	if len(p) == 1 {
		for i := 0; i < n*quadBytes; i += quadBytes {
			if add {
				sum = load(out, i)
			}
			c := k.Mul(load(u, i))
			load(b0, i).Sub(c).MulAdd(s, load(a0, i).Sub(c)).MulAdd(w0, sum).StoreArray((*quad)(unsafe.Add(out, i)))
		}
		archsimd.ClearAVXUpperBits()
		return
	}
	w1, a1, b1 := spread(p[1].Weight), quads(src[at+p[1].A:], n), quads(src[at+p[1].B:], n)
	if len(p) == 2 {
		for i := 0; i < n*quadBytes; i += quadBytes {
			if add {
				sum = load(out, i)
			}
			c := k.Mul(load(u, i))
			v := load(b0, i).Sub(c).MulAdd(s, load(a0, i).Sub(c)).MulAdd(w0, sum)
			load(b1, i).Sub(c).MulAdd(s, load(a1, i).Sub(c)).MulAdd(w1, v).StoreArray((*quad)(unsafe.Add(out, i)))
		}
		archsimd.ClearAVXUpperBits()
		return
	}
	w2, a2, b2 := spread(p[2].Weight), quads(src[at+p[2].A:], n), quads(src[at+p[2].B:], n)
	for i := 0; i < n*quadBytes; i += quadBytes {
		if add {
			sum = load(out, i)
		}
		c := k.Mul(load(u, i))
		v := load(b0, i).Sub(c).MulAdd(s, load(a0, i).Sub(c)).MulAdd(w0, sum)
		v = load(b1, i).Sub(c).MulAdd(s, load(a1, i).Sub(c)).MulAdd(w1, v)
		load(b2, i).Sub(c).MulAdd(s, load(a2, i).Sub(c)).MulAdd(w2, v).StoreArray((*quad)(unsafe.Add(out, i)))
	}
	archsimd.ClearAVXUpperBits()
}

// fivePoints is the even stencil of two pairs, the commonest of all.
func fivePoints(dst, src []float64, at int, p []Pair) {
	n := len(dst) / 4
	out, u := quads(dst, n), quads(src[at:], n)
	a0, b0, a1, b1 := quads(src[at+p[0].A:], n), quads(src[at+p[0].B:], n), quads(src[at+p[1].A:], n), quads(src[at+p[1].B:], n)
	w0, w1 := spread(p[0].Weight), spread(p[1].Weight)
	for i := 0; i < n*quadBytes; i += quadBytes {
		c := load(u, i)
		v := load(a0, i).Sub(c).Add(load(b0, i).Sub(c)).Mul(w0)
		load(a1, i).Sub(c).Add(load(b1, i).Sub(c)).MulAdd(w1, v).StoreArray((*quad)(unsafe.Add(out, i)))
	}
	archsimd.ClearAVXUpperBits()
}
