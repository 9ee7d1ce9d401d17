package vector

import (
	"math/rand/v2"
	"testing"
)

func BenchmarkKernels(b *testing.B) {
	const n = 1024
	rng := rand.New(rand.NewPCG(1, 2))
	dst, u, v, w := random(rng, n), random(rng, n+8), random(rng, n), random(rng, n)
	terms, pairs := []Term{{1, u}, {2, v}, {3, w}, {4, u}, {5, v}, {6, w}}, []Pair{{1, 1, -1}, {2, 2, -2}, {3, 3, -3}}
	for _, kernel := range []struct {
		name string
		run  func()
	}{
		{"Sum2", func() { Sum(dst, 1, terms[:2]...) }},
		{"Sum6", func() { Sum(dst, 1, terms...) }},
		{"Mul", func() { Mul(dst, u, v) }},
		{"Mul3", func() { Mul3(dst, u, v, w) }},
		{"Exp", func() { Exp(dst, u) }},
		{"Select", func() { Select(dst, u, v, w) }},
		{"Less", func() { Less(dst, u, v) }},
		{"MaxAbs", func() { MaxAbs(v) }},
		{"RelativeSquares", func() { RelativeSquares(v, w, 1) }},
		{"Even2", func() { Even(dst, u, 4, pairs[:2]) }},
		{"Even3", func() { Even(dst, u, 4, pairs) }},
		{"Odd1", func() { Odd(dst, u, 4, pairs[:1]) }},
	} {
		b.Run(kernel.name, func(b *testing.B) {
			for b.Loop() {
				kernel.run()
			}
		})
	}
}
