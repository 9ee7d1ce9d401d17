package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rdlab-go/rdlab/chart"
	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib"
	"github.com/rdlab-go/rdlab/study"
)

func init() { subjects["features"] = benchFeatures }

// benchFeatures times everyday work that has no peer, from Go and as a command.
func benchFeatures() {
	timeOf := func(work string, do func()) {
		report(work, "ms", 1e3*study.Median([]float64{seconds(do), seconds(do), seconds(do)}))
	}
	timeOf("start-up, `rdlab --help`", func() { check(exec.Command(*rdlab, "--help").Run()) })

	const line = `u_t = 0.05*u_xx - 0.3*u_x + u*(1 - u^2); x in [0, 4]; t in [0, 2]; u(x,0) = sin(pi*x/8)^3; u(0,t) = 0; u_x(4,t) = 0`
	const square = `u_t = 0.1*lap(u) + u - u^3; x in [0, 1]; y in [0, 2]; t in [0, 1]; periodic y
		u(x,y,0) = cos(pi*x)*sin(pi*y)/2; u_x(0,y,t) = 0; u_x(1,y,t) = 0`
	timeOf("parsing a problem", func() { pde.MustParse(line) })
	var long strings.Builder
	for k := range 1000 {
		fmt.Fprintf(&long, "\na%d = %d*exp(-0.5)", k, k)
	}
	timeOf("parsing one with 1000 parameters", func() { pde.MustParse(line + long.String()) })

	for _, p := range []*pde.Problem{pde.MustParse(line), pde.MustParse(square)} {
		kind, rng := fmt.Sprint(len(p.Space), "-D"), rand.New(rand.NewPCG(1, 2))
		scattered := pde.Points{}
		for _, a := range p.Axes() {
			for range 1_000_000 {
				scattered[a.Name] = append(scattered[a.Name], a.Min+a.Length()*rng.Float64())
			}
		}
		var grid, net pde.Solution
		timeOf("fdm, "+kind+", from Go", func() { grid = fdm.MustSolve(p) })
		timeOf("fdm, "+kind+", as a command", func() { solve("0,1", p) })
		report("pinnlib to 1e-4, "+kind+", from Go", "s", seconds(func() { net = pinnlib.MustSolve(p, pinnlib.Options{Tol: 1e-4}) }))
		report("pinnlib to 1e-4, "+kind+", as a command", "s", train("0,1", p, "--tol", "1e-4").seconds)
		timeOf("a million scattered points, fdm, "+kind, func() { grid.Eval(scattered) })
		timeOf("a million scattered points, pinnlib, "+kind, func() { net.Eval(scattered) })
		for _, name := range []string{"out.csv", "out.npz"} {
			timeOf("export as "+filepath.Ext(name)+", "+kind, func() { check(pde.Export(filepath.Join(scratch, name), grid, 0)) })
		}
		timeOf("a map as .html, "+kind, func() { check(chart.Map(grid).Save(filepath.Join(scratch, "map.html"))) })
	}
}
