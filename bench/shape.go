package main

import (
	"fmt"
	"log"
	"math"
	"strings"

	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/pde"
)

func init() { subjects["shape"] = benchDisc }

// benchDisc compares CPU times at one error. The peer is given the cheapest grid and steps
// that reach it, and its time leaves out its imports. That of rdlab is the whole process's.
func benchDisc() {
	const target = 1e-5
	p := pde.Must(pde.ParseFile("fdm/testdata/wider/disc.pde")).WithoutDefaults()
	peer := run("0", *python, "bench/peers/disc_scipy.py", fmt.Sprint(target))
	theirs := fmt.Sprintf("SciPy (%v cells, %v steps, RMSE %.2g)", peer.fields["cells"], peer.fields["steps"], peer.number("rmse"))
	for _, c := range []struct {
		options fdm.Options
		flags   string
	}{
		{fdm.Options{Cells: 10}, "--cells 10"},
		{fdm.Options{Tol: target}, fmt.Sprint("--tol ", target)},
	} {
		rmse := discError(fdm.MustSolve(p, c.options))
		if rmse > target {
			log.Fatalf("the RMSE with %s is %g", c.flags, rmse)
		}
		compare(fmt.Sprintf("heat on a disc to an RMSE of %g: `%s` reaches %.2g", target, c.flags, rmse), "s of CPU",
			solveOnGrid("0", p, strings.Fields(c.flags)...).cpu, theirs, peer.number("cpu_s"))
	}
}

// discError returns the RMS difference from the Bessel series, after the start.
func discError(s pde.Solution) float64 {
	const terms, places, times = 60, 50, 99 // as in the peer
	p := s.Problem()
	side := pde.Linspace(-1, 1, places)
	points := p.Within(pde.Mesh(p.Axes(), side, side, pde.Linspace(0, p.Time.Max, times+1)[1:]))
	errs := s.Eval(points)[0]
	for n := range terms {
		// The n-th zero of J0 is the only one within 1 of (n + 3/4)π.
		near := (float64(n) + 0.75) * math.Pi
		zero, _ := numeric.Bisect(near-1, near+1, func(v float64) bool { return math.J0(v)*math.J0(near-1) > 0 })
		weight := 8 / (zero * zero * zero * math.J1(zero))
		for i, t := range points["t"] {
			errs[i] -= weight * math.J0(zero*math.Hypot(points["x"][i], points["y"][i])) * math.Exp(-zero*zero*t)
		}
	}
	sum := 0.0
	for _, e := range errs {
		sum += e * e
	}
	return math.Sqrt(sum / float64(len(errs)))
}
