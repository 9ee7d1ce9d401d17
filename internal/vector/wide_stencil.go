package vector

import (
	"unsafe"

	"github.com/rdlab-go/rdlab/internal/lanes"
)

// stencilWide takes up to three pairs a pass.
func stencilWide(dst, src []float64, at int, pairs []Pair, sign float64) int {
	n := whole(dst)
	if n == 0 || len(pairs) == 0 {
		return 0
	}
	if sign > 0 && len(pairs) == 2 {
		fivePoints(dst, src, at, pairs)
		return n
	}
	for count, add := 0, false; len(pairs) > 0; pairs, add = pairs[count:], true {
		count = min(len(pairs), 3)
		stencilOf(dst, src, at, pairs[:count], sign, add)
	}
	return n
}

func stencilOf(dst, src []float64, at int, p []Pair, sign float64, add bool) {
	n := whole(dst)
	var sum lanes.Vec
	centred := (1 + sign) / 2
	out, u, s, k := lanes.Address(dst, n), lanes.Address(src[at:], n), lanes.Splat(sign), lanes.Splat(centred)
	w0, a0, b0 := lanes.Splat(p[0].Weight), lanes.Address(src[at+p[0].A:], n), lanes.Address(src[at+p[0].B:], n)
	if len(p) == 1 {
		for i := 0; i < 8*n; i += lanes.Bytes {
			if add {
				sum = lanes.Load(out, i)
			}
			c := k.Mul(lanes.Load(u, i))
			lanes.Load(b0, i).Sub(c).MulAdd(s, lanes.Load(a0, i).Sub(c)).MulAdd(w0, sum).StoreArray((*register)(unsafe.Add(out, i)))
		}
		lanes.Done()
		return
	}
	w1, a1, b1 := lanes.Splat(p[1].Weight), lanes.Address(src[at+p[1].A:], n), lanes.Address(src[at+p[1].B:], n)
	if len(p) == 2 {
		for i := 0; i < 8*n; i += lanes.Bytes {
			if add {
				sum = lanes.Load(out, i)
			}
			c := k.Mul(lanes.Load(u, i))
			v := lanes.Load(b0, i).Sub(c).MulAdd(s, lanes.Load(a0, i).Sub(c)).MulAdd(w0, sum)
			lanes.Load(b1, i).Sub(c).MulAdd(s, lanes.Load(a1, i).Sub(c)).MulAdd(w1, v).StoreArray((*register)(unsafe.Add(out, i)))
		}
		lanes.Done()
		return
	}
	w2, a2, b2 := lanes.Splat(p[2].Weight), lanes.Address(src[at+p[2].A:], n), lanes.Address(src[at+p[2].B:], n)
	for i := 0; i < 8*n; i += lanes.Bytes {
		if add {
			sum = lanes.Load(out, i)
		}
		c := k.Mul(lanes.Load(u, i))
		v := lanes.Load(b0, i).Sub(c).MulAdd(s, lanes.Load(a0, i).Sub(c)).MulAdd(w0, sum)
		v = lanes.Load(b1, i).Sub(c).MulAdd(s, lanes.Load(a1, i).Sub(c)).MulAdd(w1, v)
		lanes.Load(b2, i).Sub(c).MulAdd(s, lanes.Load(a2, i).Sub(c)).MulAdd(w2, v).StoreArray((*register)(unsafe.Add(out, i)))
	}
	lanes.Done()
}

// fivePoints is the even stencil of two pairs, the commonest of all.
func fivePoints(dst, src []float64, at int, p []Pair) {
	n := whole(dst)
	out, u := lanes.Address(dst, n), lanes.Address(src[at:], n)
	a0, b0, a1, b1 := lanes.Address(src[at+p[0].A:], n), lanes.Address(src[at+p[0].B:], n), lanes.Address(src[at+p[1].A:], n), lanes.Address(src[at+p[1].B:], n)
	w0, w1 := lanes.Splat(p[0].Weight), lanes.Splat(p[1].Weight)
	for i := 0; i < 8*n; i += lanes.Bytes {
		c := lanes.Load(u, i)
		v := lanes.Load(a0, i).Sub(c).Add(lanes.Load(b0, i).Sub(c)).Mul(w0)
		lanes.Load(a1, i).Sub(c).Add(lanes.Load(b1, i).Sub(c)).MulAdd(w1, v).StoreArray((*register)(unsafe.Add(out, i)))
	}
	lanes.Done()
}
