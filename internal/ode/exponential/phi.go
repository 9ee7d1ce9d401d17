package exponential

import (
	"unsafe"

	"github.com/rdlab-go/rdlab/internal/lanes"
	"github.com/rdlab-go/rdlab/internal/vector"
)

const (
	// maxFunctions counts φ₀ up to the last that a method needs.
	maxFunctions = maxOrder + 2
	// Below seriesRadius, φ is summed from its Taylor series up to the term in
	// 1/lastTerm!, which leaves a relative error near 1e-15. Beyond it, the recurrence
	// from φ₀ loses at most k!/2ᵏ roundings by φₖ, whose weight in a step is small.
	seriesRadius = 2
	lastTerm     = 25
	// leastExponent stands for any lower one in e^z, so that no product is subnormal.
	leastExponent = -200
)

// factorials holds k!, and reciprocals 1/k!.
var factorials, reciprocals = func() (f [lastTerm + 1]float64, r [lastTerm + 1]lanes.Array) {
	f[0], r[0] = 1, lanes.Repeat(1)
	for k := 1; k < len(f); k++ {
		f[k] = f[k-1] * float64(k)
		r[k] = lanes.Repeat(1 / f[k])
	}
	return f, r
}()

// phi sets dst[k] to φₖ(z) for z = h × linear, where φ₀(z) = e^z and
// φₖ₊₁(z) = (φₖ(z) - 1/k!)/z. It overwrites the slice z.
func phi(dst [][]float64, h float64, linear, z []float64) {
	vector.Sum(z, 0, vector.Term{Weight: h, Values: linear})
	for i := atLeastWide(dst[0], z); i < len(z); i++ {
		dst[0][i] = max(z[i], leastExponent)
	}
	vector.Exp(dst[0], dst[0])
	for i := phiWide(dst, z); i < len(z); i++ {
		if -seriesRadius < z[i] && z[i] < seriesRadius {
			sum := 0.0
			for k := lastTerm; k > 0; k-- {
				sum = sum*z[i] + reciprocals[k][0]
				if k < len(dst) {
					dst[k][i] = sum
				}
			}
			continue
		}
		for k := 1; k < len(dst); k++ {
			dst[k][i] = (dst[k-1][i] - reciprocals[k-1][0]) / z[i]
		}
	}
}

var least, radiusSquared = lanes.Repeat(leastExponent), lanes.Repeat(seriesRadius * seriesRadius)

func atLeastWide(dst, z []float64) int {
	n := whole(len(z))
	if n == 0 {
		return 0
	}
	out, p, floor := lanes.Address(dst, n), lanes.Address(z, n), least.Load()
	for i := 0; i < 8*n; i += lanes.Bytes {
		lanes.Store(out, i, lanes.Load(p, i).Max(floor))
	}
	lanes.Done()
	return n
}

// phiWide computes both forms in every lane, and keeps the one that holds.
func phiWide(dst [][]float64, z []float64) int {
	n := whole(len(z))
	if n == 0 {
		return 0
	}
	var addresses [maxFunctions]unsafe.Pointer
	out, p := addresses[:len(dst)], lanes.Address(z, n)
	for k := range out {
		out[k] = lanes.Address(dst[k], n)
	}
	for i := 0; i < 8*n; i += 8 * turn {
		j := i + lanes.Bytes
		x, y := lanes.Load(p, i), lanes.Load(p, j)
		var a, b lanes.Vec
		for k := lastTerm; k >= len(out); k-- {
			c := reciprocals[k].Load()
			a, b = a.MulAdd(x, c), b.MulAdd(y, c)
		}
		for k := len(out) - 1; k > 0; k-- {
			c := reciprocals[k].Load()
			a, b = a.MulAdd(x, c), b.MulAdd(y, c)
			lanes.Store(out[k], i, a)
			lanes.Store(out[k], j, b)
		}
		one, limit := reciprocals[0].Load(), radiusSquared.Load()
		nearX, nearY := x.Mul(x).Less(limit), y.Mul(y).Less(limit)
		x, y, a, b = one.Div(x), one.Div(y), lanes.Load(out[0], i), lanes.Load(out[0], j)
		for k := 1; k < len(out); k++ {
			c := reciprocals[k-1].Load()
			a, b = a.Sub(c).Mul(x), b.Sub(c).Mul(y)
			lanes.Store(out[k], i, lanes.Load(out[k], i).IfElse(nearX, a))
			lanes.Store(out[k], j, lanes.Load(out[k], j).IfElse(nearY, b))
		}
	}
	lanes.Done()
	return n
}
