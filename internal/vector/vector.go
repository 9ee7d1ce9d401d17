// Package vector holds the inner loops over slices of numbers.
//
// Each function is a plain loop, which defines it. When the module is built
// with GOEXPERIMENT=simd for amd64, arm64 or wasm, a vectorised twin first does as much
// of the slice as fills whole registers. Sources must be at least as long as the destination,
// and may be the destination itself unless a function says otherwise.
package vector

import "math"

// A Term is one summand of a linear combination.
type Term struct {
	Weight float64
	Values []float64
}

// Sum sets dst to offset plus the weighted terms, added in order. Only the
// first six may be dst itself.
func Sum(dst []float64, offset float64, terms ...Term) {
	for i := sumWide(dst, offset, terms); i < len(dst); i++ {
		s := offset
		for k := range terms {
			s = mulAdd(terms[k].Weight, terms[k].Values[i], s)
		}
		dst[i] = s
	}
}

// Mul sets dst to a*b.
func Mul(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := mulWide(dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] * b[i]
	}
}

// Mul3 sets dst to a*b*c.
func Mul3(dst, a, b, c []float64) {
	a, b, c = a[:len(dst)], b[:len(dst)], c[:len(dst)]
	for i := mul3Wide(dst, a, b, c); i < len(dst); i++ {
		dst[i] = a[i] * b[i] * c[i]
	}
}

// Div sets dst to a/b.
func Div(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := divWide(dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] / b[i]
	}
}

// Sqrt sets dst to the square root of a.
func Sqrt(dst, a []float64) {
	a = a[:len(dst)]
	for i := sqrtWide(dst, a); i < len(dst); i++ {
		dst[i] = math.Sqrt(a[i])
	}
}

// underflow is an exponent under which e^a rounds to 0.
const underflow = -746

// Exp sets dst to e^a, to within about one unit in the last place.
func Exp(dst, a []float64) {
	a = a[:len(dst)]
	for i := 0; i < len(dst); {
		// The twin stops at a register whose result may overflow or be subnormal.
		i += expWide(dst[i:], a[i:])
		for end := min(i+8, len(dst)); i < end; i++ {
			dst[i] = math.Exp(a[i])
		}
		for ; i < len(dst) && a[i] < underflow; i++ { // The far tail of a Gaussian is long.
			dst[i] = 0
		}
	}
}

// Select sets dst to a where c is not 0, and to b elsewhere.
func Select(dst, c, a, b []float64) {
	c, a, b = c[:len(dst)], a[:len(dst)], b[:len(dst)]
	for i := selectWide(dst, c, a, b); i < len(dst); i++ {
		if c[i] != 0 {
			dst[i] = a[i]
		} else {
			dst[i] = b[i]
		}
	}
}

// Less sets dst to 1 where a < b, and to 0 elsewhere.
func Less(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := lessWide(dst, a, b); i < len(dst); i++ {
		if a[i] < b[i] {
			dst[i] = 1
		} else {
			dst[i] = 0
		}
	}
}

// Gather returns the values at the given indices.
func Gather(values []float64, indices []int) []float64 {
	gathered := make([]float64, len(indices))
	for j, i := range indices {
		gathered[j] = values[i]
	}
	return gathered
}

// Fill sets every element of dst to v.
func Fill(dst []float64, v float64) {
	for i := range dst {
		dst[i] = v
	}
}

// MaxAbs returns the largest magnitude in a, which must not hold NaN.
func MaxAbs(a []float64) float64 {
	largest, i := maxAbsWide(a)
	for _, v := range a[i:] {
		largest = max(largest, math.Abs(v))
	}
	return largest
}

// RelativeSquares returns the sum of (e / (|u| + floor))².
func RelativeSquares(e, u []float64, floor float64) float64 {
	u = u[:len(e)]
	sum, i := relativeSquaresWide(e, u, floor)
	for ; i < len(e); i++ {
		r := e[i] / (math.Abs(u[i]) + floor)
		sum += r * r
	}
	return sum
}

// A Pair is two points of a stencil, at offsets A and B, that share a weight.
type Pair struct {
	Weight float64
	A, B   int
}

// Even sets dst[i] to the sum over the pairs of Weight*(u[A] + u[B] - 2u[0]),
// where u is src shifted by at+i. It subtracts before it adds: differences of near
// values are exact, so a fine grid's weights amplify no rounding. dst must not overlap src.
func Even(dst, src []float64, at int, pairs []Pair) { stencil(dst, src, at, pairs, 1) }

// Odd is like [Even], for the sum of Weight*(u[A] - u[B]).
func Odd(dst, src []float64, at int, pairs []Pair) { stencil(dst, src, at, pairs, -1) }

func stencil(dst, src []float64, at int, pairs []Pair, sign float64) {
	for i := stencilWide(dst, src, at, pairs, sign); i < len(dst); i++ {
		s, centre := 0.0, (1+sign)/2*src[at+i]
		for _, p := range pairs {
			s = mulAdd(p.Weight, (src[at+i+p.A]-centre)+sign*(src[at+i+p.B]-centre), s)
		}
		dst[i] = s
	}
}
