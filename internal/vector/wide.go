package vector

import (
	"math"
	"slices"
	"unsafe"

	"github.com/rdlab-go/rdlab/internal/lanes"
)

// Each kernel returns the number of elements that it did.

// whole returns how many elements of s the kernels do. A single lane gains nothing on the plain loops.
func whole(s []float64) int {
	if !lanes.Supported || lanes.Width == 1 {
		return 0
	}
	return len(s) &^ (lanes.Width - 1)
}

// The kernels store to a register's place directly, since each level of inlining costs a no-op.
type register = [lanes.Width]float64

// Constants are loaded whole, since scalar code must not run between a kernel's
// first vector instruction and its end.
var ones, signs = lanes.Repeat(1), lanes.Repeat(math.Copysign(0, -1))

// mulAdd rounds as the kernels do, so that a result does not depend on its
// place in the slice.
func mulAdd(a, b, c float64) float64 {
	if lanes.Fused {
		return math.FMA(a, b, c)
	}
	return a*b + c
}

// sumWide takes up to six terms a pass, with the weights held in registers.
func sumWide(dst []float64, offset float64, terms []Term) int {
	n := whole(dst)
	if n == 0 || len(terms) == 0 {
		return 0
	}
	count := min(len(terms), 6)
	sumOf(dst, offset, terms[:count])
	for terms = terms[count:]; len(terms) > 0; terms = terms[count:] {
		pass := [6]Term{{1, dst}}
		count = copy(pass[1:], terms)
		sumOf(dst, 0, pass[:count+1])
	}
	return n
}

func sumOf(dst []float64, offset float64, t []Term) {
	n := whole(dst)
	out, c, a0, p0 := lanes.Address(dst, n), lanes.Splat(offset), lanes.Splat(t[0].Weight), lanes.Address(t[0].Values, n)
	if len(t) == 1 {
		for i := 0; i < 8*n; i += lanes.Bytes {
			lanes.Load(p0, i).MulAdd(a0, c).StoreArray((*register)(unsafe.Add(out, i)))
		}
		lanes.Done()
		return
	}
	a1, p1 := lanes.Splat(t[1].Weight), lanes.Address(t[1].Values, n)
	if len(t) == 2 {
		for i := 0; i < 8*n; i += lanes.Bytes {
			lanes.Load(p1, i).MulAdd(a1, lanes.Load(p0, i).MulAdd(a0, c)).StoreArray((*register)(unsafe.Add(out, i)))
		}
		lanes.Done()
		return
	}
	a2, p2 := lanes.Splat(t[2].Weight), lanes.Address(t[2].Values, n)
	if len(t) == 3 {
		for i := 0; i < 8*n; i += lanes.Bytes {
			lanes.Load(p2, i).MulAdd(a2, lanes.Load(p1, i).MulAdd(a1, lanes.Load(p0, i).MulAdd(a0, c))).StoreArray((*register)(unsafe.Add(out, i)))
		}
		lanes.Done()
		return
	}
	a3, p3 := lanes.Splat(t[3].Weight), lanes.Address(t[3].Values, n)
	if len(t) == 4 {
		for i := 0; i < 8*n; i += lanes.Bytes {
			s := lanes.Load(p2, i).MulAdd(a2, lanes.Load(p1, i).MulAdd(a1, lanes.Load(p0, i).MulAdd(a0, c)))
			lanes.Load(p3, i).MulAdd(a3, s).StoreArray((*register)(unsafe.Add(out, i)))
		}
		lanes.Done()
		return
	}
	a4, p4 := lanes.Splat(t[4].Weight), lanes.Address(t[4].Values, n)
	if len(t) == 5 {
		for i := 0; i < 8*n; i += lanes.Bytes {
			s := lanes.Load(p2, i).MulAdd(a2, lanes.Load(p1, i).MulAdd(a1, lanes.Load(p0, i).MulAdd(a0, c)))
			lanes.Load(p4, i).MulAdd(a4, lanes.Load(p3, i).MulAdd(a3, s)).StoreArray((*register)(unsafe.Add(out, i)))
		}
		lanes.Done()
		return
	}
	a5, p5 := lanes.Splat(t[5].Weight), lanes.Address(t[5].Values, n)
	for i := 0; i < 8*n; i += lanes.Bytes {
		s := lanes.Load(p2, i).MulAdd(a2, lanes.Load(p1, i).MulAdd(a1, lanes.Load(p0, i).MulAdd(a0, c)))
		lanes.Load(p5, i).MulAdd(a5, lanes.Load(p4, i).MulAdd(a4, lanes.Load(p3, i).MulAdd(a3, s))).StoreArray((*register)(unsafe.Add(out, i)))
	}
	lanes.Done()
}

func mulWide(dst, a, b []float64) int {
	n := whole(dst)
	if n == 0 {
		return 0
	}
	out, p, q := lanes.Address(dst, n), lanes.Address(a, n), lanes.Address(b, n)
	for i := 0; i < 8*n; i += lanes.Bytes {
		lanes.Load(p, i).Mul(lanes.Load(q, i)).StoreArray((*register)(unsafe.Add(out, i)))
	}
	lanes.Done()
	return n
}

func mul3Wide(dst, a, b, c []float64) int {
	n := whole(dst)
	if n == 0 {
		return 0
	}
	out, p, q, r := lanes.Address(dst, n), lanes.Address(a, n), lanes.Address(b, n), lanes.Address(c, n)
	for i := 0; i < 8*n; i += lanes.Bytes {
		lanes.Load(p, i).Mul(lanes.Load(q, i)).Mul(lanes.Load(r, i)).StoreArray((*register)(unsafe.Add(out, i)))
	}
	lanes.Done()
	return n
}

func divWide(dst, a, b []float64) int {
	n := whole(dst)
	if n == 0 {
		return 0
	}
	out, p, q := lanes.Address(dst, n), lanes.Address(a, n), lanes.Address(b, n)
	for i := 0; i < 8*n; i += lanes.Bytes {
		lanes.Load(p, i).Div(lanes.Load(q, i)).StoreArray((*register)(unsafe.Add(out, i)))
	}
	lanes.Done()
	return n
}

func sqrtWide(dst, a []float64) int {
	n := whole(dst)
	if n == 0 {
		return 0
	}
	out, p := lanes.Address(dst, n), lanes.Address(a, n)
	for i := 0; i < 8*n; i += lanes.Bytes {
		lanes.Load(p, i).Sqrt().StoreArray((*register)(unsafe.Add(out, i)))
	}
	lanes.Done()
	return n
}

// taylor holds 1/k!, from k = 13 down. The next term is below 2^-57 on |r| <= ln(2)/2.
var taylor = func() (t [14]lanes.Array) {
	for k, c := 0, 1.0; k < len(t); k++ {
		t[len(t)-1-k] = lanes.Repeat(1 / c)
		c *= float64(k + 1)
	}
	return t
}()

const ln2High = 0x1.62e42fee00000p-1 // ends in zeros, so that its multiples are exact

var (
	expShift              = lanes.Repeat(3<<51 + 1023) // adding it leaves the biased exponent k + 1023 in the low bits
	expScale              = lanes.Repeat(math.Log2E)
	expHigh, expLow       = lanes.Repeat(-ln2High), lanes.Repeat(ln2High - math.Ln2)
	expLeast, expGreatest = lanes.Repeat(-708), lanes.Repeat(708)
)

// expWide writes a as k ln 2 + r and returns 2^k e^r.
func expWide(dst, a []float64) int {
	n := whole(dst)
	if n == 0 {
		return 0
	}
	out, p := lanes.Address(dst, n), lanes.Address(a, n)
	shift, log2E, high, low := expShift.Load(), expScale.Load(), expHigh.Load(), expLow.Load()
	least, most := expLeast.Load(), expGreatest.Load()
	for i := 0; i < 8*n; i += lanes.Bytes {
		x := lanes.Load(p, i)
		if !lanes.Within(x, least, most) {
			n = i / 8
			break
		}
		biased := x.MulAdd(log2E, shift)
		k := biased.Sub(shift)
		r := k.MulAdd(low, k.MulAdd(high, x))
		// Odd and even powers side by side, which halves the wait, then the first two terms.
		square, odd, even := r.Mul(r), taylor[0].Load(), taylor[1].Load()
		for j := 2; j < len(taylor)-2; j += 2 {
			odd, even = odd.MulAdd(square, taylor[j].Load()), even.MulAdd(square, taylor[j+1].Load())
		}
		s := odd.MulAdd(r, even).MulAdd(square, r).Add(ones.Load())
		s.Mul(lanes.ShiftToExponent(biased)).StoreArray((*register)(unsafe.Add(out, i)))
	}
	lanes.Done()
	return n
}

func selectWide(dst, c, a, b []float64) int {
	n := whole(dst)
	if n == 0 {
		return 0
	}
	var zero lanes.Vec
	out, condition, p, q := lanes.Address(dst, n), lanes.Address(c, n), lanes.Address(a, n), lanes.Address(b, n)
	for i := 0; i < 8*n; i += lanes.Bytes {
		lanes.Load(q, i).IfElse(lanes.Load(condition, i).Equal(zero), lanes.Load(p, i)).StoreArray((*register)(unsafe.Add(out, i)))
	}
	lanes.Done()
	return n
}

func lessWide(dst, a, b []float64) int {
	n := whole(dst)
	if n == 0 {
		return 0
	}
	out, p, q, one := lanes.Address(dst, n), lanes.Address(a, n), lanes.Address(b, n), ones.Load()
	for i := 0; i < 8*n; i += lanes.Bytes {
		one.Masked(lanes.Load(p, i).Less(lanes.Load(q, i))).StoreArray((*register)(unsafe.Add(out, i)))
	}
	lanes.Done()
	return n
}

func maxAbsWide(a []float64) (largest float64, done int) {
	n := whole(a)
	if n == 0 {
		return 0, 0
	}
	var m lanes.Vec
	var parts lanes.Array
	p, sign := lanes.Address(a, n), signs.Load()
	for i := 0; i < 8*n; i += lanes.Bytes {
		m = m.Max(lanes.Magnitude(lanes.Load(p, i), sign))
	}
	parts.Store(m)
	lanes.Done()
	return slices.Max(parts[:]), n
}

func relativeSquaresWide(e, u []float64, floor float64) (sum float64, done int) {
	n := whole(e)
	if n == 0 {
		return 0, 0
	}
	var s lanes.Vec
	var parts lanes.Array
	p, q, f, sign := lanes.Address(e, n), lanes.Address(u, n), lanes.Splat(floor), signs.Load()
	for i := 0; i < 8*n; i += lanes.Bytes {
		r := lanes.Load(p, i).Div(lanes.Magnitude(lanes.Load(q, i), sign).Add(f))
		s = r.MulAdd(r, s)
	}
	parts.Store(s)
	lanes.Done()
	return parts.Sum(), n
}
