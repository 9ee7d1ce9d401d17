package fdm

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/pde"
)

func TestRefusals(t *testing.T) {
	const rod = "x in [0, 1]; t in [0, 3]; u(0,t) = 0; u(1,t) = 0; "
	const ring = "x in [0, 1]; t in [0, 3]; periodic x; "
	for _, c := range []struct {
		text    string
		options Options
		kind    error
		says    string
	}{
		{nagumo, Options{Cells: 40, Dt: 0.125}, pde.ErrInput, "largest stable step is 0.1194"},
		{nagumo, Options{Cells: 40, Scheme: RK4, Dt: 0.2}, pde.ErrInput, "largest stable step is 0.166"},
		{ring + "u_t = 0.001*u_xx - u_x; u(x,0) = sin(2*pi*x)", Options{Cells: 50, Dt: 0.01}, pde.ErrInput, "largest stable step is 0.002"},
		{rod + "u_t = t*u_xx; u(x,0) = sin(pi*x)", Options{Cells: 10, Dt: 0.004}, pde.ErrInput, "by t = 1."},
		{strings.Replace(reversing, "[0, 0.05]", "[0, 2]", 1), Options{}, pde.ErrInput, "backward from t = 1.5708"},
		{rod + "u_t = -u_xx; u(x,0) = 0", Options{Cells: 10, Dt: 0.001}, pde.ErrInput, "backward from t = 0"},
		{ring + "u_t = dx((1 - u)*u_x) + 1; u(x,0) = 0.1*cos(2*pi*x)", Options{}, pde.ErrInput, "backward from t = 1.0"},
		{ring + "u_t = u_xx + 2*v_xx; v_t = v_xx + 2*u_xx; u(x,0) = 1; v(x,0) = 0", Options{}, pde.ErrInput, "backward"},
		{rod + "u_t = u_xx + u^2; u(x,0) = 20*sin(pi*x)", Options{}, ErrDiverged, "blows up at t = 0.0824"},
		{rod + "u_t = u_xx + 5*exp(u); u(x,0) = 0", Options{}, ErrDiverged, "near x = 0.5"},
		{ring + "u_t = u_xx + u^2; u(x,0) = 1", Options{Cells: 10, Dt: 0.001}, ErrDiverged, "blows up at t = "},
		{ring + "u_t = u_xx + u^2; u(x,0) = 1", Options{Cells: 10, Scheme: CrankNicolson, Dt: 0.01}, ErrDiverged, "t = 0.9"},
		{ring + "u_t = u_xx - 1 - sqrt(u); u(x,0) = 1", Options{}, ErrDiverged, "negative number"},
		{ring + "u_t = u_xx + log(u); u(x,0) = -1", Options{}, ErrDiverged, "no finite value"},
		{nagumo, Options{Order: 3}, pde.ErrInput, "2, 4 or 6"},
		{nagumo, Options{Cells: 4, Order: 6}, pde.ErrInput, "at least 10 cells"},
		{nagumo, Options{Cells: -1}, pde.ErrInput, "cells"},
		{nagumo, Options{Cells: 1e9}, pde.ErrInput, "limit"},
		{nagumo, Options{Cells: 40, Dt: 1e-12}, pde.ErrInput, "limit"},
		{nagumo, Options{Cells: 40, Dt: math.NaN()}, pde.ErrInput, "positive"},
		{nagumo, Options{Times: []float64{1, math.NaN()}}, pde.ErrInput, "not a number"},
		{nagumo, Options{Tol: -1}, pde.ErrInput, "tolerance"},
		{nagumo, Options{Scheme: "leapfrog"}, pde.ErrInput, "crank-nicolson"},
		{nagumo, Options{Scheme: BDF, Dt: 0.1}, pde.ErrInput, "own steps"},
	} {
		c.options.Budget = time.Minute
		s, err := Solve(t.Context(), pde.MustParse(c.text), c.options)
		if s != nil || !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s with %+v:\ngot %v, want %v that says %q", c.text, c.options, err, c.kind, c.says)
		}
	}
}

func TestUnstableStepsCanBeWatched(t *testing.T) {
	p := pde.MustParse("u_t = u_xx; x in [0, 1]; t in [0, 50]; u(x,0) = x*(1 - x); u(0,t) = 0; u(1,t) = 0")
	s := solved(t, p, Options{Cells: 10, Dt: 0.01, AllowUnstable: true})
	// The shortest wave is multiplied by 1 - 4 sin²(0.45π) at each step.
	if got, want := pde.At(s, 0.5, 0.61)/pde.At(s, 0.5, 0.6), 1-4*math.Pow(math.Sin(0.45*math.Pi), 2); math.Abs(got-want) > 1e-3 {
		t.Errorf("a step multiplies by %v, want %v", got, want)
	}
	if slices.ContainsFunc(s.Eval(p.Grid(100))[0], func(v float64) bool { return !numeric.Finite(v) }) || !strings.Contains(strings.Join(s.Report().Notes, ""), "overflowed") {
		t.Errorf("want finite values and a note; got %v", s.Report().Notes)
	}
}

func TestStabilityOf(t *testing.T) {
	s, err := StabilityOf(pde.MustParse(reversing), Options{Cells: 40, Dt: 1e-4})
	if err != nil || !s.Stable || math.Abs(s.Diffusion-4e-4) > 1e-12 || math.Abs(s.Advection-2e-4) > 1e-12 || math.Abs(s.MaxDt-2/17.5) > 1e-4 {
		t.Errorf("got %+v, %v", s, err)
	}
	// The limit is sharp, also with the faster modes of one-sided stencils.
	p := pde.MustParse("u_t = u_xx; x in [0, 1]; t in [0, 1]; u(x,0) = x; u_x(0,t) = 0; u_x(1,t) = 0")
	for _, order := range []int{2, 4, 6} {
		o := Options{Cells: 20, Order: order, Scheme: Euler, AllowUnstable: true}
		s, _ := StabilityOf(p, o)
		for factor, grows := range map[float64]bool{0.999: false, 1.03: true} {
			o.Dt = factor * s.MaxDt
			if got := pde.At(solved(t, p, o), 0, 1); (math.Abs(got) > 1) != grows {
				t.Errorf("order %d at %g of the limit: u = %g", order, factor, got)
			}
		}
	}
}

// requireRightOrFlagged accepts an inaccurate result, and otherwise demands a right one.
func requireRightOrFlagged(t *testing.T, p *pde.Problem, o Options, truth pde.Solution) {
	t.Helper()
	s, err := Solve(t.Context(), p, o)
	if err == nil {
		requireHonest(t, s, truth)
	} else if s == nil || !errors.Is(err, pde.ErrInaccurate) {
		t.Errorf("%v%+v: %v", p, o, err)
	}
}

func TestASourceNarrowerThanAnyGridIsNotIgnored(t *testing.T) {
	p := pde.MustParse("u_t = u_xx + 1e9*exp(-((x - 0.3217)/1e-9)^2); x in [0, 1]; t in [0, 1]; periodic x; u(x,0) = 0")
	s, err := Solve(t.Context(), p, Options{Budget: time.Second})
	if s == nil {
		t.Fatal(err)
	}
	if mass, _ := pde.Mass(s, "", 1); !errors.Is(err, pde.ErrInaccurate) && math.Abs(mass-math.SqrtPi) > 1e-5 {
		t.Errorf("%v, with a mass of %g", s, mass)
	}
}

// Coarse grids agree on a wrong speed for this shock. A jump that is only carried,
// and a fan, converge slowly but surely.
func TestShocksAreNotTrusted(t *testing.T) {
	const burgers = "u_t + u*u_x = 0; x in [0, 2]; t in [0, 1]; "
	const shock = "exact u = if(x < 0.25 + t/2, 1, 0)"
	p := pde.MustParse(burgers + shock)
	for _, o := range []Options{{Tol: 0.05, Budget: 300 * time.Millisecond}, {Tol: 0.05, Cells: 128}} {
		for _, q := range []*pde.Problem{p, pde.MustParse(strings.Replace(burgers, "u*u_x", "dx(u^2/2)", 1) + shock)} {
			requireRightOrFlagged(t, q, o, pde.Exact(q))
		}
	}
	jump := pde.MustParse(strings.Replace(burgers, "u*u_x", "u_x/2", 1) + shock)
	requireHonest(t, solved(t, jump, Options{Tol: 0.05}), pde.Exact(jump))
	fan := pde.MustParse(burgers + "exact u = min(1, max(0, (x - 0.5)/(t + 1e-9)))")
	requireHonest(t, solved(t, fan, Options{Tol: 0.01}), pde.Exact(fan))
}

func TestOrdersNeedDifferentSizes(t *testing.T) {
	p := pde.MustParse(nagumo)
	_, inSpace := Converge(t.Context(), p, Options{}, 20, 40, 20)
	_, inTime := ConvergeInTime(t.Context(), p, Options{Cells: 20}, 0.01, 0.01)
	if !errors.Is(inSpace, pde.ErrInput) || !errors.Is(inTime, pde.ErrInput) {
		t.Errorf("got %v and %v", inSpace, inTime)
	}
}

func TestCancellation(t *testing.T) {
	p := pde.MustParse("u_t = lap(u) + sin(t); x in [0, 1]; y in [0, 1]; t in [0, 1e4]; periodic x, y; u(x,y,0) = noise()")
	for _, o := range []Options{{Budget: time.Hour}, {Cells: 200}, {Cells: 64, Dt: 2e-5}, {Cells: 200, Scheme: CrankNicolson, Dt: 1}} {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		if _, err := Solve(ctx, p, o); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%+v: got %v", o, err)
		}
		cancel()
	}
}
