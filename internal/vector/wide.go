//go:build goexperiment.simd

package vector

import (
	"math"
	"simd"
	"unsafe"
)

// Each kernel returns the number of elements that it did. Its caller has
// checked the lengths, so it walks raw pointers, four registers at a time where
// the loop would otherwise cost more than its body.

// widest is the most numbers that a register holds on any machine.
const widest = 8

// mulAdd rounds as the kernels do, so that a result does not depend on its
// place in the slice.
func mulAdd(a, b, c float64) float64 { return math.FMA(a, b, c) }

// A window is a view of the numbers from some element on. Only those that the
// caller's slice holds may be touched.
type window = *[4 * widest]float64

//go:nocheckptr
func address(s []float64, i int) window {
	return window(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), 8*i))
}

func load(p window, i int) simd.Float64s     { return simd.LoadFloat64s(p[i:]) }
func store(p window, i int, v simd.Float64s) { v.Store(p[i:]) }

func sumWide(dst []float64, offset float64, terms []Term) (i int) {
	c := simd.BroadcastFloat64s(offset)
	w := c.Len()
	for ; i+4*w <= len(dst); i += 4 * w {
		s0, s1, s2, s3 := c, c, c, c
		for k := range terms {
			a, p := simd.BroadcastFloat64s(terms[k].Weight), address(terms[k].Values, i)
			s0, s1 = load(p, 0).MulAdd(a, s0), load(p, w).MulAdd(a, s1)
			s2, s3 = load(p, 2*w).MulAdd(a, s2), load(p, 3*w).MulAdd(a, s3)
		}
		out := address(dst, i)
		store(out, 0, s0)
		store(out, w, s1)
		store(out, 2*w, s2)
		store(out, 3*w, s3)
	}
	for ; i+w <= len(dst); i += w {
		s := c
		for k := range terms {
			s = load(address(terms[k].Values, i), 0).MulAdd(simd.BroadcastFloat64s(terms[k].Weight), s)
		}
		store(address(dst, i), 0, s)
	}
	leave()
	return i
}

func mulWide(dst, a, b []float64) (i int) {
	w := simd.Float64s{}.Len()
	for ; i+2*w <= len(dst); i += 2 * w {
		out, p, q := address(dst, i), address(a, i), address(b, i)
		store(out, 0, load(p, 0).Mul(load(q, 0)))
		store(out, w, load(p, w).Mul(load(q, w)))
	}
	leave()
	return i
}

func mul3Wide(dst, a, b, c []float64) (i int) {
	w := simd.Float64s{}.Len()
	for ; i+2*w <= len(dst); i += 2 * w {
		out, p, q, r := address(dst, i), address(a, i), address(b, i), address(c, i)
		store(out, 0, load(p, 0).Mul(load(q, 0)).Mul(load(r, 0)))
		store(out, w, load(p, w).Mul(load(q, w)).Mul(load(r, w)))
	}
	leave()
	return i
}

func divWide(dst, a, b []float64) (i int) {
	for w := (simd.Float64s{}).Len(); i+w <= len(dst); i += w {
		store(address(dst, i), 0, load(address(a, i), 0).Div(load(address(b, i), 0)))
	}
	leave()
	return i
}

func sqrtWide(dst, a []float64) (i int) {
	for w := (simd.Float64s{}).Len(); i+w <= len(dst); i += w {
		store(address(dst, i), 0, load(address(a, i), 0).Sqrt())
	}
	leave()
	return i
}

// taylor holds 1/k!, from k = 13 down. The next term is below 2^-57 on |r| <= ln(2)/2.
var taylor = [...]float64{1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880,
	1.0 / 40320, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1}

// expWide writes a as k ln 2 + r and returns 2^k e^r.
func expWide(dst, a []float64) (i int) {
	const (
		shifter = 3<<51 + 1023 // adding it leaves the biased exponent k + 1023 in the low bits
		ln2High = 0x1.62e42fee00000p-1
		ln2Low  = math.Ln2 - ln2High
	)
	shift := simd.BroadcastFloat64s(shifter)
	for w := shift.Len(); i+w <= len(dst); i += w {
		for _, v := range a[i : i+w] {
			if math.Float64bits(v)<<1 > math.Float64bits(708)<<1 {
				leave()
				return i
			}
		}
		x := load(address(a, i), 0)
		biased := x.MulAdd(simd.BroadcastFloat64s(math.Log2E), shift)
		k := biased.Sub(shift)
		r := k.MulAdd(simd.BroadcastFloat64s(-ln2Low), k.MulAdd(simd.BroadcastFloat64s(-ln2High), x))
		var s simd.Float64s
		for j := range taylor {
			s = s.MulAdd(r, simd.BroadcastFloat64s(taylor[j]))
		}
		store(address(dst, i), 0, s.Mul(biased.ToBits().ShiftAllLeft(52).BitsToFloat64()))
	}
	leave()
	return i
}

func selectWide(dst, c, a, b []float64) (i int) {
	var zero simd.Float64s
	for w := zero.Len(); i+w <= len(dst); i += w {
		off := load(address(c, i), 0).Equal(zero)
		store(address(dst, i), 0, load(address(b, i), 0).IfElse(off, load(address(a, i), 0)))
	}
	leave()
	return i
}

func lessWide(dst, a, b []float64) (i int) {
	one := simd.BroadcastFloat64s(1)
	for w := one.Len(); i+w <= len(dst); i += w {
		store(address(dst, i), 0, one.Masked(load(address(a, i), 0).Less(load(address(b, i), 0))))
	}
	leave()
	return i
}

func maxAbsWide(a []float64) (largest float64, i int) {
	var m simd.Float64s
	for w := m.Len(); i+w <= len(a); i += w {
		m = m.Max(load(address(a, i), 0).Abs())
	}
	var lanes [widest]float64
	m.Store(lanes[:])
	leave()
	for _, v := range lanes {
		if v > largest {
			largest = v
		}
	}
	return largest, i
}

func relativeSquaresWide(e, u []float64, floor float64) (sum float64, i int) {
	var s simd.Float64s
	f := simd.BroadcastFloat64s(floor)
	for w := s.Len(); i+w <= len(e); i += w {
		r := load(address(e, i), 0).Div(load(address(u, i), 0).Abs().Add(f))
		s = r.MulAdd(r, s)
	}
	var lanes [widest]float64
	s.Store(lanes[:])
	leave()
	for _, v := range lanes {
		sum += v
	}
	return sum, i
}

// The stencils never overwrite their source, so their last pass may overlap
// the one before.

func evenWide(dst, src []float64, pairs []Pair) int {
	w := simd.Float64s{}.Len()
	if len(dst) < 4*w {
		return 0
	}
	for next := 0; next < len(dst); next += 4 * w {
		i := min(next, len(dst)-4*w)
		u := address(src, i)
		c0, c1, c2, c3 := load(u, 0), load(u, w), load(u, 2*w), load(u, 3*w)
		c0, c1, c2, c3 = c0.Add(c0), c1.Add(c1), c2.Add(c2), c3.Add(c3)
		var s0, s1, s2, s3 simd.Float64s
		for k := range pairs {
			a, p, q := simd.BroadcastFloat64s(pairs[k].Weight), address(u[:], pairs[k].A), address(u[:], pairs[k].B)
			s0 = load(p, 0).Add(load(q, 0)).Sub(c0).MulAdd(a, s0)
			s1 = load(p, w).Add(load(q, w)).Sub(c1).MulAdd(a, s1)
			s2 = load(p, 2*w).Add(load(q, 2*w)).Sub(c2).MulAdd(a, s2)
			s3 = load(p, 3*w).Add(load(q, 3*w)).Sub(c3).MulAdd(a, s3)
		}
		out := address(dst, i)
		store(out, 0, s0)
		store(out, w, s1)
		store(out, 2*w, s2)
		store(out, 3*w, s3)
	}
	leave()
	return len(dst)
}

func oddWide(dst, src []float64, pairs []Pair) int {
	w := simd.Float64s{}.Len()
	if len(dst) < 4*w {
		return 0
	}
	for next := 0; next < len(dst); next += 4 * w {
		i := min(next, len(dst)-4*w)
		u := address(src, i)
		var s0, s1, s2, s3 simd.Float64s
		for k := range pairs {
			a, p, q := simd.BroadcastFloat64s(pairs[k].Weight), address(u[:], pairs[k].A), address(u[:], pairs[k].B)
			s0 = load(p, 0).Sub(load(q, 0)).MulAdd(a, s0)
			s1 = load(p, w).Sub(load(q, w)).MulAdd(a, s1)
			s2 = load(p, 2*w).Sub(load(q, 2*w)).MulAdd(a, s2)
			s3 = load(p, 3*w).Sub(load(q, 3*w)).MulAdd(a, s3)
		}
		out := address(dst, i)
		store(out, 0, s0)
		store(out, w, s1)
		store(out, 2*w, s2)
		store(out, 3*w, s3)
	}
	leave()
	return len(dst)
}
