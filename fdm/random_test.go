package fdm

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/refine"
	"github.com/rdlab-go/rdlab/pde"
)

var (
	firstSeed = flag.Int("first-seed", 0, "of the manufactured problems")
	seedCount = flag.Int("seeds", 30, "the number of manufactured problems")
)

// A draw makes the random choices for one problem in the unit interval or square.
type draw struct {
	*rand.Rand
	axes     []string
	periodic [2]bool
}

func (d draw) pick(options ...string) string { return options[d.IntN(len(options))] }

// decades returns a number whose logarithm is uniform from lo to hi.
func (d draw) decades(lo, hi float64) float64 { return math.Pow(10, lo+(hi-lo)*d.Float64()) }

func (d draw) domain() (text string) {
	for k, a := range d.axes {
		text += a + " in [0, 1]; "
		if d.periodic[k] {
			text += "periodic " + a + "; "
		}
	}
	return text + "t in [0, 1]\n"
}

// system returns a nonlinear system of two species, with the sources and the boundary
// values that make a chosen pair of functions its solution. Each species is offset +
// signal*U, where U is of order 1, and the rate of each U has the extra term.
func (d draw) system(offset, signal float64, extra string) string {
	axes, starts := d.axes, ""
	exact, rates := [2]string{"2 + cos(3*t)", "2 + exp(-t)"}, [2]string{}
	slope := fmt.Sprintf("%g*", 1/signal)
	value := func(name string) string { return fmt.Sprintf("(%s(%s - %g))", slope, name, offset) }
	for i, names := range [][2]string{{"u", "v"}, {"v", "u"}} {
		rates[i] = d.pick("U*V", "-100*U^3", "U/(1 + V^2)", "sin(t)*sqrt(V)", "-exp(U)") + extra
		for k, a := range axes {
			if d.periodic[k] {
				exact[i] += fmt.Sprintf("*sin(2*pi*%s + %.2f*t)", a, 3*d.Float64())
			} else {
				exact[i] += fmt.Sprintf("*%s(%.2f*%s - %.2f*t - 0.5)", d.pick("sin", "tanh"), 1+5*d.Float64(), a, 3*d.Float64())
			}
			diffusion := d.pick("U_xx", "(2 + sin(2*pi*x + t))*U_xx", "dx(U^2*U_x)", "dx((2 + cos(2*pi*x))*U_x)", "dx(U_x - 0.1*U*V_x)", "dx(dx(U^2))")
			rates[i] += strings.ReplaceAll(fmt.Sprintf(" + %.2g*(%s + %s)", d.decades(-1.5, 0), diffusion, d.pick("0", "U_x", "-U*U_x", "dx(U*V)", "0.1*V_x")), "x", a)
		}
		if len(axes) == 2 {
			rates[i] += d.pick("", " + 0.01*U_xy", " + 0.01*dx(U*U_y)/3")
		}
		inSpecies := strings.NewReplacer("U_", slope+names[0]+"_", "V_", slope+names[1]+"_", "U", value(names[0]), "V", value(names[1]))
		rates[i], exact[i] = fmt.Sprintf("%g*(%s)", signal, inSpecies.Replace(rates[i])), fmt.Sprintf("%g + %g*(%s)", offset, signal, exact[i])
		starts += "exact " + names[0] + " = " + exact[i] + "\n"
	}
	// Without its sources, a twin with no boundaries gives the formulas to work on.
	twin := pde.MustParse(fmt.Sprintf("u_t = %s; v_t = %s; u(%s,0) = 0; v(%[3]s,0) = 0; x in [0, 1]; %s t in [0, 1]; periodic %[3]s",
		rates[0], rates[1], strings.Join(axes, ","), strings.Repeat("y in [0, 1];", len(axes)-1)))
	with := map[expr.Symbol]expr.Expr{}
	for i, s := range twin.Species {
		f := pde.MustParse("w_t = " + exact[i] + "; w(x,y,0) = 0; x in [0, 1]; y in [0, 1]; t in [0, 1]").Species[0].Rate
		for _, along := range [][]expr.Symbol{{}, {expr.T}, {expr.X}, {expr.Y}, {expr.X, expr.X}, {expr.X, expr.Y}, {expr.Y, expr.Y}} {
			symbol, value := s.Symbol(), f
			for _, a := range along {
				symbol, value = symbol.Along(a), value.Total(a)
			}
			with[symbol] = value
		}
	}
	text := d.domain() + starts
	for i, s := range twin.Species {
		source := with[s.Symbol().Along(expr.T)].Sub(s.Rate.Expand().Substitute(with))
		text += fmt.Sprintf("%s_t = %s + (%v)\n", s.Name, rates[i], source)
		for k := range axes {
			for side := 0; side < 2 && !d.periodic[k]; side++ {
				place, slope := append([]string{}, axes...), s.Symbol().Along(expr.Axis(k))
				place[k] = fmt.Sprint(side)
				if transfer := d.IntN(3) - 1; transfer >= 0 {
					text += fmt.Sprintf("%v(%s,t) = %v + (%d)*(%s - (%s))\n", slope, strings.Join(place, ","), with[slope], 5*transfer*(1-2*side), s.Name, exact[i])
				}
			}
		}
	}
	return text
}

// mode returns a decaying solution of w_t = D*lap(w) that has zero slope on the walls.
// It defines D as well.
func (d draw) mode() string {
	text, squares := "mode = 1", 0
	for k, a := range d.axes {
		n := 1 + d.IntN(3)
		if d.periodic[k] {
			n *= 2
		}
		text, squares = text+fmt.Sprintf("*cos(%d*pi*%s)", n, a), squares+n*n
	}
	return text + fmt.Sprintf("*exp(-%d*pi^2*D*t); D = %.2g\n", squares, d.decades(-3, -1))
}

// closedBox returns the domain, with zero slopes of u and v on its walls.
func (d draw) closedBox() string {
	text := d.domain()
	for k, a := range d.axes {
		for side := 0; side < 2 && !d.periodic[k]; side++ {
			place := slices.Clone(d.axes)
			place[k] = fmt.Sprint(side)
			text += fmt.Sprintf("u_%s(%s,t) = 0; v_%[1]s(%[2]s,t) = 0\n", a, strings.Join(place, ","))
		}
	}
	return text
}

// window returns a problem in which v gains 1 while u crosses a narrow range. No
// formula in x or t betrays when that is.
func (d draw) window() string {
	clock := d.pick("speed = 1; clock = 1 + t", "speed = u; clock = exp(t)", "speed = 2/u; clock = sqrt(1 + 4*t)")
	shape := d.pick(
		"bump = exp(-((u - a)/w)^2)/sqrt(pi); gain = (1 + erf((clock - a)/w))/2",
		"bump = (1 - tanh((u - a)/w)^2)/2; gain = (1 + tanh((clock - a)/w))/2",
		"bump = if(u > a and u < a + w, 1, 0); gain = min(max((clock - a)/w, 0), 1)")
	return d.closedBox() + d.mode() + fmt.Sprintf(`%s; %s; a = %.4f; w = %.2g
		u_t = D*lap(u) + speed; v_t = D*lap(v) + speed*bump/w; exact u = clock; exact v = mode + gain`, clock, shape, 1.1+0.8*d.Float64(), d.decades(-5, -2))
}

// regrowth returns a problem in which u falls to exp(-depth) of its size and comes back.
// Its rate of growth is a formula in t, or the other species.
func (d draw) regrowth() string {
	return d.closedBox() + d.mode() + fmt.Sprintf(`depth = %.1f; f = exp(-4*depth*t*(1 - t))*(1 + mode/2)
		u_t = D*lap(u) + 4*depth*%s*u%s; v_t = D*lap(v) + 2; exact u = f; exact v = 2*t - 1`,
		10+50*d.Float64(), d.pick("v", "(2*t - 1)"), d.pick("", " + f^2 - u^2", " + u*(f - u)"))
}

// manufacturedKinds are taken in turn. In two dimensions, tolerances stop at 1e-5.
var manufacturedKinds = []struct {
	name         string
	text         func(draw) string
	tightestLine float64 // the logarithm of the least tolerance in one dimension
}{
	{"smooth", func(d draw) string { return d.system(0, 1, "") }, -9},
	{"offset", func(d draw) string { return d.system(300, 1e-4, "") }, -6},
	{"window", draw.window, -8},
	{"regrowth", draw.regrowth, -8},
	{"moving window", func(d draw) string {
		// In two dimensions the window is a curve, which a grid cannot follow cheaply.
		width := []float64{0.03, 0.3}[len(d.axes)-1] * d.decades(0, 0.5)
		return d.system(0, 1, fmt.Sprintf(" + exp(-((U - %.2f)/%.2g)^2)", 1.5+d.Float64(), width))
	}, -6},
}

// manufacture returns the kind, text and tolerance of a problem. Every third is in two dimensions.
func manufacture(seed int) (name, text string, tol float64) {
	const loosest, tightestPlane = -3, -5
	kind, d := manufacturedKinds[seed%len(manufacturedKinds)], draw{Rand: rand.New(rand.NewPCG(11, uint64(seed))), axes: []string{"x"}}
	d.periodic = [2]bool{d.IntN(4) == 0, d.IntN(4) == 0}
	tightest := kind.tightestLine
	if seed%3 == 0 {
		d.axes, tightest = []string{"x", "y"}, tightestPlane
	}
	return fmt.Sprintf("%d %s %d-D", seed, kind.name, len(d.axes)), kind.text(d), d.decades(tightest, loosest)
}

// requireTrueErrors checks the estimate of the RMS error, and that of each value, against the exact solution.
func requireTrueErrors(t *testing.T, s *Solution) {
	t.Helper()
	p, r := s.Problem(), s.Report()
	points := p.Grid([]int{100, 24, 10}[len(p.Space)-1])
	got, want := s.Eval(points), pde.Exact(p).Eval(points)
	for k, name := range p.Outputs() {
		sum := 0.0
		for i, v := range want[k] {
			sum += (got[k][i] - v) * (got[k][i] - v)
		}
		rms := math.Sqrt(sum/float64(points.Len())) / refine.Scale(slices.Min(want[k]), slices.Max(want[k]), r.Tolerance)
		if r.Status == pde.OK && rms > r.Tolerance || !(rms <= 3*r.ErrorEstimate) {
			t.Errorf("%v, but the error of %s is %.2g for a tolerance of %.2g", s, name, rms, r.Tolerance)
		}
	}
	requireValueErrors(t, s, scattered(p, 200))
	requireValueErrors(t, s, p.Grid(5)) // These include the sides, the corners and the last time.
}

// requireValueErrors checks that no value is off by more than three times its stated
// error, and that a result which is ok knows nearly all of them.
func requireValueErrors(t *testing.T, s *Solution, points pde.Points) {
	t.Helper()
	const mostUnknown = 0.1
	got, want, stated := s.Eval(points), pde.Exact(s.Problem()).Eval(points), s.EvalErrors(points)
	for k, name := range s.Problem().Outputs() {
		worst, at, unknown := 0.0, 0, 0.0
		for i, e := range stated[k] {
			switch ratio := math.Abs(got[k][i]-want[k][i]) / e; {
			case math.IsNaN(e):
				unknown++
			case ratio > worst || math.IsNaN(got[k][i]):
				worst, at = ratio, i
			}
		}
		if !(worst <= 3) {
			t.Errorf("%v, but at %v %s is off by %.2g times its stated error of %.2g", s, points.Pick([]int{at}), name, worst, stated[k][at])
		}
		if s.Report().Status == pde.OK && unknown > mostUnknown*float64(points.Len()) {
			t.Errorf("%v, but %g of %d values of %s have no error", s, unknown, points.Len(), name)
		}
	}
}

// To try other problems: go test ./fdm -run Manufactured -first-seed 1000 -seeds 300
func TestManufacturedProblems(t *testing.T) {
	for n := range *seedCount {
		name, text, tol := manufacture(*firstSeed + n)
		t.Run(name, func(t *testing.T) {
			t.Logf("%s\ntol %g", text, tol)
			requireTrueErrors(t, solved(t, pde.MustParse(text), Options{Tol: tol}))
		})
	}
}
