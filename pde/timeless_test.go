package pde

import (
	"slices"
	"strings"
	"testing"
)

const steadyText = "0 = u_xx + k*exp(u); k = 1; x in [0, 1]; u(0) = 0; u(1) = 0; guess u = 4*sin(pi*x)"

func TestSteadyProblemHasNoTime(t *testing.T) {
	p := MustParse(MustParse(steadyText).MustSet("guess u = k*x", "k=2").String())
	if !p.Steady() || p.HasRates() || !slices.Equal(axisNames(p.Axes()), []string{"x"}) || p.Grid(5).Len() != 5 {
		t.Fatalf("the axes are %v", p.Axes())
	}
	if guess := p.sample(p.Species[0].Initial, Must(p.Point(0.25))); guess[0] != 0.5 || !strings.Contains(p.TeX(), `\text{guess}`) {
		t.Errorf("the guess is %v in %s", guess, p.TeX())
	}
}

func TestWithoutTimeStartsFromTheInitialState(t *testing.T) {
	p := Must(MustParse("u_t = u_xx - u*v; v_t = u; x in [0, 1]; t in [1, 2]; u(x,1) = x*t; v(x,1) = 1; guess v = 3; no flux").WithoutTime())
	at := Must(p.Point(0.5))
	if u, v := p.sample(p.Species[0].Initial, at), p.sample(p.Species[1].Initial, at); !p.Steady() || !p.HasRates() || u[0] != 0.5 || v[0] != 3 {
		t.Errorf("the start is %v, %v in\n%v", u, v, p)
	}
}

func TestSteadyTextFaults(t *testing.T) {
	for text, want := range map[string]string{
		"u_t = u_xx; x in [0, 1]; u(x,0) = 1; no flux":          "t has no range",
		"0 = u_xx + sin(t); x in [0, 1]; u = 0 on boundary":     "t has no range",
		steadyText + "; guess u = 1":                            "already given",
		steadyText + "; integral(u) = 1":                        "total cannot be fixed",
		steadyText + "; guess k = 1":                            "k is not a species",
		"0 = u_xx - u; x in [0, 1]; no flux; guess u = u":       "the guess depends on u",
		"0 = u_xx - u; x in [0, 1]; no flux; guess u(0) = 1":    "holds everywhere",
		"0 = u_xx - u; x in [0, 1]; no flux; guess u = log(x)":  "the guess of u is -Inf",
		"0 = u_xx - u; x in [0, 1]; u(0) = 1":                   "add u(1) = ",
		steadyText + `; data f(x) = "f.state" "AAAA"; g = f(x)`: "not a state",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}
