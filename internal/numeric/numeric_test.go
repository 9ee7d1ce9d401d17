package numeric

import (
	"math"
	"testing"
)

func TestBisectEndsOnNeighbouringNumbers(t *testing.T) {
	above, below := Bisect(2, 0, func(x float64) bool { return x*x > 2 })
	if math.Nextafter(below, 2) != above || math.Abs(above-math.Sqrt2) > Epsilon {
		t.Errorf("got %v and %v", below, above)
	}
}

func TestLagrangeIsExactOnPolynomials(t *testing.T) {
	nodes, x := []float64{-1, 0.3, 0.5, 2, 2.25}, 0.9
	for m, want := range []float64{x * x * x * x, 4 * x * x * x, 12 * x * x, 24 * x, 24} {
		got := 0.0
		for j, w := range Lagrange(nil, nodes, x, m) {
			got += w * math.Pow(nodes[j], 4)
		}
		if math.Abs(got-want) > 1e-12 {
			t.Errorf("derivative %d: got %v, want %v", m, got, want)
		}
	}
}
