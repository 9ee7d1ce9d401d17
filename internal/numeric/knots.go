package numeric

import (
	"math"
	"sort"
)

// MaxKnots is the most knots that one interpolation uses, for a degree of 7.
const MaxKnots = 8

// An Interpolant is some knots, by number, with the weights of their values.
type Interpolant struct {
	N      int
	Knot   [MaxKnots]int
	Weight [MaxKnots]float64
}

// crowded is the least spacing of knots that is used, as a share of the gap being
// filled. Closer knots would amplify the errors of their values.
const crowded = 0.35

// Interpolate returns the weights at x of up to n of the sorted knots round it. It
// passes over one knot that is crowded. It stops at more of them, or at a
// repeated one, which marks a sudden event.
func Interpolate(knots []float64, x float64, n int) Interpolant {
	x = min(max(x, knots[0]), knots[len(knots)-1])
	hi := min(sort.SearchFloat64s(knots, x), len(knots)-1)
	if knots[hi] == x || hi == 0 {
		return Interpolant{1, [MaxKnots]int{hi}, [MaxKnots]float64{1}}
	}
	s, gap := Interpolant{N: 2, Knot: [MaxKnots]int{hi - 1, hi}}, knots[hi]-knots[hi-1]
	// after returns the next knot to use beyond the i-th, in a direction, or -1.
	after := func(i, direction int) int {
		for k := i + direction; k >= 0 && k < len(knots) && k != i+3*direction && knots[k] != knots[k-direction]; k += direction {
			if math.Abs(knots[k]-knots[k-direction]) > crowded*gap {
				return k
			}
		}
		return -1
	}
	for left, right := after(hi-1, -1), after(hi, 1); s.N < n && max(left, right) >= 0; s.N++ {
		if right < 0 || left >= 0 && x-knots[left] < knots[right]-x {
			s.Knot[s.N], left = left, after(left, -1)
		} else {
			s.Knot[s.N], right = right, after(right, 1)
		}
	}
	var at [MaxKnots]float64
	for i, k := range s.Knot[:s.N] {
		at[i] = (knots[k] - x) / gap
	}
	Lagrange(s.Weight[:s.N], at[:s.N], 0, 0)
	return s
}
