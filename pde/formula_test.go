package pde

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// formula parses an expression in x and t, whatever values it takes.
func formula(t testing.TB, text string) expr.Expr {
	t.Helper()
	return parsed(t, "u_t = "+text+"\nu(x,0) = 0"+unit).Species[0].Rate
}

func valueAt(e expr.Expr, x float64) float64 {
	return new(Problem).sample(e, Points{"x": {x}, "t": {0.3}})[0]
}

func TestFunctionsKeepRelativeAccuracy(t *testing.T) {
	for name, want := range map[string]func(float64) float64{
		"tan(x)": math.Tan, "sinh(x)": math.Sinh, "cosh(x)": math.Cosh, "asin(x)": math.Asin, "acos(x)": math.Acos,
		"asinh(x)": math.Asinh, "acosh(x)": math.Acosh, "atanh(x)": math.Atanh, "log10(x)": math.Log10, "log2(x)": math.Log2,
		"log1p(x)": math.Log1p, "expm1(x)": math.Expm1, "erfc(x)": math.Erfc, "cbrt(x)": math.Cbrt, "ceil(x)": math.Ceil, "round(x)": math.Round,
		"sech(x)":        func(x float64) float64 { return 1 / math.Cosh(x) },
		"csch(x)":        func(x float64) float64 { return 1 / math.Sinh(x) },
		"coth(x)":        func(x float64) float64 { return 1 / math.Tanh(x) },
		"cot(x)":         func(x float64) float64 { return 1 / math.Tan(x) },
		"hypot(x, 2)":    func(x float64) float64 { return math.Hypot(x, 2) },
		"atan2(x, -1)":   func(x float64) float64 { return math.Atan2(x, -1) },
		"atan2(-0.5, x)": func(x float64) float64 { return math.Atan2(-0.5, x) },
	} {
		e := formula(t, name)
		for _, x := range []float64{0, 1e-18, 1e-9, 0.3, 0.9, 1, 1.5, 2.49, 2.51, 6, 25, -1e-9, -0.7, -3, -25} {
			if w := want(x); numeric.Finite(w) {
				closeTo(t, fmt.Sprint(name, " at ", x), valueAt(e, x), w, 5e-13*math.Abs(w))
			}
		}
	}
}

func TestSechHasDerivativesEverywhere(t *testing.T) {
	curvature := formula(t, "sech(x)").Diff(expr.X).Diff(expr.X)
	closeTo(t, "at 0", valueAt(curvature, 0), -1, 1e-15)
	closeTo(t, "far out", valueAt(curvature, -2000), 0, 1e-300)
}

// randomFormula returns the text of a smooth function of x and t of modest size.
func randomFormula(rng *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"x", "x", "t", "0.7", "-1.5", "2"}[rng.IntN(6)]
	}
	forms := []string{
		"A + B", "A - (B)", "(A)*(B)", "(A)/(2 + sin(B))", "-(A)", "(A)^2", "(2 + cos(A))^tanh(B)", "exp(sin(A))", "log(1 + (A)^2)",
		"sqrt(1 + (A)^2)", "atan(A)", "erf(A)", "erfc(A)", "sech(A)", "sinh(cos(A))", "asinh(A)", "asin(sin(A)/2)", "tan(tanh(A))",
		"if(t < 1 and x > -9, A, B)", "max(sin(A), 2 + cos(B))", "min(sin(A), 2 + cos(B))", "abs(sin(A) - 2)", "atan2(2 + sin(A), B)",
	}
	var text []byte
	for _, c := range []byte(forms[rng.IntN(len(forms))]) {
		if c == 'A' || c == 'B' {
			text = append(text, randomFormula(rng, rng.IntN(depth))...)
		} else {
			text = append(text, c)
		}
	}
	return string(text)
}

func TestSymbolicDerivativesMatchDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		text := randomFormula(rng, 4)
		e, x := formula(t, text), 2*rng.Float64()-1
		for range 2 {
			const h = 1e-4
			difference := (8*(valueAt(e, x+h)-valueAt(e, x-h)) - valueAt(e, x+2*h) + valueAt(e, x-2*h)) / (12 * h)
			e = e.Diff(expr.X)
			closeTo(t, "the derivative of "+text, valueAt(e, x), difference, 1e-7*(1+math.Abs(difference)))
		}
	}
}

func TestPrintedFormulasParseToThemselves(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 400 {
		p := parsed(t, "u_t = "+randomFormula(rng, 4)+"\nu(x,0) = 0"+unit)
		requireRoundTrip(t, p)
		if e := p.Species[0].Rate; expr.Size(e) < 100 && formula(t, e.String()) != e {
			t.Errorf("%v parses to %v", e, formula(t, e.String()))
		}
	}
}

func TestNoise(t *testing.T) {
	for _, domain := range []string{
		"x in [2, 12]; u(x,0) = noise(0.1); v(x,0) = noise(0.1); periodic x",
		"x in [2, 12]; y in [0, 5]; u(x,y,0) = noise(); v(x,y,0) = noise(); periodic x",
		"x in [2, 12]; y in [0, 5]; u(x,y,0) = noise(0.1); v(x,y,0) = noise(0.1); periodic x, y",
		"x in [2, 12]; y, z in [0, 5]; u(x,y,z,0) = noise(1); v(x,y,z,0) = noise(1); periodic x, z",
	} {
		p := parsed(t, "u_t = -seed*u; v_t = -v; seed = 1; t in [0, 1];"+domain)
		q := p.WithSeed(7)
		requireRoundTrip(t, q)
		n := min(151, perAxis(151*151, len(p.Space)))
		points := Must(p.snapshot(0, func(a Axis) []float64 { return Linspace(a.Min, a.Max, n) }))
		u := new(Problem).sample(p.Species[0].Initial, points)
		mean, deviation := stat.MeanStdDev(u, nil)
		closeTo(t, "mean", mean, 0, 0.05)
		closeTo(t, "RMS", deviation, 1, 0.1)
		closeTo(t, "jump at the periodic side", u[n-1], u[0], 1e-11)
		closeTo(t, "correlation with the other species", stat.Correlation(u, new(Problem).sample(p.Species[1].Initial, points), nil), 0, 0.35)
		closeTo(t, "correlation with another seed", stat.Correlation(u, new(Problem).sample(q.Species[0].Initial, points), nil), 0, 0.35)
	}
}

func TestData(t *testing.T) {
	p := parsed(t, "u_t = -u; u(x,0) = 2*data"+unit)
	requireInputError(t, p.Ready(), "no measurements")
	q := Must(p.WithData("u", Points{"x": {0.8, 0.2, 0.4}}, []float64{-1, 1, 3}))
	requireRoundTrip(t, q)
	if err := q.Ready(); err != nil {
		t.Error(err)
	}
	for x, want := range map[float64]float64{0: 2, 0.2: 2, 0.3: 4, 0.4: 6, 0.7: 0, 1: -2} {
		closeTo(t, fmt.Sprint("u at ", x), valueAt(q.Species[0].Initial, x), want, 1e-14)
	}
	closeTo(t, "across the periodic side", valueAt(q.MustSet("periodic x").Species[0].Initial, 0.1), 1, 1e-14)
	_, err := p.WithData("u", Points{"x": {0.5, 0.5}}, []float64{1, 2})
	requireInputError(t, err, "two values")
	if err := Must(parsed(t, "ρ_t = -ρ; ρ(x,0) = data"+unit).WithData("ρ", Points{"x": {0, 1}}, []float64{1, 2})).Ready(); err != nil {
		t.Error("with a Greek name:", err)
	}

	plane := parsed(t, "u_t = -u; u(x,y,0) = data; y in [0, 1]; data u = [0, 0, 0], [1, 0, 1], [0, 1, 2], [1, 1, 7]"+unit)
	closeTo(t, "bilinear", new(Problem).sample(plane.Species[0].Initial, Points{"x": {0.5}, "y": {0.25}, "t": {0}})[0], 1.5, 1e-14)
}

func TestSmoothDataKeepsOnlyLongWaves(t *testing.T) {
	xs := Linspace(0, 1, 401)
	values := new(Problem).sample(formula(t, "1 + cos(2*pi*x) + cos(40*pi*x)"), Points{"x": xs, "t": xs})
	for _, sides := range []string{"", "periodic x"} {
		p := Must(parsed(t, "u_t = -u; u(x,0) = 2*data;"+sides+unit).WithData("u", Points{"x": xs}, values))
		smooth := Must(p.SmoothData(8))
		requireRoundTrip(t, smooth)
		closeTo(t, "u", valueAt(smooth.Species[0].Initial, 0.1), 2+2*math.Cos(0.2*math.Pi), 1e-3)
	}
}

func TestAChangeIsCheckedInOtherSpeciesConditions(t *testing.T) {
	p := parsed(t, "u_t = dx(v*u_x); v_t = -v; v0 = 1; u(x,0) = 1; v(x,0) = v0; v(0,t)*u_x(0,t) = -1; u_x(1,t) = 0"+unit)
	_, err := p.With("v0", 0)
	requireInputError(t, err, "infinite slope")
}
