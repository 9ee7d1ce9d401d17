package vector

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func random(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

// A slice of one element never fills a register, so it takes the plain loop.
func TestKernelsAgreeWithPlainLoops(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		n, count := rng.IntN(40), 1+trial%13
		a, b, c, weights := random(rng, n+30), random(rng, n), random(rng, n), random(rng, count)
		for i := 0; i < n; i += 3 {
			c[i] = 0
		}
		var pairs []Pair
		for k, w := range weights {
			pairs = append(pairs, Pair{w, k + 1, -k})
		}
		for name, kernel := range map[string]func(dst []float64, at int){
			"Sum": func(dst []float64, at int) {
				var terms []Term
				for k, w := range weights {
					terms = append(terms, Term{w, a[at+k:]})
				}
				Sum(dst, 0.5, terms...)
			},
			"Mul":    func(dst []float64, at int) { Mul(dst, a[at:], b[at:]) },
			"Mul3":   func(dst []float64, at int) { Mul3(dst, a[at:], b[at:], c[at:]) },
			"Div":    func(dst []float64, at int) { Div(dst, a[at:], b[at:]) },
			"Sqrt":   func(dst []float64, at int) { Mul(dst, a[at:], a[at:]); Sqrt(dst, dst) },
			"Less":   func(dst []float64, at int) { Less(dst, a[at:], b[at:]) },
			"Select": func(dst []float64, at int) { Select(dst, c[at:], a[at:], b[at:]) },
			"Even":   func(dst []float64, at int) { Even(dst, a, at+15, pairs) },
			"Odd":    func(dst []float64, at int) { Odd(dst, a, at+15, pairs) },
		} {
			got, want := slices.Repeat([]float64{7}, n+4), slices.Repeat([]float64{7}, n+4)
			kernel(got[:n], 0)
			for i := range n {
				kernel(want[i:i+1], i)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%s of %d: got %v, want %v", name, count, got, want)
			}
		}
		var largest, squares float64
		for i, v := range b {
			largest, squares = max(largest, math.Abs(v)), squares+math.Pow(v/(math.Abs(a[i])+0.1), 2)
		}
		if MaxAbs(b) != largest || math.Abs(RelativeSquares(b, a, 0.1)-squares) > 1e-12*squares {
			t.Fatalf("got %v and %v, want %v and %v", MaxAbs(b), RelativeSquares(b, a, 0.1), largest, squares)
		}
	}
}

func TestExp(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	a := random(rng, 4000)
	for i := range a {
		a[i] *= math.Pow(10, float64(i%6-3)+0.5)
	}
	copy(a[100:], []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, 709.7, -745})
	got := slices.Clone(a)
	Exp(got, got)
	for i, v := range a {
		if want := math.Exp(v); got[i] != want && !(math.Abs(got[i]-want) <= 5e-16*want) && !(math.IsNaN(v) && math.IsNaN(got[i])) {
			t.Errorf("exp(%v): got %v, want %v", v, got[i], want)
		}
	}
}
