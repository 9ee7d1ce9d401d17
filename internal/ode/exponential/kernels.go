package exponential

import (
	"unsafe"

	"github.com/rdlab-go/rdlab/internal/lanes"
)

// Each kernel is a plain loop, which defines it, after a vectorised twin that does
// as many whole turns as it can.

// turn is the number of components in one turn of a vectorised loop.
const turn = 2 * lanes.Width

// whole returns how many of n components the vectorised loops do.
func whole(n int) int {
	if !lanes.Supported {
		return 0
	}
	return n / turn * turn
}

// A product is a term of a step: values, with a weight for each component and a plain weight for all.
type product struct {
	weights, values []float64
	plain           lanes.Array
}

// combine sets dst to the sum of the products. It may be one of the values.
func combine(dst []float64, terms []product) {
	for i := combineWide(dst, terms); i < len(dst); i++ {
		sum := 0.0
		for k := range terms {
			sum += terms[k].weights[i] * terms[k].values[i]
		}
		dst[i] = sum
	}
}

// combineTwice is combine, and also sets plain to the sum of the values with their plain weights.
func combineTwice(dst, plain []float64, terms []product) {
	for i := combineTwiceWide(dst, plain, terms); i < len(dst); i++ {
		dst[i], plain[i] = 0, 0
		for k := range terms {
			dst[i] += terms[k].weights[i] * terms[k].values[i]
			plain[i] += terms[k].plain[0] * terms[k].values[i]
		}
	}
}

// correct adds weights × (a - b) to dst, and returns the sum of the squares of the additions.
func correct(dst, weights, a, b []float64) float64 {
	squares, i := correctWide(dst, weights, a, b)
	for ; i < len(dst); i++ {
		change := weights[i] * (a[i] - b[i])
		dst[i] += change
		squares += change * change
	}
	return squares
}

// checkLengths panics unless every term covers n components.
func checkLengths(terms []product, n int) {
	for k := range terms {
		_, _ = terms[k].weights[n-1], terms[k].values[n-1]
	}
}

// at returns the address of byte i of s, unchecked.
func at(s []float64, i int) unsafe.Pointer { return unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), i) }

func combineWide(dst []float64, terms []product) int {
	n := whole(len(dst))
	if n == 0 {
		return 0
	}
	checkLengths(terms, n)
	for i := 0; i < 8*n; i += 8 * turn {
		var a, b lanes.Vec
		for k := range terms {
			w, v := at(terms[k].weights, i), at(terms[k].values, i)
			a, b = lanes.Load(w, 0).MulAdd(lanes.Load(v, 0), a), lanes.Load(w, lanes.Bytes).MulAdd(lanes.Load(v, lanes.Bytes), b)
		}
		lanes.Store(at(dst, i), 0, a)
		lanes.Store(at(dst, i), lanes.Bytes, b)
	}
	lanes.Done()
	return n
}

func combineTwiceWide(dst, plain []float64, terms []product) int {
	n := whole(len(dst))
	if n == 0 {
		return 0
	}
	checkLengths(terms, n)
	plain = plain[:n]
	for i := 0; i < 8*n; i += 8 * turn {
		var a, b, c, d lanes.Vec
		for k := range terms {
			w, v, same := at(terms[k].weights, i), at(terms[k].values, i), terms[k].plain.Load()
			x, y := lanes.Load(v, 0), lanes.Load(v, lanes.Bytes)
			a, b = lanes.Load(w, 0).MulAdd(x, a), lanes.Load(w, lanes.Bytes).MulAdd(y, b)
			c, d = x.MulAdd(same, c), y.MulAdd(same, d)
		}
		lanes.Store(at(dst, i), 0, a)
		lanes.Store(at(dst, i), lanes.Bytes, b)
		lanes.Store(at(plain, i), 0, c)
		lanes.Store(at(plain, i), lanes.Bytes, d)
	}
	lanes.Done()
	return n
}

func correctWide(dst, weights, a, b []float64) (squares float64, done int) {
	n := whole(len(dst))
	if n == 0 {
		return 0, 0
	}
	var sums lanes.Array
	var x, y lanes.Vec
	out, w, p, q := lanes.Address(dst, n), lanes.Address(weights, n), lanes.Address(a, n), lanes.Address(b, n)
	for i := 0; i < 8*n; i += 8 * turn {
		j := i + lanes.Bytes
		c, d := lanes.Load(p, i).Sub(lanes.Load(q, i)).Mul(lanes.Load(w, i)), lanes.Load(p, j).Sub(lanes.Load(q, j)).Mul(lanes.Load(w, j))
		lanes.Store(out, i, lanes.Load(out, i).Add(c))
		lanes.Store(out, j, lanes.Load(out, j).Add(d))
		x, y = c.MulAdd(c, x), d.MulAdd(d, y)
	}
	sums.Store(x.Add(y))
	lanes.Done()
	return sums.Sum(), n
}
