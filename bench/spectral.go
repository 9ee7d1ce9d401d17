package main

import (
	"fmt"
	"log"
	"math"

	"github.com/rdlab-go/rdlab/pde"
)

func init() { subjects["spectral"] = benchPatterns }

// patterns are the peer's problems, each with the cheapest grid and step that bring ETDRK4 to an RMS error of 1e-6.
var patterns = []struct {
	name, text   string
	cells, steps int
}{
	{"allen-cahn", `u_t = 0.01*lap(u) + u - u^3
		x in [0, 2*pi]; y in [0, 2*pi]; t in [0, 20]; periodic x, y
		u(x,y,0) = 0.3*sin(x)*cos(2*y) + 0.2*cos(3*x + y) + 0.1*sin(2*x - 3*y + 1)`, 128, 160},
	{"ginzburg-landau", `u_t = 0.004*lap(u) + 10*(u - (u - 1.5*v)*(u^2 + v^2))
		v_t = 0.004*lap(v) + 10*(v - (v + 1.5*u)*(u^2 + v^2))
		x in [-1, 1]; y in [-1, 1]; t in [0, 1]; periodic x, y
		u(x,y,0) = 10*y*exp(-25*(x^2 + y^2)); v(x,y,0) = 10*x*exp(-25*(x^2 + y^2))`, 144, 180},
}

func benchPatterns() {
	for _, c := range patterns {
		p := pde.MustParse(c.text)
		peer := run("0", *python, "bench/peers/etdrk4_jax.py", c.name, fmt.Sprint(c.cells), fmt.Sprint(c.steps))
		// Both must agree with the peer at a node of its diagonal that the pattern reaches.
		node := 3 * c.cells / 8
		x := p.Space[0].Min + p.Space[0].Length()*float64(node)/float64(c.cells)
		at, want := fmt.Sprintf("--at=x=%v,y=%[1]v,t=%v", x, p.Time.Max), peer.fields["diagonal"].([]any)[node].(float64)
		agree := func(o outcome, tol float64) {
			if got := o.fields["values"].([]any)[0].(map[string]any)["u"].(float64); math.Abs(got-want) > tol {
				log.Fatalf("%s: u is %g, but %g in JAX", c.name, got, want)
			}
		}
		fixed := func(cells int) []string {
			return []string{at, "--order", "spectral", "--scheme", "etdrk4", "--cells", fmt.Sprint(cells), "--dt", fmt.Sprint(p.Time.Length() / float64(c.steps))}
		}

		ours := solveOnGrid("0", p, fixed(c.cells)...)
		agree(ours, 1e-6)
		compare(fmt.Sprintf("%s, %d x %[2]d cells, %d steps of ETDRK4, one core", c.name, c.cells, c.steps), "s",
			ours.number("solve_seconds"), "JAX", peer.number("solve_s"))

		ours = solveOnGrid("0", p, at, "--tol", "1e-6")
		agree(ours, 3e-5)
		compare(fmt.Sprintf("%s, checked to 1e-6 (%v), whole process, one core", c.name, ours.fields["status"]), "s",
			ours.seconds, "JAX, stepping alone", peer.number("solve_s"))

		compare(c.name+", 512 x 512 cells, two cores", "s", solveOnGrid("0,1", p, fixed(512)...).number("solve_seconds"),
			"one core", solveOnGrid("0", p, fixed(512)...).number("solve_seconds"))
	}
}
