package spectral

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

func within(tol float64) Control { return Control{Tol: tol, Scales: []float64{1, 1}} }

func start(t testing.TB, p *pde.Problem, c Control, cells ...int) *Integration {
	t.Helper()
	s, err := New(p, cells[:len(p.Space)])
	if err != nil {
		t.Fatal(err)
	}
	return s.Start(c)
}

// advance returns the values at the stop.
func advance(t testing.TB, it *Integration, stop float64) [][]float64 {
	t.Helper()
	for it.Time() < stop {
		if err := it.Step(math.Inf(1), stop); err != nil {
			t.Fatalf("at t = %g: %v", it.Time(), err)
		}
	}
	values := make([][]float64, len(it.system.species))
	for i := range values {
		values[i] = make([]float64, it.System().Nodes())
	}
	it.Values(values)
	return values
}

func rms(a, b []float64) float64 { return floats.Distance(a, b, 2) / math.Sqrt(float64(len(a))) }

// exactAtNodes evaluates the exact solution of a species at the last time, without the package's own sampling.
func exactAtNodes(p *pde.Problem, species int, cells []int) []float64 {
	columns, nodes := map[expr.Symbol][]float64{expr.T: {p.Time.Max}}, 1
	counts := slices.Clone(cells[:len(p.Space)])
	for k, a := range p.Space {
		if !a.Periodic {
			counts[k]++
		}
		nodes *= counts[k]
	}
	for i := range nodes {
		for k, rest := 0, i; k < len(counts); k, rest = k+1, rest/counts[k] {
			a := p.Space[k]
			columns[expr.Axis(k)] = append(columns[expr.Axis(k)], a.Min+a.Length()*float64(rest%counts[k])/float64(cells[k]))
		}
	}
	return p.Species[species].Exact.Eval(nodes, func(v expr.Symbol) []float64 { return columns[v] })
}

// manufacture gives each species an exact solution, and the source that makes it one.
func manufacture(p *pde.Problem, solutions ...expr.Expr) *pde.Problem {
	q := *p
	q.Species = slices.Clone(p.Species)
	for i := range q.Species {
		u := &q.Species[i]
		rate, with := u.Rate.Expand(), map[expr.Symbol]expr.Expr{}
		for _, v := range expr.Fields(rate) {
			with[v] = solutions[p.Index(v.Name)]
			for _, along := range v.Directions() {
				with[v] = with[v].Diff(along)
			}
		}
		u.Rate = u.Rate.Add(solutions[i].Diff(expr.T).Sub(rate.Substitute(with)))
		u.Exact, u.Initial = solutions[i], solutions[i].At(expr.T, p.Time.Min)
	}
	return &q
}

// breathing manufactures the solutions that are the initial states times a function of time.
func breathing(p *pde.Problem) *pde.Problem {
	var solutions []expr.Expr
	for _, u := range p.Species {
		solutions = append(solutions, u.Initial.Mul(expr.Apply(expr.Cos, expr.Num(2).Mul(expr.Var(expr.T)))))
	}
	return manufacture(p, solutions...)
}

const (
	ring   = "; x in [1, 1 + 2*pi]; t in [0, 1]; periodic x"
	torus  = "; x in [0, 2*pi]; y in [-1, 1]; t in [0, 1]; periodic x, y"
	rod    = "; x in [0, pi]; t in [0, 1]"
	closed = rod + "; u_x(0,t) = 0; u_x(pi,t) = 0"
	held   = rod + "; u(0,t) = 0; u(pi,t) = 0"
)

func converges(t *testing.T, p *pde.Problem, cells ...int) {
	for _, c := range []Control{within(1e-10), {Dt: 1.0 / 250}} {
		for i, got := range advance(t, start(t, p, c, cells...), p.Time.Max) {
			if err := rms(got, exactAtNodes(p, i, cells)); !(err < 1e-9 || c.Dt > 0 && err < 1e-6) {
				t.Errorf("%+v: species %d is off by %g", c, i, err)
			}
		}
	}
}

func TestManufacturedSolutions(t *testing.T) {
	for name, text := range map[string]string{
		"reaction":        "u_t = 0.3*u_xx - 50*u + exp(u)*sin(x + t); u(x,0) = exp(sin(x))" + ring,
		"flux":            "u_t = dx(0.5*u_x - u^2/2) + cos(x)*u_x; u(x,0) = exp(sin(x))" + ring,
		"zero slope":      "u_t = u_xx + u*(1 - u) + u_x^2 + sin(x)*u_x; u(x,0) = exp(cos(x))/3" + closed,
		"fixed values":    "u_t = u_xx - 2*u - u^3 - u*u_x; u(x,0) = sin(x)*exp(cos(x))" + held,
		"odd immobile":    "u_t = u_xx - v; v_t = u - v^3; u(x,0) = sin(x); v(x,0) = sin(2*x)" + held,
		"even immobile":   "u_t = u_xx - u*v; v_t = u^2 - v; u(x,0) = sin(x); v(x,0) = cos(2*x)" + held,
		"chemotaxis":      "u_t = u_xx - dx(2*u*v_x); v_t = 3*v_xx + u - v; u(x,0) = 1 + cos(x)/2; v(x,0) = cos(2*x)/4; v_x(0,t) = 0; v_x(pi,t) = 0" + closed,
		"cross-diffusion": "u_t = lap(u) + 0.5*lap(v); v_t = 2*lap(v) - lap(u) + u*v; u(x,y,0) = sin(x + pi*y); v(x,y,0) = cos(2*x)" + torus,
		"anisotropy":      "u_t = u_xx + 0.2*u_yy + 0.3*u_xy + u_y - u^2; u(x,y,0) = exp(sin(x + pi*y)/2)" + torus,
		"channel": `u_t = lap(u) - u^3 + u_x; u(x,y,0) = sin(y)*exp(sin(x)); u(x,0,t) = 0; u(x,pi,t) = 0
			x in [0, 2*pi]; y in [0, pi]; t in [0, 1]; periodic x`,
		"three axes": `u_t = lap(u) + u - u^3; u(x,y,z,0) = (1 + sin(x))*cos(y)*sin(z); periodic x
			u_y(x,0,z,t) = 0; u_y(x,pi,z,t) = 0; u(x,y,0,t) = 0; u(x,y,pi,t) = 0
			x in [0, 2*pi]; y in [0, pi]; z in [0, pi]; t in [0, 1]`,
		"box": `u_t = lap(u) + u*v; v_t = 9*lap(v) - u^2; u(x,y,0) = sin(x)*cos(2*y); v(x,y,0) = exp(cos(x)*cos(y))
			u(0,y,t) = 0; u(pi,y,t) = 0; u_y(x,0,t) = 0; u_y(x,pi,t) = 0; v_x(0,y,t) = 0; v_x(pi,y,t) = 0; v_y(x,0,t) = 0; v_y(x,pi,t) = 0
			x in [0, pi]; y in [0, pi]; t in [0, 1]`,
	} {
		t.Run(name, func(t *testing.T) { converges(t, breathing(pde.MustParse(text)), 30, 24, 4) })
	}
}

func TestExactSolutions(t *testing.T) {
	for name, text := range map[string]string{
		"unequal ends": "u_t = u_xx - 3*(u - 1 - 2*x/pi); exact u = 1 + 2*x/pi + exp(-7*t)*sin(2*x); u(0,t) = 1; u(pi,t) = 3" + rod,
		"offset":       "u_t = u_xx; exact u = 300 + exp(1 - t)*sin(x); u(0,t) = 300; u(pi,t) = 300; x in [0, pi]; t in [1, 2]",
		"at rest":      "u_t = u_xx + u*(1 - u); exact u = 1" + closed,
		"0/0":          "u_t = u_xx; u(x,0) = sin(2*x)/sin(x); exact u = 2*exp(-t)*cos(x); x in [0, 2*pi]; t in [0, 1]; periodic x",
	} {
		t.Run(name, func(t *testing.T) { converges(t, pde.MustParse(text), 15) })
	}
}

func TestSymbolicParametersTakeTheirValues(t *testing.T) {
	p := pde.MustParse("u_t = D*u_xx; exact u = g + exp(-D*t)*sin(x); u(0,t) = g; u(pi,t) = g; D = 0.3; g = 2" + rod)
	got := advance(t, start(t, pde.Must(p.Symbolic("D", "g")), within(1e-8), 8), 1)[0]
	if err := rms(got, exactAtNodes(p, 0, []int{8})); !(err < 1e-14) {
		t.Errorf("off by %g", err)
	}
}

func TestFourthOrder(t *testing.T) {
	p := pde.MustParse("u_t = -u_xx - u*u_x + 2*u_xx; u(x,0) = exp(sin(x))" + ring)
	u := p.Species[0].Symbol()
	second := expr.Var(u.Along(expr.X, expr.X))
	p.Species[0].Rate = p.Species[0].Rate.Sub(expr.Num(2).Mul(second)).Sub(expr.D(expr.D(second, expr.X), expr.X).Div(expr.Num(10)))
	converges(t, breathing(p), 32)
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ text, reason string }{
		{"u_t = dx(u*u_x); u(x,0) = 2 + sin(x)" + ring, "no constant diffusion"},
		{"u_t = u_xx + dx(u^2*u_x); u(x,0) = sin(x)" + ring, "diffusion of u varies"},
		{"u_t = -u*u_x; u(x,0) = sin(x)" + ring, "no constant diffusion"},
		{"u_t = u_xx + v_xx; v_t = v_xx - 3*u_xx; u(x,0) = sin(x); v(x,0) = 0" + ring, "too strongly coupled"},
		{"u_t = lap(u) + 1.9*u_xy; u(x,y,0) = sin(x)" + torus, "too strongly coupled"},
		{"u_t = u_xx + if(u > 0.5, 1, 0); u(x,0) = sin(x)" + ring, "switches"},
		{"u_t = D*u_xx; D in [1, 2]; u(x,0) = sin(x)" + ring, "D has a range"},
		{"u_t = u_xx; u(x,0) = data" + ring, "needs a value"},
		{"u_t = u_xx; u(x,0) = x" + ring, "initial state of u"},
		{"u_t = u_xx + x*u; u(x,0) = sin(x)" + ring, "equation of u"},
		{"u_t = u_xx; u(x,0) = sin(x)" + closed, "initial state of u"},
		{"u_t = u_xx; u(x,0) = 1" + held, "initial state of u"},
		{"u_t = u_xx + u_x; u(x,0) = cos(x)" + closed, "equation of u"},
		{"u_t = u_xx + sqrt(x); u(x,0) = cos(x)" + closed, "equation of u"},
		{"u_t = u_xx + u*(1 - u); u(x,0) = sin(x)" + held, "equation of u"},
		{"u_t = u_xx + 1; u(x,0) = 0" + held, "equation of u"},
		{"u_t = u_xx - u; u(x,0) = 1; u(0,t) = 1; u(pi,t) = 1" + rod, "equation of u"},
		{"u_t = u_xx; u(x,0) = 0; u(0,t) = t; u(pi,t) = 0" + rod, "neither zero slopes nor constant"},
		{"u_t = u_xx; u(x,0) = 0; u_x(0,t) = u(0,t); u_x(pi,t) = 0" + rod, "neither zero slopes nor constant"},
		{"u_t = u_xx; u(x,0) = 0; u_x(0,t) = 0; u(pi,t) = 0" + rod, "different kinds"},
	} {
		if err := Suits(pde.MustParse(c.text)); err == nil || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.reason)
		}
	}
	if _, err := New(pde.MustClassic("schnakenberg"), []int{77}); err == nil || !strings.Contains(err.Error(), "take 80") {
		t.Errorf("77 cells: %v", err)
	}
}

var phases = pde.MustParse(`u_t = 0.02*lap(u) + u - u^3; x in [0, 2*pi]; y in [0, 2*pi]; t in [0, 8]; periodic x, y
	u(x,y,0) = 0.3*sin(x)*cos(y) + 0.2*cos(2*x + y)`)

func TestTailPredictsTheError(t *testing.T) {
	for _, p := range []*pde.Problem{
		phases,
		pde.MustParse("u_t = 0.01*u_xx + u - u^3; u(x,0) = 0.2*cos(3*x) + 0.1" + strings.Replace(closed, "[0, 1]", "[0, 6]", 1)),
		pde.MustParse("u_t = 0.05*u_xx - u*u_x; u(x,0) = sin(2*x)" + held),
	} {
		fine := map[int][]int{1: {2048}, 2: {144, 144}}[len(p.Space)]
		want := advance(t, start(t, p, within(1e-9), fine...), p.Time.Max)[0]
		for _, cells := range []int{48, 64} {
			it := start(t, p, within(1e-9), cells, cells)
			err := rms(it.system.Resample(advance(t, it, p.Time.Max)[0], 0, fine), want)
			if ratio := floats.Norm(it.Tail()[0], 2) / err; !(ratio > 0.7 && ratio < 2) {
				t.Errorf("%v on %d cells: the tail is %.2g of the error %.2g", p, cells, ratio, err)
			}
		}
	}
}

// Diffusion hides rough terms from the solution's own tail, yet their aliases corrupt its long waves.
func TestTailCountsAliasing(t *testing.T) {
	for _, text := range []string{
		"u_t = u_xx + 10*abs(sin(x)); u(x,0) = 0" + ring,
		"u_t = 5*u_xx + exp(-(x - 4)^2/0.06^2); u(x,0) = 0" + ring,
		"u_t = 3*u_xx + 3*cos(x) + tanh(60*(u - 0.2)); u(x,0) = cos(x)" + closed,
		"u_t = u_xx + cos(x) + max(u - 0.2, 0); u(x,0) = cos(x)" + closed,
	} {
		p := pde.MustParse(text)
		want := advance(t, start(t, p, within(1e-9), 2048), 1)[0]
		for _, cells := range []int{48, 64, 120} {
			it := start(t, p, within(1e-9), cells)
			err := rms(it.system.Resample(advance(t, it, 1)[0], 0, []int{2048}), want)
			if ratio := it.Tail()[0][0] / err; !(ratio > 0.5 && ratio < 5) {
				t.Errorf("%s on %d cells: the tail is %.2g, but the error %.2g", text, cells, it.Tail()[0][0], err)
			}
		}
	}
}

func TestRegridKeepsAccuracyAndSteps(t *testing.T) {
	whole, grown := start(t, phases, within(1e-7), 96, 96), start(t, phases, within(1e-7), 48, 40)
	advance(t, whole, 0.5)
	advance(t, grown, 0.5)
	if err := grown.Regrid([]int{96, 96}); err != nil {
		t.Fatal(err)
	}
	err := rms(advance(t, grown, 8)[0], advance(t, whole, 8)[0])
	if !(err < 1e-8) || grown.Evaluations() > whole.Evaluations()+4 {
		t.Errorf("off by %g, with %d evaluations against %d", err, grown.Evaluations(), whole.Evaluations())
	}
}

func TestResample(t *testing.T) {
	p := pde.MustParse(`u_t = lap(u); exact u = 1 + x + exp(-5*t)*sin(2*x)*cos(y + 1); u(0,y,t) = 1; u(pi,y,t) = 1 + pi
		x in [0, pi]; y in [0, 2*pi]; t in [0, 0.1]; periodic y`)
	s := start(t, p, within(1), 8, 6).System()
	for _, cells := range [][]int{{25, 4}, {5, 16}, {8, 6}} {
		if err := rms(s.Resample(exactAtNodes(p, 0, s.Cells()), 0, cells), exactAtNodes(p, 0, cells)); !(err < 1e-14) {
			t.Errorf("on %v: off by %g", cells, err)
		}
	}
}

func TestCoresDoNotChangeTheResult(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results [][]float64
	for cores := 1; cores <= 2; cores++ {
		runtime.GOMAXPROCS(cores)
		it := start(t, phases, within(1e-4), 192, 192)
		if it.system.team.Size() != cores {
			t.Fatalf("the team has %d workers, not %d", it.system.team.Size(), cores)
		}
		results = append(results, advance(t, it, 0.3)[0])
	}
	if !slices.Equal(results[0], results[1]) {
		t.Errorf("they differ by %g", rms(results[0], results[1]))
	}
}
