package fdm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// manufacture returns a random system of two species, with the sources and the
// boundary values that make a chosen pair of functions its solution.
func manufacture(rng *rand.Rand, dimensions int) string {
	pick := func(options ...string) string { return options[rng.IntN(len(options))] }
	axes, periodic := []string{"x", "y"}[:dimensions], [2]bool{rng.IntN(4) == 0, rng.IntN(4) == 0}
	var domain, starts string
	exact, rates := [2]string{"2 + cos(3*t)", "2 + exp(-t)"}, [2]string{}
	for k, a := range axes {
		if domain += a + " in [0, 1]; "; periodic[k] {
			domain += "periodic " + a + "; "
		}
	}
	domain += "t in [0, 1]\n"
	for i, names := range []*strings.Replacer{strings.NewReplacer("U", "u", "V", "v"), strings.NewReplacer("U", "v", "V", "u")} {
		rates[i] = pick("U*V", "-100*U^3", "U/(1 + V^2)", "sin(t)*sqrt(V)", "-exp(U)")
		for k, a := range axes {
			if periodic[k] {
				exact[i] += fmt.Sprintf("*sin(2*pi*%s + %.2f*t)", a, 3*rng.Float64())
			} else {
				exact[i] += fmt.Sprintf("*%s(%.2f*%s - %.2f*t - 0.5)", pick("sin", "tanh"), 1+5*rng.Float64(), a, 3*rng.Float64())
			}
			diffusion := pick("U_xx", "(2 + sin(2*pi*x + t))*U_xx", "dx(U^2*U_x)", "dx((2 + cos(2*pi*x))*U_x)", "dx(U_x - 0.1*U*V_x)", "dx(dx(U^2))")
			rates[i] += strings.ReplaceAll(fmt.Sprintf(" + %.2g*(%s + %s)", math.Pow(10, -1.5*rng.Float64()), diffusion, pick("0", "U_x", "-U*U_x", "dx(U*V)", "0.1*V_x")), "x", a)
		}
		if dimensions == 2 {
			rates[i] += pick("", " + 0.01*U_xy", " + 0.01*dx(U*U_y)/3")
		}
		rates[i] = names.Replace(rates[i])
		starts += names.Replace("exact U = ") + exact[i] + "\n"
	}
	// Without its sources, a twin with no boundaries gives the formulas to work on.
	twin := pde.MustParse(fmt.Sprintf("u_t = %s; v_t = %s; u(%s,0) = 0; v(%[3]s,0) = 0; x in [0, 1]; %s t in [0, 1]; periodic %[3]s",
		rates[0], rates[1], strings.Join(axes, ","), strings.Repeat("y in [0, 1];", dimensions-1)))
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
	text := domain + starts
	for i, s := range twin.Species {
		source := with[s.Symbol().Along(expr.T)].Sub(s.Rate.Expand().Substitute(with))
		text += fmt.Sprintf("%s_t = %s + (%v)\n", s.Name, rates[i], source)
		for k := range axes {
			for side := 0; side < 2 && !periodic[k]; side++ {
				place, slope := append([]string{}, axes...), s.Symbol().Along(expr.Axis(k))
				place[k] = fmt.Sprint(side)
				if transfer := rng.IntN(3) - 1; transfer >= 0 {
					text += fmt.Sprintf("%v(%s,t) = %v + (%d)*(%s - (%s))\n", slope, strings.Join(place, ","), with[slope], 5*transfer*(1-2*side), s.Name, exact[i])
				}
			}
		}
	}
	return text
}

func TestManufacturedProblems(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	for n := range 40 {
		dimensions := 1 + n%16/15
		text, tol := manufacture(rng, dimensions), math.Pow(10, -3-6*rng.Float64()/float64(dimensions*dimensions))
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			p := pde.MustParse(text)
			requireHonest(t, solved(t, p, Options{Tol: tol}), pde.Exact(p))
		})
	}
}
