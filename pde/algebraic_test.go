package pde

import (
	"errors"
	"math"
	"strings"
	"testing"
)

func TestSpeciesWithNoTimeDerivativeAreFound(t *testing.T) {
	const line, walls = "; x in [0, 1]", "; u(0) = 0; u(1) = 1"
	const evolution = line + "; t in [0, 1]; periodic x; u(x,0) = 1"
	for text, want := range map[string]string{
		"0 = u_xx + 1" + line + walls:                                  "0:u",
		"u_xx = -1" + line + walls:                                     "0:u",
		"lap(u) = -1" + line + walls:                                   "0:u",
		"dx(J) = 1; J = -D*u_x; D(x) = 1 + x" + line + walls:           "0:u",
		"lap(T) = 1; L = 1; T(L) = 37; T_x(0) = 0" + line:              "0:T",
		"T_xx = 1; L = 1; T_x(L) = 37; T(0) = 0" + line:                "0:T",
		"u_xx = u - sin(2*pi*x); periodic x" + line:                    "0:u",
		"u_t = u_xx - dx(u*c_x); c_xx = c - u" + evolution:             "u 0:c",
		"u_t = u_xx - v; v^3 + v = u" + evolution:                      "u 0:v",
		"u_t = u_xx - a; 0 = b + a_xx - a; 0 = b_xx - b" + evolution:   "u 0:b 0:a",
		"u_t = D_x*u_xx + D_y; D_x = 1; D_y = 2" + evolution:           "u",
		"u_t = dx(D*u_x); D(x) = 2" + evolution:                        "u",
		"u_t = lap(u); lap(f) = 2*dx(dx(f))" + evolution:               "u",
		"u_t = lap(f(u)); f(a) = a^2; a = 2; b = f(a) + 1" + evolution: "u",
	} {
		p, err := Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		var got []string
		for _, s := range p.Species {
			got = append(got, map[bool]string{true: "0:"}[s.Algebraic]+s.Name)
		}
		if strings.Join(got, " ") != want || MustParse(p.String()).String() != p.String() {
			t.Errorf("%s: the species are %v, want %s", text, got, want)
		}
	}
}

const startAtOne = "; x in [0, 1]; t in [0, 1]; u(x,0) = 1"

func TestConditionsOfASideAreOneSystem(t *testing.T) {
	const two = "u_t = u_xx; v_t = v_xx; v(x,0) = 1; no flux" + startAtOne
	const fourth = "u_t = lap(mu); mu = u^3 - u_xx; no flux" + startAtOne
	for text, want := range map[string][2]ConditionKind{
		two + "; u(0,t) = 2*v(0,t); u_x(0,t) + v_x(0,t) = 0":                      {Constraint, Slope},
		two + "; u(0,t) = 2*v(0,t); u_x(0,t) = 1":                                 {Slope, Constraint},
		two + "; u(0,t)^2 = v(0,t); u_x(0,t) + v_x(0,t) = 0":                      {Slope, Constraint},
		two + "; u(0,t) = 1; u_x(0,t) = v(0,t)":                                   {Dirichlet, Constraint},
		two + "; u(0,t) + v(0,t) = 1; u(0,t) = v(0,t)":                            {Dirichlet, Dirichlet},
		"u_t = -u; v_t = v_xx; v(x,0) = 1; no flux; u(0,t) = v(0,t)" + startAtOne: {Free, Constraint},
		fourth:                                  {Slope, Slope},
		fourth + "; u(0,t) = 1; u_xx(0,t) = 0":  {Dirichlet, Dirichlet},
		fourth + "; u(0,t) = 1; u_x(0,t) = 0":   {Dirichlet, OtherSlope},
		fourth + "; mu(0,t) = 1; mu_x(0,t) = 0": {OtherSlope, Dirichlet},
		fourth + "; mu(0,t) = 1":                {Constraint, Dirichlet},
	} {
		p, err := Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		again := MustParse(p.String()).Reduced()
		for i, s := range p.Reduced().Species {
			if s.Boundary[0][lower].Kind != want[i] || again.Species[i] != s {
				t.Errorf("%s: %s has %+v, want the kind %d", text, s.Name, s.Boundary[0][lower], want[i])
			}
		}
	}
}

func TestFaultsOfAlgebraicEquationsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"u_t = u_xx + c; 0 = c_xx + u; no flux":                                       "any constant",
		"u_t = u_xx + c; 0 = c_xx + u; u = 0 on boundary":                             "needs a boundary condition",
		"u_t = u_xx + c; 0 = c_xx + u - m; c = 0 on boundary; no flux":                "m is not defined",
		"u_t = u_xx + c; 0 = c_xx + u; 0 = c - u; no flux":                            "c already has an equation",
		"u_t = -u_xxxx; u = 0 on boundary":                                            "two conditions on this side, and has 1",
		"u_t = -u_xxxx; no flux; u(0,t) = 1; u_x(0,t) = 0; u_xx(0,t) = 0":             "too many conditions",
		"u_t = -u_xxx; u(0,t) = 1; u(1,t) = 1; u_x(0,t) = 0; u_x(1,t) = 0":            "too many conditions",
		"u_t = u_xx; v_t = v_xx; v(x,0) = 1; u(0,t) = v(0,t); u(1,t) = 1; v(1,t) = 1": "needs a boundary condition",
		"u_t = -u_xxx; u(1,t) = 1; u_x(1,t) = 0":                                      "one condition on this side",
		"u_t = D_x*u_xx; D = 1; no flux":                                              "D_x is not defined",
	} {
		if _, err := Parse(text + startAtOne); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestDispersionOfFourthOrder(t *testing.T) {
	p := MustParse("u_t = lap(mu); mu = u^3 - u - 0.01*u_xx; no flux" + startAtOne)
	band, unstable := Must(Dispersion(p, SteadyState{Values: []float64{0}})).Turing()
	if !unstable || math.Abs(band.Max-10) > 1e-6 || math.Abs(band.Growth-25) > 1e-6 {
		t.Errorf("got %+v, want growth at 25 and up to k = 10", band)
	}
	if _, err := SteadyStates(MustParse("u_t = u_xx - c; 0 = c_xx - c + u; no flux" + startAtOne)); !errors.Is(err, ErrInput) {
		t.Errorf("the stability of a species with no time derivative got %v", err)
	}
}

func TestSetTellsConditionsAndEquationsApart(t *testing.T) {
	clamped := MustParse("u_t = -u_xxxx; u(0,t) = 1; u_x(0,t) = 0; no flux" + startAtOne)
	if text := clamped.MustSet("u_x(0,t) = 2").String(); !strings.Contains(text, "u(0, t) = 1\nu_x(0, t) = 2\n") {
		t.Errorf("got %s", text)
	}
	two := MustParse("u_t = u_xx + a; 0 = a - b; 0 = b_xx - b + u; no flux" + startAtOne)
	if _, err := two.Set("0 = b_xx - b"); !errors.Is(err, ErrInput) || !strings.Contains(err.Error(), "several") {
		t.Errorf("got %v", err)
	}
	if tex := two.TeX(); strings.Index(tex, "b_{xx}") > strings.Index(tex, "u(x") {
		t.Errorf("an equation follows the initial state in %s", tex)
	}
}
