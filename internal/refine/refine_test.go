package refine

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/rdlab-go/rdlab/internal/numeric"
)

// synthetic returns the differences of results with these errors at so many cells.
func synthetic(errorAt func(cells float64) float64, cells ...float64) (s Sequence) {
	for i, n := range cells[1:] {
		s = append(s, Difference{math.Abs(errorAt(cells[i]) - errorAt(n)), n / cells[i]})
	}
	return s
}

func TestPowerLawsAreRecovered(t *testing.T) {
	for _, order := range []float64{0.5, 1, 2, 3.3, 6} {
		errorAt := func(n float64) float64 { return math.Pow(n, -order) }
		for _, last := range []float64{80, 96, 128} {
			s := synthetic(errorAt, 32, 64, last)
			if got := s.Error(Regularity{Order: 6}) / errorAt(last); math.Abs(got-safety) > 1e-6 || math.Abs(s.Order(8)-order) > 1e-6 || !s.Settled(0) {
				t.Errorf("order %g up to %g cells: the estimate is %g times the error, at order %g", order, last, got, s.Order(8))
			}
		}
	}
}

func TestASlowPartUnderAFastOne(t *testing.T) {
	errorAt := func(n float64) float64 { return math.Pow(n/16, -6) + 1e-2/n }
	s := synthetic(errorAt, 32, 64, 128)
	if trusting, wary := s.Error(Regularity{Order: 6}), s.Error(Regularity{Order: 1}); !(trusting < errorAt(128)/3 && wary >= errorAt(128)) {
		t.Errorf("the error is %g; the estimates are %g and %g", errorAt(128), trusting, wary)
	}
}

func TestErraticErrorsAreRarelyUnderestimated(t *testing.T) {
	rng, missed := rand.New(rand.NewPCG(1, 2)), [2]int{}
	for range 1000 {
		errs := map[float64]float64{32: rng.Float64() / 32, 64: rng.Float64() / 64, 128: rng.Float64() / 128}
		s := synthetic(func(n float64) float64 { return errs[n] }, 32, 64, 128)
		for i, r := range []Regularity{{Order: 1}, {Order: 1, Erratic: 1}} {
			if 3*s.Error(r) < errs[128] {
				missed[i]++
			}
		}
	}
	if missed[1] > 20 || missed[0] < 4*missed[1] {
		t.Errorf("of 1000, %d are missed, and %d with allowance for chance", missed[0], missed[1])
	}
}

func TestStagnationIsNotSettled(t *testing.T) {
	if s := (Sequence{{1e-5, 2}, {0.9e-5, 2}}); s.Settled(1e-9) || !s.Settled(1e-5) || s[:1].Settled(1) {
		t.Error("only a negligible difference may stagnate, and one difference shows nothing")
	}
}

func TestScale(t *testing.T) {
	for _, c := range [][4]float64{{300, 300.01, 1e-6, 0.01}, {-2, 1, 1e-6, 2}, {0, 0, 1e-6, 0}, {1, 1, 1e-6, 1e9 * numeric.Epsilon}, {1, 1, 1e-14, 1}} {
		if got := Scale(c[0], c[1], c[2]); math.Abs(got-c[3]) > 1e-9*c[3] {
			t.Errorf("%v: got %v", c, got)
		}
	}
}

func TestSweepMeetsItsTolerance(t *testing.T) {
	const tol = 1e-6
	for name, f := range map[string]func(float64) float64{
		"smooth": math.Exp, "aliased": func(x float64) float64 { return math.Cos(16 * math.Pi * x) },
		"steep": func(x float64) float64 { return math.Tanh(60 * (x - 0.3)) },
	} {
		var s Sweep[float64]
		s.Hidden = func(_, _ float64) bool { return false }
		s.Solve = func(knots []float64) (values []float64, _ error) {
			for _, x := range knots {
				values = append(values, f(x))
			}
			return values, nil
		}
		s.Miss = func(x, value float64) float64 {
			w := numeric.Interpolate(s.Knots, x, numeric.MaxKnots)
			for k := range w.N {
				value -= w.Weight[k] * s.Members[w.Knot[k]]
			}
			return math.Abs(value)
		}
		err := s.Begin(0, 1)
		for err == nil && s.Error() > tol {
			err = s.Refine(tol)
		}
		for x := 0.0; x < 1; x += 1e-3 {
			if miss := s.Miss(x, f(x)); err != nil || miss > 3*tol || len(s.Knots) > 600 {
				t.Fatalf("%s: %g off at %g with %d knots; %v", name, miss, x, len(s.Knots), err)
			}
		}
	}
}
