package linsolve

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestBandSolves(t *testing.T) {
	const n, half, gamma = 40, 5, 0.1
	rng := rand.New(rand.NewPCG(1, 2))
	place := rng.Perm(n)
	b, want, v := NewBand(place, half), make([]float64, n), make([]float64, n)
	for i := range want {
		want[i] = rng.NormFloat64()
	}
	copy(v, want)
	for i := range n {
		reach := 1 + rng.IntN(half)
		for j := max(i-reach, 0); j <= min(i+reach, n-1); j++ {
			entry := rng.Float64() - 0.5
			b.Set(i, j, entry)
			v[place[i]] -= gamma * entry * want[place[j]]
		}
	}
	b.Factor(gamma)
	b.Solve(v)
	for i := range v {
		if !(math.Abs(v[i]-want[i]) < 1e-13) {
			t.Fatalf("element %d: got %v, want %v", i, v[i], want[i])
		}
	}
}

func TestChebyshevReducesEveryMode(t *testing.T) {
	c := Chebyshev{Spread: 1e4, Reduction: 80}
	for lambda := 1.0; lambda <= 1+c.Spread; lambda *= 1.1 {
		miss, before := 1.0, 1.0
		for step, momentum := range c.Weights() {
			miss, before = miss-step*lambda*miss+momentum*(miss-before), miss
		}
		if !(math.Abs(miss) <= 1/c.Reduction) {
			t.Fatalf("at the eigenvalue %g, %g of the error is left", lambda, miss)
		}
	}
}
