//go:build goexperiment.simd && amd64 && !race

package vector

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

// Each kernel returns the number of elements that it did. They use archsimd
// because the portable package costs several no-ops for each operation, and they
// end by clearing the upper halves of the registers, without which some
// processors run the compiler's scalar code slowly.

var wide = archsimd.X86.AVX2() && archsimd.X86.FMA()

// A quad is as many numbers as a register holds.
type quad = [4]float64

// Constants are loaded whole, since scalar code must not run between a kernel's
// first vector instruction and its end.
var (
	ones  = repeat(1)
	signs = repeat(math.Copysign(0, -1))
)

func repeat(v float64) quad { return quad{v, v, v, v} }

// quads returns the address of s, which must hold n quads. The kernels step by
// bytes, which saves the compiler two instructions a turn.
func quads(s []float64, n int) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s[:4*n])) }

const quadBytes = 32

func load(p unsafe.Pointer, i int) archsimd.Float64x4 {
	return archsimd.LoadFloat64x4Array((*quad)(unsafe.Add(p, i)))
}

func constant(q *quad) archsimd.Float64x4 { return archsimd.LoadFloat64x4Array(q) }
func spread(v float64) archsimd.Float64x4 { return archsimd.BroadcastFloat64x4(v) }

// mulAdd rounds as the kernels do, so that a result does not depend on its
// place in the slice.
func mulAdd(a, b, c float64) float64 { return math.FMA(a, b, c) }

// sumWide takes up to six terms a pass, with the weights held in registers.
func sumWide(dst []float64, offset float64, terms []Term) int {
	n := len(dst) / 4
	if !wide || n == 0 || len(terms) == 0 {
		return 0
	}
	count := min(len(terms), 6)
	sumOf(dst, offset, terms[:count])
	for terms = terms[count:]; len(terms) > 0; terms = terms[count:] {
		pass := [6]Term{{1, dst}}
		count = copy(pass[1:], terms)
		sumOf(dst, 0, pass[:count+1])
	}
	return 4 * n
}

func sumOf(dst []float64, offset float64, t []Term) {
	n := len(dst) / 4
	out, c, a0, p0 := quads(dst, n), spread(offset), spread(t[0].Weight), quads(t[0].Values, n)
	if len(t) == 1 {
		for i := 0; i < n*quadBytes; i += quadBytes {
			load(p0, i).MulAdd(a0, c).StoreArray((*quad)(unsafe.Add(out, i)))
		}
		archsimd.ClearAVXUpperBits()
		return
	}
	a1, p1 := spread(t[1].Weight), quads(t[1].Values, n)
	if len(t) == 2 {
		for i := 0; i < n*quadBytes; i += quadBytes {
			load(p1, i).MulAdd(a1, load(p0, i).MulAdd(a0, c)).StoreArray((*quad)(unsafe.Add(out, i)))
		}
		archsimd.ClearAVXUpperBits()
		return
	}
	a2, p2 := spread(t[2].Weight), quads(t[2].Values, n)
	if len(t) == 3 {
		for i := 0; i < n*quadBytes; i += quadBytes {
			load(p2, i).MulAdd(a2, load(p1, i).MulAdd(a1, load(p0, i).MulAdd(a0, c))).StoreArray((*quad)(unsafe.Add(out, i)))
		}
		archsimd.ClearAVXUpperBits()
		return
	}
	a3, p3 := spread(t[3].Weight), quads(t[3].Values, n)
	if len(t) == 4 {
		for i := 0; i < n*quadBytes; i += quadBytes {
			s := load(p2, i).MulAdd(a2, load(p1, i).MulAdd(a1, load(p0, i).MulAdd(a0, c)))
			load(p3, i).MulAdd(a3, s).StoreArray((*quad)(unsafe.Add(out, i)))
		}
		archsimd.ClearAVXUpperBits()
		return
	}
	a4, p4 := spread(t[4].Weight), quads(t[4].Values, n)
	if len(t) == 5 {
		for i := 0; i < n*quadBytes; i += quadBytes {
			s := load(p2, i).MulAdd(a2, load(p1, i).MulAdd(a1, load(p0, i).MulAdd(a0, c)))
			load(p4, i).MulAdd(a4, load(p3, i).MulAdd(a3, s)).StoreArray((*quad)(unsafe.Add(out, i)))
		}
		archsimd.ClearAVXUpperBits()
		return
	}
	a5, p5 := spread(t[5].Weight), quads(t[5].Values, n)
	for i := 0; i < n*quadBytes; i += quadBytes {
		s := load(p2, i).MulAdd(a2, load(p1, i).MulAdd(a1, load(p0, i).MulAdd(a0, c)))
		load(p5, i).MulAdd(a5, load(p4, i).MulAdd(a4, load(p3, i).MulAdd(a3, s))).StoreArray((*quad)(unsafe.Add(out, i)))
	}
	archsimd.ClearAVXUpperBits()
}

func mulWide(dst, a, b []float64) int {
	n := len(dst) / 4
	if !wide || n == 0 {
		return 0
	}
	out, p, q := quads(dst, n), quads(a, n), quads(b, n)
	for i := 0; i < n*quadBytes; i += quadBytes {
		load(p, i).Mul(load(q, i)).StoreArray((*quad)(unsafe.Add(out, i)))
	}
	archsimd.ClearAVXUpperBits()
	return 4 * n
}

func mul3Wide(dst, a, b, c []float64) int {
	n := len(dst) / 4
	if !wide || n == 0 {
		return 0
	}
	out, p, q, r := quads(dst, n), quads(a, n), quads(b, n), quads(c, n)
	for i := 0; i < n*quadBytes; i += quadBytes {
		load(p, i).Mul(load(q, i)).Mul(load(r, i)).StoreArray((*quad)(unsafe.Add(out, i)))
	}
	archsimd.ClearAVXUpperBits()
	return 4 * n
}

func divWide(dst, a, b []float64) int {
	n := len(dst) / 4
	if !wide || n == 0 {
		return 0
	}
	out, p, q := quads(dst, n), quads(a, n), quads(b, n)
	for i := 0; i < n*quadBytes; i += quadBytes {
		load(p, i).Div(load(q, i)).StoreArray((*quad)(unsafe.Add(out, i)))
	}
	archsimd.ClearAVXUpperBits()
	return 4 * n
}

func sqrtWide(dst, a []float64) int {
	n := len(dst) / 4
	if !wide || n == 0 {
		return 0
	}
	out, p := quads(dst, n), quads(a, n)
	for i := 0; i < n*quadBytes; i += quadBytes {
		load(p, i).Sqrt().StoreArray((*quad)(unsafe.Add(out, i)))
	}
	archsimd.ClearAVXUpperBits()
	return 4 * n
}

// taylor holds 1/k!, from k = 13 down. The next term is below 2^-57 on |r| <= ln(2)/2.
var taylor = func() (t [14]quad) {
	for k, c := 0, 1.0; k < len(t); k++ {
		t[len(t)-1-k] = repeat(1 / c)
		c *= float64(k + 1)
	}
	return t
}()

const ln2High = 0x1.62e42fee00000p-1 // ends in zeros, so that its multiples are exact

var (
	expShift              = repeat(3<<51 + 1023) // adding it leaves the biased exponent k + 1023 in the low bits
	expScale              = repeat(math.Log2E)
	expHigh, expLow       = repeat(-ln2High), repeat(ln2High - math.Ln2)
	expLeast, expGreatest = repeat(-708), repeat(708)
)

// expWide writes a as k ln 2 + r and returns 2^k e^r.
func expWide(dst, a []float64) int {
	n := len(dst) / 4
	if !wide || n == 0 {
		return 0
	}
	out, p := quads(dst, n), quads(a, n)
	shift, log2E, high, low := constant(&expShift), constant(&expScale), constant(&expHigh), constant(&expLow)
	least, most := constant(&expLeast), constant(&expGreatest)
	for i := 0; i < n*quadBytes; i += quadBytes {
		x := load(p, i)
		if x.Greater(least).And(x.Less(most)).ToBits() != 0b1111 {
			n = i / quadBytes
			break
		}
		biased := x.MulAdd(log2E, shift)
		k := biased.Sub(shift)
		r := k.MulAdd(low, k.MulAdd(high, x))
		// Odd and even powers side by side, which halves the wait, then the first two terms.
		square, odd, even := r.Mul(r), constant(&taylor[0]), constant(&taylor[1])
		for j := 2; j < len(taylor)-2; j += 2 {
			odd, even = odd.MulAdd(square, constant(&taylor[j])), even.MulAdd(square, constant(&taylor[j+1]))
		}
		s := odd.MulAdd(r, even).MulAdd(square, r).Add(constant(&ones))
		s.Mul(biased.AsUint64x4().ShiftAllLeft(52).AsFloat64x4()).StoreArray((*quad)(unsafe.Add(out, i)))
	}
	archsimd.ClearAVXUpperBits()
	return 4 * n
}

func selectWide(dst, c, a, b []float64) int {
	n := len(dst) / 4
	if !wide || n == 0 {
		return 0
	}
	var zero archsimd.Float64x4
	out, condition, p, q := quads(dst, n), quads(c, n), quads(a, n), quads(b, n)
	for i := 0; i < n*quadBytes; i += quadBytes {
		load(q, i).IfElse(load(condition, i).Equal(zero), load(p, i)).StoreArray((*quad)(unsafe.Add(out, i)))
	}
	archsimd.ClearAVXUpperBits()
	return 4 * n
}

func lessWide(dst, a, b []float64) int {
	n := len(dst) / 4
	if !wide || n == 0 {
		return 0
	}
	out, p, q, one := quads(dst, n), quads(a, n), quads(b, n), constant(&ones)
	for i := 0; i < n*quadBytes; i += quadBytes {
		one.Masked(load(p, i).Less(load(q, i))).StoreArray((*quad)(unsafe.Add(out, i)))
	}
	archsimd.ClearAVXUpperBits()
	return 4 * n
}

// magnitude returns |v|; signs holds -0.
func magnitude(v, signs archsimd.Float64x4) archsimd.Float64x4 {
	return v.AsUint64x4().AndNot(signs.AsUint64x4()).AsFloat64x4()
}

func maxAbsWide(a []float64) (largest float64, done int) {
	n := len(a) / 4
	if !wide || n == 0 {
		return 0, 0
	}
	var m archsimd.Float64x4
	var lanes quad
	p, sign := quads(a, n), constant(&signs)
	for i := 0; i < n*quadBytes; i += quadBytes {
		m = m.Max(magnitude(load(p, i), sign))
	}
	m.StoreArray(&lanes)
	archsimd.ClearAVXUpperBits()
	return max(lanes[0], lanes[1], lanes[2], lanes[3]), 4 * n
}

func relativeSquaresWide(e, u []float64, floor float64) (sum float64, done int) {
	n := len(e) / 4
	if !wide || n == 0 {
		return 0, 0
	}
	var s archsimd.Float64x4
	var lanes quad
	p, q, f, sign := quads(e, n), quads(u, n), spread(floor), constant(&signs)
	for i := 0; i < n*quadBytes; i += quadBytes {
		r := load(p, i).Div(magnitude(load(q, i), sign).Add(f))
		s = r.MulAdd(r, s)
	}
	s.StoreArray(&lanes)
	archsimd.ClearAVXUpperBits()
	return lanes[0] + lanes[1] + lanes[2] + lanes[3], 4 * n
}
