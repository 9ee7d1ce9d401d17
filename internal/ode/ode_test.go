package ode

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/rdlab-go/rdlab/internal/vector"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func vanDerPol(mu float64) Func {
	return func(dst []float64, _ float64, u []float64) { dst[0], dst[1] = u[1], mu*(1-u[0]*u[0])*u[1]-u[0] }
}

func robertson(dst []float64, _ float64, u []float64) {
	decay, release, capture := 0.04*u[0], 1e4*u[1]*u[2], 3e7*u[1]*u[1]
	dst[0], dst[1], dst[2] = release-decay, decay-release-capture, capture
}

// dense is the Jacobian of whatever system an integration has, by differences.
type dense struct {
	it *Integration
	j  *mat.Dense
	lu mat.LU
}

func (d *dense) Update(t float64, u []float64) {
	d.j = mat.NewDense(len(u), len(u), nil)
	fd.Jacobian(d.j, func(dst, u []float64) { d.it.rate(dst, t, u) }, u, &fd.JacobianSettings{Formula: fd.Central})
}

func (d *dense) Factor(gamma float64) {
	var m mat.Dense
	m.Apply(func(i, k int, v float64) float64 { return float64(max(0, 1-(i-k)*(i-k))) - gamma*v }, d.j)
	d.lu.Factorize(&m)
}

func (d *dense) Solve(b []float64) {
	v := mat.NewVecDense(len(b), b)
	d.lu.SolveVecTo(v, false, v)
}

// steppers holds each method with its order.
var steppers = map[string]struct {
	order    float64
	adaptive bool
	make     func(Corrector) Stepper
}{
	"Euler":          {1, false, func(Corrector) Stepper { return NewRungeKutta(Euler) }},
	"RK4":            {4, false, func(Corrector) Stepper { return NewRungeKutta(RK4) }},
	"trapezoid":      {2, false, NewTrapezoid},
	"Dormand-Prince": {5, true, func(Corrector) Stepper { return NewRungeKutta(DormandPrince) }},
	"BDF":            {5, true, NewBDF},
	"ESDIRK":         {4, true, NewESDIRK},
	"switching":      {5, true, func(c Corrector) Stepper { return NewSwitching(DormandPrince, NewBDF(c), 2) }},
}

func begin(f Func, stepper string, span, tol, floor float64, u ...float64) *Integration {
	it := &Integration{System: f, U: u, Span: span}
	it.Norm = func(e, u []float64) float64 { return math.Sqrt(vector.RelativeSquares(e, u, floor)) / tol }
	it.Stepper = steppers[stepper].make(NewNewton(&dense{it: it}))
	it.Changed()
	return it
}

func advance(t *testing.T, it *Integration, longest, stop float64) []float64 {
	t.Helper()
	for it.T < stop {
		if err := it.Step(longest, stop); err != nil {
			t.Fatal(err)
		}
	}
	return it.U
}

func TestOrderOnVanDerPol(t *testing.T) {
	const span = 8
	want := advance(t, begin(vanDerPol(1), "RK4", span, 1, 1, 2, 0), 1.0/4096, span)
	for name, method := range steppers {
		var steps, errs [2]float64
		for i := range 2 {
			tol, longest := 1e-13, []float64{1.0 / 128, 1.0 / 256}[i]
			if method.adaptive {
				tol, longest = []float64{1e-8, 1e-12}[i], span
			}
			it := begin(vanDerPol(1), name, span, tol, 1, 2, 0)
			errs[i] = floats.Distance(advance(t, it, longest, span), want, 2)
			steps[i] = float64(it.Steps)
		}
		if order := math.Log(errs[0]/errs[1]) / math.Log(steps[1]/steps[0]); !(math.Abs(order/method.order-1) < 0.15) {
			t.Errorf("%s has order %.2f, from %v steps with errors %v", name, order, steps, errs)
		}
	}
}

// For large μ the period of the oscillator is (3 - 2 ln 2) μ + 3 α μ^(-1/3), where
// -α is the first zero of Airy's function, to within about ln(μ)/μ.
func TestStiffVanDerPol(t *testing.T) {
	const mu, alpha = 1000, 2.338107
	it := begin(vanDerPol(mu), "BDF", 4*mu, 1e-9, 1, 2, 0)
	var crossings []float64
	for len(crossings) < 3 {
		before := it.U[0]
		if err := it.Step(mu, it.Span); err != nil {
			t.Fatal(err)
		}
		if before*it.U[0] < 0 {
			crossings = append(crossings, it.T)
		}
	}
	if got, want := crossings[2]-crossings[0], (3-2*math.Ln2)*mu+3*alpha/math.Cbrt(mu); math.Abs(got-want) > 0.02 || it.Steps > 5000 {
		t.Errorf("the period is %v after %d steps, want %v", got, it.Steps, want)
	}
}

func TestRobertson(t *testing.T) {
	// Explicit steps are the independent reference, for as long as they are affordable.
	want := advance(t, begin(robertson, "RK4", 40, 1, 1, 1, 0, 0), 2e-4, 40)
	for _, name := range []string{"BDF", "switching"} {
		it := begin(robertson, name, 1e11, 1e-9, 1e-12, 1, 0, 0)
		it.Radius = 1e4
		for i, v := range advance(t, it, 40, 40) {
			if !(math.Abs(v/want[i]-1) < 1e-7) {
				t.Errorf("%s: component %d is %v, want %v", name, i, v, want[i])
			}
		}
		// Late on, the second species is in balance, and the first obeys u' = -3e7 (4e-6 u)².
		u := advance(t, it, it.Span, it.Span)
		if !(math.Abs(u[0]*4.8e-4*it.Span-1) < 1e-4) || math.Abs(floats.Sum(u)-1) > 1e-9 || it.Steps > 3000 {
			t.Errorf("%s ends at %v after %d steps", name, u, it.Steps)
		}
	}
}

func TestPauseChangeAndResume(t *testing.T) {
	decay := func(k float64) Func { return func(dst []float64, _ float64, u []float64) { dst[0] = -k * u[0] } }
	for name, method := range steppers {
		if !method.adaptive {
			continue
		}
		it := begin(decay(1), name, 3, 1e-10, 0, 1)
		err := it.Advance(1)
		it.System = decay(-2)
		it.U[0] += 5
		it.Changed()
		if err := errors.Join(err, it.Advance(2), it.Advance(3)); err != nil || math.Abs(it.U[0]/((5+math.Exp(-1))*math.Exp(4))-1) > 1e-7 {
			t.Errorf("%s: got %v, %v", name, it.U, err)
		}
	}
}

func TestBlowUpEndsAtItsTime(t *testing.T) {
	it := begin(func(dst []float64, _ float64, u []float64) { dst[0] = u[0] * u[0] }, "switching", 2, 1e-9, 1, 1)
	if err := it.Advance(2); err != ErrStepVanished || math.Abs(it.T-1) > 1e-6 {
		t.Errorf("got %v at t = %v", err, it.T)
	}
}

func TestChebyshevNeedsNoJacobian(t *testing.T) {
	rates := []float64{1, 30, 1e3, 1e5}
	it := begin(func(dst []float64, t float64, u []float64) {
		for i, k := range rates {
			dst[i] = math.Cos(t) - k*(u[i]-math.Sin(t))
		}
	}, "BDF", 2, 1e-8, 1, 0, 0, 0, 0)
	it.Stepper, it.Radius = NewBDF(NewChebyshev(func(float64, []float64) float64 { return 1e5 })), 1e5
	if u := advance(t, it, 2, 2); floats.Distance(u, slices.Repeat([]float64{math.Sin(2)}, 4), 2) > 1e-6 || it.Steps > 300 {
		t.Errorf("got %v after %d steps", u, it.Steps)
	}
}

func TestRecorderKeepsWhatInterpolationNeeds(t *testing.T) {
	f := func(t float64) []float64 { return []float64{math.Sin(t) + math.Tanh(50*(t-6))} }
	const h, steps = 1e-4, 100_000
	r := Recorder{End: h * steps, Tolerance: 1e-8, Capacity: steps, Patience: 5,
		Measure: func(d []float64) (_, _ float64) { return math.Abs(d[0]), math.Abs(d[0]) }}
	r.Jump(0, f(0))
	for n := 1.0; n < steps; n++ {
		if r.Due(n*h, h) {
			r.Offer(n*h, h, f(n*h), r.End)
		}
	}
	r.Offer(r.End, h, f(r.End), 0)
	for at := 0.1; at < r.End; at += 0.00377 {
		if got := r.At(make([]float64, 1), at)[0]; math.Abs(got-f(at)[0]) > 10*r.Tolerance || len(r.States) > 500 {
			t.Fatalf("with %d states, at %v: got %v, want %v", len(r.States), at, got, f(at)[0])
		}
	}
}
