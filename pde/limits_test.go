package pde

import (
	"math"
	"slices"
	"testing"

	"github.com/rdlab-go/rdlab/internal/expr"
)

func TestRemovableSingularitiesTakeTheirLimits(t *testing.T) {
	ball := parsed(t, "u_t = dx(x^2*u_x)/x^2; exact u = exp(-t)*sin(x)/x"+unit)
	closeTo(t, "exact at the centre", At(Exact(ball), 0, 0.5), math.Exp(-0.5), 1e-12)
	closeTo(t, "value at the centre", valueAt(ball.Species[0].Boundary[0][0].Value, 0), math.Exp(-0.3), 1e-12)
	parsed(t, "u_t = dx(x^2*u_x)/x^2; u(x,0) = sin(x)/x; u_x(0,t) = 0; u(1,t) = exp(-t)*sin(1); exact u = exp(-t)*sin(x)/x"+unit)
	parsed(t, "u_t = -u; u(x,y,0) = sin(hypot(x, y))/hypot(x, y); y in [-1, 1]"+unit)

	for condition, want := range map[string]float64{ // at t = 0.3
		"u(0,t) = sin(x*t)/x": 0.3, "u(0,t) = sin(x)*(t/x)": 0.3, "u(0,t) = t + x*log(x)": 0.3, "u(0,t) = (1 - cos(x*t))/x^2": 0.045,
		"u(0,t) = t/x - t/(exp(x) - 1)": 0.15, "u_x(0,t) = u*sin(x)/x + 2": 2, "u(0,t) = if(x > 0, 1/x, t)": 0.3, "u(0,t) = t*sin(pi*(1 + x))/x": -0.3 * math.Pi,
	} {
		closeTo(t, condition, valueAt(parsed(t, started+"u(1,t) = 0;"+condition).Species[0].Boundary[0][0].Value, 0), want, 1e-8)
	}
	rounded := parsed(t, "u_t = 0; exact u = sin(pi*x)/(1 - x) + cos(pi*x)/(x - 0.5)"+unit)
	closeTo(t, "at an end, where sin(pi) is not 0", valueAt(rounded.Species[0].Initial, 1), math.Pi-2, 1e-8)
	closeTo(t, "in the middle", At(Exact(rounded), 0.5, 1), 2-math.Pi, 1e-8)
	growth := parsed(t, "u_t = (x*exp(-x*t) - u)/t; exact u = (1 - exp(-x*t))/t"+unit)
	closeTo(t, "initial state", valueAt(growth.Species[0].Initial, 0.7), 0.7, 1e-8)
	closeTo(t, "exact at the start", At(Exact(growth), 0.7, 0), 0.7, 1e-8)

	for text, want := range map[string]string{
		"u_t = -u; u(x,0) = sin(x)/x^2" + unit:        "at x = 0",
		"u_t = -u; u(x,0) = cos(pi*x)/(1 - x)" + unit: "Inf at x = 1",
		"u_t = -u; u(x,0) = 1/(x - 0.5)" + unit:       "Inf at x = 0.5",
		"u_t = -u; u(x,0) = sqrt(x - 0.5)" + unit:     "NaN",
		started + "u(1,t) = 0; u(0,t) = x*(t/x^2)":    "boundary value is",
		started + "u(1,t) = 0; u(0,t) = t*sin(1/x)":   "boundary value is",
		started + "u(1,t) = 0; u(0,t) = log(t - 0.5)": "boundary value is",
	} {
		_, err := Parse(text)
		requireInputError(t, err, want)
	}
}

func TestSymbolicAgreesWithValuesWrittenOut(t *testing.T) {
	p := parsed(t, `eps*u_t = dx(D*u_x) - v*u_x + u^n; D = 2*ρ; ρ = 1; eps = 0.5; v = 1; n = 2; h = 3; L = 1; w = 0.2; cells m; m = 8
		x in [0, L]; t in [0, 1]; u(x,0) = h*noise(w); -D*u_x(0,t) = h; u(L,t) = sin(h*t)`)
	s := Must(Must(p.Symbolic("ρ", "eps")).Symbolic("v", "n", "h", "eps"))
	if len(s.Free) != 5 || s.Free[0] != (Param{"rho", 1}) || len(s.Axes()) != 2 || !slices.Equal(s.Params, p.Params) {
		t.Fatalf("free %v, axes %v, numbers %v", s.Free, s.Axes(), s.Params)
	}
	values := []Param{{"rho", 0.3}, {"eps", 2}, {"v", -1}, {"n", 3}, {"h", 7}}
	if got := Must(s.WithParams(values...)).Free; !slices.Equal(got, values) {
		t.Errorf("after a change, free is %v", got)
	}
	state := Points{"x": {0.4}, "t": {0.6}, "u": {1.5}}
	for _, q := range values {
		state[q.Name] = []float64{q.Value}
	}
	formulas := func(s Species) []expr.Expr {
		return []expr.Expr{s.Rate, s.Initial, s.Boundary[0][0].Value, s.Boundary[0][1].Value}
	}
	for i, want := range formulas(Must(p.WithParams(values...)).Species[0]) {
		closeTo(t, want.String(), new(Problem).sample(formulas(s.Species[0])[i], state)[0], new(Problem).sample(want, state)[0], 1e-12)
	}
	for _, name := range []string{"L", "w", "m", "x", "nothing"} {
		_, err := p.Symbolic(name)
		requireInputError(t, err, "cannot keep "+name)
	}
	_, err := parsed(t, "u_t = D*u_xx; D = 0"+sealed).Symbolic("D")
	requireInputError(t, err, "which conditions")
	front := MustClassic("nagumo")
	closeTo(t, "exact", At(Exact(Must(front.Symbolic("mu"))), 1, 2), At(Exact(front), 1, 2), 0)
}
