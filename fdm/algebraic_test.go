package fdm

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/fdm/internal/spectral"
	"github.com/rdlab-go/rdlab/pde"
)

// algebraicCases have exact solutions for any a and b. Sides that the text leaves out take their values.
func algebraicCases() map[string]string {
	const line = "; x in [0, 1]; t in [0, 0.2]; g = sin(a*x + b); U = (1 + t)*g; exact u = U"
	const plane = "; x, y in [0, 1]; t in [0, 0.01]; g = sin(a*x + b)*cos(2*y); U = (1 + t)*g; exact u = U"
	const fourth, potential = "u_t = -lap(lap(u)) + g + lap(lap(U))", "u_t = lap(u) + c + g - lap(U) - U^2; 0 = lap(c) - u - lap(U^2) + U; exact c = U^2"
	both := func(conditions string) string {
		return "; " + strings.ReplaceAll(conditions, "@", "(0,t)") + "; " + strings.ReplaceAll(conditions, "@", "(1,t)")
	}
	return map[string]string{
		"potential":          potential + line,
		"potential, plane":   potential + plane,
		"potential, sphere":  strings.ReplaceAll(potential+line, "sin(a*x + b)", "b + cos(a*x)") + "; spherical x",
		"potential, moving":  potential + strings.Replace(line, "[0, 1]", "[0, 1 + t]", 1),
		"potential, steady":  "0 = u_xx + c - g_xx - g^2; c_xx = u + lap(g^2) - g; g = sin(a*x + b); x in [0, 1]; exact u = g; exact c = g^2",
		"nonlinear relation": "u_t = u_xx - c + g - U_xx + U; c^3 + c = u + U^3; exact c = U" + line,
		"first order":        "u_t = u_xx + c + g - U_xx - U; 0 = c_x - u - U_x + U; exact c = U; c(0,t) = U(0,t)" + line,
		"coupled sides": "u_t = u_xx + g - U_xx; v_t = 2*v_xx + 2*(1 + t)*g^2 - 2*lap(U^2); exact v = U^2" + line +
			both("u@ - 3*v@ = U@ - 3*U@^2; u_x@ + 2*v_x@ = U_x@*(1 + 4*U@)"),
		"hinged":          fourth + line + both("u@ = U@; u_xx@ = U_xx@"),
		"clamped":         fourth + line + both("u@ = U@; u_x@ = U_x@"),
		"sliding":         fourth + line + both("u_x@ = U_x@; u_xxx@ = U_xxx@"),
		"free":            fourth + line + both("u_xx@ = U_xx@; u_xxx@ = U_xxx@"),
		"crossed":         fourth + line + "; u(0,t) = U(0,t); u_xxx(0,t) = U_xxx(0,t); u_x(1,t) = U_x(1,t); u_xx(1,t) = U_xx(1,t)",
		"clamped, plane":  fourth + plane + "; u(0,y,t) = U(0,y,t); u(1,y,t) = U(1,y,t); u_x(0,y,t) = U_x(0,y,t); u_x(1,y,t) = U_x(1,y,t)",
		"clamped, moving": fourth + strings.Replace(line, "[0, 1]", "[0, L]", 1) + "; L = 1 + t; u(L,t) = U(L,t); u_x(L,t) = U_x(L,t)",
		"clamped, steady": "u_xxxx = g_xxxx; g = sin(a*x + b); x in [0, 1]; exact u = g; u(0) = sin(b); u_x(0) = a*cos(b)",
		"mobility":        "u_t = dx((2 + u)*mu_x) + g - dx((2 + U)*M_x); mu = u^3 - u - u_xx; M = U^3 - U - U_xx" + line + both("u_x@ = U_x@; mu_x@ = M_x@"),
		"third, periodic": "u_t = -u*u_x - u_xxx + g + U*U_x + U_xxx; periodic x" + strings.Replace(line, "a*x", "2*pi*x", 1),
		"third, walls":    "u_t = -u_xxx + g + U_xxx; u_x(1,t) = U_x(1,t)" + line,
	}
}

func TestOrderWithAlgebraicEquations(t *testing.T) {
	for name, text := range algebraicCases() {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(len(text)), 1))
			p, err := pde.Parse(fmt.Sprintf("%s; a = %g; b = %g", text, 2+random.Float64(), random.Float64()))
			if err != nil {
				t.Fatal(err)
			}
			allowed := 0.6
			if name == "third, walls" { // Its closure is one order lower.
				allowed++
			}
			for _, order := range []int{2, 4} {
				var errs [2]float64
				for n := range errs {
					o := Options{Order: order, Cells: []int{32, 12}[len(p.Space)-1] << n}
					if !p.Steady() {
						o.StepTol = 1e-9
					}
					s, err := Solve(t.Context(), p, o)
					if err != nil {
						t.Fatal(err)
					}
					errs[n] = largestError(s)
				}
				if observed := math.Log2(errs[0] / errs[1]); !(observed > float64(order)-allowed) {
					t.Errorf("order %d gives the errors %.2g, which fall at order %.2f", order, errs, observed)
				}
			}
		})
	}
}

// largestError returns that along a line through the domain, at the last time.
func largestError(s *Solution) (largest float64) {
	p, points := s.Problem(), pde.Points{}
	for _, a := range p.Axes() {
		points[a.Name] = pde.Linspace(a.Min, a.Max, 9)
	}
	if !p.Steady() {
		points["t"] = pde.Linspace(p.Time.Max, p.Time.Max, 9)
	}
	want := pde.Exact(p).Eval(points)
	for i, values := range s.Eval(points) {
		for j, v := range values {
			largest = max(largest, math.Abs(v-want[i][j]))
		}
	}
	return largest
}

func TestConservativeFormsKeepTheirMass(t *testing.T) {
	const start = "; x in [0, 1]; t in [0, 1]; no flux; u(x,0) = 0.5 + 0.3*cos(2*pi*x) + 0.1*x"
	for _, text := range []string{
		"u_t = dx(u*(1 - u)*mu_x); mu = log(u/(1 - u)) + 3*(1 - 2*u) - 0.005*u_xx" + start,
		"u_t = lap(mu); 0 = mu - u^3 + u + 0.01*lap(u); spherical x" + start,
		"u_t = -dx(u^3*u_xxx)" + start,
		"u_t = dx(u_x + u*phi_x); 0 = 0.01*phi_xx + u - 0.5; phi(0,t) = -1; phi(1,t) = 1" + start,
		// The start disagrees with the partition at x = 0.
		"u_t = u_xx; v_t = 0.3*v_xx; v(x,0) = 0; u(0,t) = 2*v(0,t); u_x(0,t) + 0.3*v_x(0,t) = 0" + start,
	} {
		s, err := Solve(t.Context(), pde.MustParse(text), Options{})
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		change := 0.0
		for _, species := range s.Problem().Species {
			if !species.Algebraic {
				change += pde.Must(pde.Mass(s, species.Name, 1)) - pde.Must(pde.Mass(s, species.Name, 0))
			}
		}
		if math.Abs(change) > 1e-6 {
			t.Errorf("%s: the mass changes by %.2g", text, change)
		}
	}
}

func TestSolitonKeepsItsShape(t *testing.T) {
	p := pde.MustParse("u_t + 6*u*u_x + u_xxx = 0; x in [-20, 20]; t in [0, 2]; periodic x; u(x,0) = 2/cosh(x + 4)^2")
	s := MustSolve(p, Options{Tol: 1e-4})
	if got := s.Eval(pde.Points{"x": {4.5}, "t": {2}})[0][0]; math.Abs(got-2/math.Pow(math.Cosh(0.5), 2)) > 1e-3 || s.Report().Steps > 1000 {
		t.Errorf("got %v in %d steps", got, s.Report().Steps)
	}
}

func TestAlgebraicSpeciesStartsFromItsEquation(t *testing.T) {
	p := pde.MustParse("u_t = u_xx + k*c; 0 = c_xx + u; k = 1; x in [0, 1]; t in [0, 0.1]; u(x,0) = sin(pi*x); u = 0 on boundary; c = 0 on boundary")
	points := pde.Points{"x": {0.5, 0.5}, "t": {0, 0.1}}
	compiled := pde.Must(Compile(p, Options{Cells: 32}, "k"))
	for k, s := range map[float64]*Solution{
		1:  MustSolve(p, Options{}),
		2:  MustSolve(p.MustSet("k = 2"), Options{Cells: 400, Scheme: CrankNicolson, Dt: 1e-3}),
		30: pde.Must(compiled.Solve(t.Context(), 30)),
		50: pde.Must(compiled.Solve(t.Context(), 50)),
	} {
		for j, got := range s.Eval(points)[1] {
			if want := math.Exp((k/(math.Pi*math.Pi)-math.Pi*math.Pi)*points["t"][j]) / (math.Pi * math.Pi); math.Abs(got-want) > 1e-6 {
				t.Errorf("k = %g: c is %v at t = %g, want %v", k, got, points["t"][j], want)
			}
		}
	}
}

func TestWhatHasNoSolutionIsRefused(t *testing.T) {
	const ring = "; x in [0, 2*pi]; t in [0, 1]; periodic x; u(x,0) = sin(x)"
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{"u_t = u_xxxx + u_xx" + ring, Options{}, "backward"},
		{"u_t = -u_xx + u_xxx" + ring, Options{}, "backward"},
		{"u_t = lap(mu); 0 = mu + u" + ring, Options{}, "backward"},
		{"u_t = u_xx + c; 0 = c^2 + 1 + u^2" + ring, Options{}, "no solution was found"},
		{"u_t = -u_xxxx" + ring, Options{Cells: 32, Scheme: Euler}, "explicit"},
	} {
		_, err := Solve(t.Context(), pde.MustParse(c.text), c.options)
		if err == nil || errors.Is(err, pde.ErrInaccurate) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", c.text, err, c.want)
		}
	}
}

func TestSeriesTakeFourthOrderWhereTheyMeetTheConditions(t *testing.T) {
	const box = "; x, y in [0, 1]; t in [0, 0.01]"
	const phases = "u_t = lap(mu); mu = u^3 - u - 0.01*lap(u)" + box
	const even, odd = "; u(x,y,0) = 0.5*cos(pi*x)*cos(pi*y)", "; u(x,y,0) = 0.5*sin(pi*x)*sin(pi*y); u = 0 on boundary"
	for text, suits := range map[string]bool{
		phases + even + "; no flux":                                                                          true,
		phases + odd + "; mu = 0 on boundary":                                                                true,
		phases + odd + "; lap(u) = 0 on boundary":                                                            true,
		phases + odd + "; mu = 1 on boundary":                                                                false,
		phases + odd + "; u_n = 0 on boundary":                                                               false,
		phases + odd + "; mu_n = 0 on boundary":                                                              false,
		phases + even + "; u_n = 0 on boundary; mu = 0 on boundary":                                          false,
		phases + even + "; u_n = 0 on boundary; mu_n = 0.1 on boundary":                                      false,
		"u_t = -lap(lap(u) + x)" + box + even + "; u_n = 0 on boundary; m = lap(u) + x; m_n = 0 on boundary": false,
	} {
		p, err := pde.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if err := spectral.Suits(p); (err == nil) != suits {
			t.Errorf("%s: got %v", text, err)
		} else if suits {
			points := pde.Points{"x": {0.3}, "y": {0.1}, "t": {0.01}}
			series, stencils := MustSolve(p, Options{Cells: 32, Order: Spectral}), MustSolve(p, Options{Cells: 32, Order: 6})
			if a, b := series.Eval(points)[0][0], stencils.Eval(points)[0][0]; math.Abs(a-b) > 1e-5 {
				t.Errorf("%s: a series gives %v, and stencils %v", text, a, b)
			}
		}
	}
}
