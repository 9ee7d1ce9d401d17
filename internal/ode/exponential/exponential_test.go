package exponential

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/rdlab-go/rdlab/internal/team"
)

var never = math.Inf(1)

func TestPhiAgreesWithItsIntegral(t *testing.T) {
	linear := []float64{0, 1e-9, -1e-3, 0.7, -1, 1.999, -1.999, 2, -2, -2.001, 3, -5, -9, -30, -100, 12, -0.3}
	for _, count := range []int{len(linear), 1} { // the second takes the plain loop
		for first := 0; first < len(linear); first += count {
			z, functions := linear[first:first+count], make([][]float64, maxFunctions)
			for k := range functions {
				functions[k] = make([]float64, count)
			}
			phi(functions, 1, z, make([]float64, count))
			for k := 1; k < maxFunctions; k++ {
				for i := range z {
					want := quad.Fixed(func(s float64) float64 {
						return math.Exp((1-s)*z[i]) * math.Pow(s, float64(k-1)) / factorials[k-1]
					}, 0, 1, 80, nil, 0)
					if !(math.Abs(functions[k][i]/want-1) < 1e-12) {
						t.Errorf("φ%d(%g) = %g, want %g", k, z[i], functions[k][i], want)
					}
				}
			}
		}
	}
}

// exact is the solution of the manufactured system.
func exact(t float64, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = math.Sin(2*t + float64(i))
	}
	return v
}

// manufactured couples n components, whose linear rates range from 1 down to -stiffness.
func manufactured(n int, stiffness float64) System {
	linear := make([]float64, n)
	for i := range linear {
		linear[i] = 2 - math.Pow(stiffness+2, float64(i%7)/6)
	}
	return System{Linear: linear, Nonlinear: func(dst []float64, t float64, v []float64) {
		u := exact(t, n)
		for i := range dst {
			j := (i + 1) % n
			dst[i] = 2*math.Cos(2*t+float64(i)) - linear[i]*u[i] + u[i]*u[j] - v[i]*v[j] - (v[i] - u[i])
		}
	}}
}

func advance(t *testing.T, it *Integrator, stops ...float64) {
	t.Helper()
	for _, stop := range stops {
		for it.Time() < stop {
			if err := it.Step(never, stop); err != nil {
				t.Fatalf("at t = %g: %v", it.Time(), err)
			}
		}
		if it.Time() != stop {
			t.Fatalf("landed on %v, not %v", it.Time(), stop)
		}
	}
}

func solve(t *testing.T, s System, c Control, stops ...float64) (err float64, evaluations int) {
	t.Helper()
	it := Start(s, c, 0, exact(0, len(s.Linear)))
	advance(t, it, stops...)
	return floats.Distance(it.State(), exact(it.Time(), len(s.Linear)), 2), it.Evaluations()
}

func within(tol float64) Control { return Control{Tol: tol, Scales: []float64{1}} }

func TestETDRK4HasOrderFour(t *testing.T) {
	coarse, evaluations := solve(t, manufactured(19, 5), Control{Dt: 0.02}, 2)
	fine, _ := solve(t, manufactured(19, 5), Control{Dt: 0.01}, 2)
	if order := math.Log2(coarse / fine); math.Abs(order-4) > 0.15 || evaluations != 400 {
		t.Errorf("order %.2f, with %d evaluations", order, evaluations)
	}
}

func TestAdamsMeetsItsToleranceAtAnyStiffness(t *testing.T) {
	for _, stiffness := range []float64{1, 1e3, 1e9} {
		for _, tol := range []float64{1e-3, 1e-6, 1e-9, 1e-12} {
			err, evaluations := solve(t, manufactured(19, stiffness), within(tol), 5)
			// The work grows as that of a method of order 8.
			if most := 70 * math.Pow(tol, -1.0/9); !(err < 2*tol) || float64(evaluations) > most {
				t.Errorf("stiffness %g, tolerance %g: error %g after %d evaluations", stiffness, tol, err, evaluations)
			}
		}
	}
}

func TestStopsCostLittle(t *testing.T) {
	_, free := solve(t, manufactured(19, 100), within(1e-9), 5)
	for _, gap := range []float64{1e-15, 1e-9, 1e-4, 1e-2} {
		var stops []float64
		for i := range 10 {
			for k := range 12 {
				stops = append(stops, 0.25+float64(i)/2+float64(k+1)*gap)
			}
		}
		stops = append(stops, 5)
		err, evaluations := solve(t, manufactured(19, 100), within(1e-9), stops...)
		if !(err < 2e-9) || evaluations > free+2*len(stops)+free/4 {
			t.Errorf("stops %g apart: error %g after %d evaluations, against %d without", gap, err, evaluations, free)
		}
	}
}

func TestLateTimesLoseNothing(t *testing.T) {
	const epoch = 1.7e9 // where times are 2e-7 apart
	s := System{Linear: []float64{-1}, Nonlinear: func(dst []float64, _ float64, v []float64) { dst[0] = -v[0] * v[0] }}
	for _, c := range []Control{within(1e-10), {Dt: 0.003}} {
		it := Start(s, c, epoch, []float64{1})
		advance(t, it, epoch+1)
		if want := 1 / (2*math.E - 1); math.Abs(it.State()[0]-want) > 1e-10 {
			t.Errorf("%+v: off by %g", c, it.State()[0]-want)
		}
	}
}

func TestLongestHolds(t *testing.T) {
	it := Start(manufactured(3, 1), within(1e-3), 0, exact(0, 3))
	for before := 0.0; before < 1; before = it.Time() {
		if err := it.Step(0.013, 1); err != nil || it.Time()-before > 0.013*(1+1e-9) {
			t.Fatalf("from %g to %g: %v", before, it.Time(), err)
		}
	}
}

func TestChangeKeepsTheHistory(t *testing.T) {
	const n = 19
	s := manufactured(n, 100)
	reverse := func(dst, src []float64) {
		copy(dst, src)
		slices.Reverse(dst)
	}
	reversed := System{Linear: make([]float64, n), Nonlinear: func(dst []float64, t float64, v []float64) {
		u := make([]float64, n)
		reverse(u, v)
		s.Nonlinear(dst, t, u)
		slices.Reverse(dst)
	}}
	reverse(reversed.Linear, s.Linear)
	for _, c := range []Control{within(1e-8), {Dt: 0.05}} {
		plain, changed := Start(s, c, 0, exact(0, n)), Start(s, c, 0, exact(0, n))
		advance(t, plain, 1, 2)
		advance(t, changed, 1)
		changed.Change(reversed, reverse)
		advance(t, changed, 2)
		back := make([]float64, n)
		reverse(back, changed.State())
		if !floats.EqualApprox(back, plain.State(), 1e-11) || changed.Evaluations() != plain.Evaluations() {
			t.Errorf("%+v: off by %g, with %d evaluations against %d", c, floats.Distance(back, plain.State(), 2), changed.Evaluations(), plain.Evaluations())
		}
	}
}

func TestCoresDoNotChangeTheResultAndBlocksOnlyRoundIt(t *testing.T) {
	const n = 7 * 8 * 30
	run := func(block, workers int) []float64 {
		s := manufactured(n, 100)
		s.Parts, s.Block, s.Team = 2, block, team.Of(workers)
		it := Start(s, Control{Tol: 1e-6, Scales: []float64{1, 2}}, 0, exact(0, n))
		advance(t, it, 0.5)
		return it.State()
	}
	if !slices.Equal(run(0, 1), run(0, 3)) || !floats.EqualApprox(run(0, 1), run(7*8, 2), 1e-11) {
		t.Error("the results differ")
	}
}

func TestAPartAtRestNeedsNoScale(t *testing.T) {
	s := System{Linear: []float64{0, -1}, Parts: 2, Nonlinear: func(dst []float64, _ float64, v []float64) { dst[0], dst[1] = v[0], v[0]*v[1] }}
	it := Start(s, Control{Tol: 1e-9, Scales: []float64{1, 0}}, 0, []float64{1, 0})
	advance(t, it, 1)
	if !floats.EqualApprox(it.State(), []float64{math.E, 0}, 1e-8) {
		t.Errorf("got %v", it.State())
	}
}

func TestFailures(t *testing.T) {
	square := System{Linear: []float64{0}, Nonlinear: func(dst []float64, _ float64, v []float64) { dst[0] = v[0] * v[0] }}
	undefined := System{Linear: []float64{0}, Nonlinear: func(dst []float64, _ float64, _ []float64) { dst[0] = math.NaN() }}
	for _, c := range []struct {
		System
		Control
		want      error
		at, error float64
	}{
		{square, within(1e-6), ErrStepVanished, 1, 1e-4},
		{square, Control{Dt: 0.01}, ErrNotFinite, 1, 0.05},
		{undefined, within(1e-6), ErrStepVanished, 0, 0},
	} {
		it := Start(c.System, c.Control, 0, []float64{1})
		var err error
		for err == nil {
			err = it.Step(never, 2)
			for part := range c.Scales {
				c.Scales[part] = it.State()[part]
			}
		}
		if !errors.Is(err, c.want) || math.Abs(it.Time()-c.at) > c.error || !(it.State()[0] < never) {
			t.Errorf("%+v: %v at t = %g, with v = %g", c.Control, err, it.Time(), it.State())
		}
	}
}

func TestAdamsCrossesAJump(t *testing.T) {
	s := System{Linear: []float64{-1}, Nonlinear: func(dst []float64, t float64, _ []float64) { dst[0] = math.Floor(t) }}
	it := Start(s, within(1e-8), 0, []float64{0})
	advance(t, it, 1.7)
	if want := 1 - math.Exp(-0.7); math.Abs(it.State()[0]-want) > 1e-7 {
		t.Errorf("got %v, want %v", it.State()[0], want)
	}
}
