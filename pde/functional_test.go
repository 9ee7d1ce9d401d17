package pde

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

const (
	heatedRod = "; x in [0, 1]; t in [0, 1]; u(x,0) = x; no flux"
	meltingIn = "; t in [0, 1]; u(x,0) = 0; u = 0 on boundary"
)

// nonlocalTexts are in the order of the cases of TestNonlocalFeatures.
var nonlocalTexts = []string{
	"u_t = u_xx - mean(u) + u(0.3,t)*u_x(1,t)" + heatedRod,
	"u_t = u_xx - dx(u*dx(convolve(exp(-x^2), u)))" + heatedRod,
	"u_t = u_xx + c_t; c_t = -c; c(0) = 1" + heatedRod,
	"n_t = n*(1 - p); p_t = p*(n - 1); t in [0, 1]; n(0) = 2; p(0) = 1",
	"u_t = u_xx; L = 1 + t; x in [-t, L]" + meltingIn,
	"u_t = u_xx; -u_x(L,t) = L_t; L(0) = 2; x in [0, L]" + meltingIn,
	"u_t = u_xx; M = integral(u); show M" + heatedRod,
	"u_t = u_xx; M = integral(u); P = u(0.5,t)" + heatedRod,
	"u_t = u_xx; mean = 2; integral(v) = v^2; u(0,t) = integral(mean)" + heatedRod,
}

func TestNonlocalFeatures(t *testing.T) {
	for i, want := range [][]Feature{
		{Nonlocal}, {Convolutions, Nonlocal}, {LumpedUnknowns}, {LumpedUnknowns}, {MovingEnds},
		{LumpedUnknowns, MovingEnds, Nonlocal}, {ShownExpressions}, nil, nil,
	} {
		p := parsed(t, nonlocalTexts[i])
		if !slices.Equal(p.features, want) {
			t.Errorf("%s: the features are %q, want %q", nonlocalTexts[i], p.features, want)
		}
		requireRoundTrip(t, p)
	}
}

var badNonlocalTexts = map[string]string{
	"u_t = u_xx + u(2,t)" + heatedRod:                                  "nor inside it",
	"u_t = u_xx; u(0.3,t) = 1" + heatedRod:                             "not a side",
	"u_t = u_xx + integral(u, 0, 0.5)" + heatedRod:                     "covers the whole domain",
	"u_t = u_xx + convolve(u, exp(-x^2))" + heatedRod:                  "the kernel comes first",
	"u_t = u_xx + integral(u_t)" + heatedRod:                           "time derivative",
	"u_t = u_xx; c_t = -u; c(0) = 1" + heatedRod:                       "which varies in space",
	"u_t = u_xx; c_t = integral(c_t*u); c(0) = 1" + heatedRod:          "in terms of itself",
	"u_t = u_xx; c_t = -c; c(0) = x" + heatedRod:                       "cannot vary in space",
	"u_t = u_xx; show heat" + heatedRod:                                "no such name",
	"n_t = -integral(n); n(0) = 1; t in [0, 1]":                        "needs a range for x",
	"u_t = u_xx; x in [0, 1 + (t > 0.5)]" + meltingIn:                  "without jumps",
	"u_t = u_xx; L_t = u(0,t); x in [0, L]" + meltingIn:                "or has no initial value",
	"u_t = u_xx; x in [0, 1 + t]; t in [0, 1]; u(x,0) = 0; periodic x": "periodic axis cannot have a moving end",
	"u_t = -u; x in [0, 1 + t]; t in [0, 1]; u(x,0) = 1":               "may flow in at the moving end",
	"u_t = u_xx; u(1,t) = 0; x in [0, 1 + t]" + meltingIn:              "not a side",
}

func TestBadNonlocalTexts(t *testing.T) {
	for text, want := range badNonlocalTexts {
		_, err := Parse(text)
		requireInputError(t, err, want)
	}
	var terms []string
	for n := range maxFunctionals + 1 {
		terms = append(terms, fmt.Sprintf("P%d = u(%d/1000,t)", n, n))
	}
	_, err := Parse("u_t = u_xx; " + strings.Join(terms, "; ") + heatedRod)
	requireInputError(t, err, "which is the limit")
}

func TestInitialStatesTakeIntegrals(t *testing.T) {
	p := parsed(t, "u_t = u_xx; c_t = -c; c(0) = mean(u^2); f = if(x < 0.3, x, 0); u(x,0) = f/integral(f); x in [0, 2]; t in [0, 1]; no flux")
	got, _ := p.Species[1].Initial.Number()
	if want := 0.009 / (0.045 * 0.045) / 2; math.Abs(got-want) > 1e-12 {
		t.Errorf("c starts at %v, want %v", got, want)
	}
}

func TestShowSurvivesChanges(t *testing.T) {
	p := Must(parsed(t, "u_t = D*u_xx; D = 1; M = integral(u); J = -D*u_x"+heatedRod).Show("J", "u", "M", "J"))
	p = Must(p.Set("D=2"))
	if got := p.Outputs(); !slices.Equal(got, []string{"u", "J", "M"}) || !p.VariesInSpace(1) || p.VariesInSpace(2) {
		t.Errorf("the outputs are %v, of which J alone should vary in space as u does", got)
	}
	if got := p.Shown[0].Formula.String(); got != "-2*u_x" {
		t.Errorf("J is %s", got)
	}
}
