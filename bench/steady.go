package main

import (
	"fmt"
	"math"

	"github.com/rdlab-go/rdlab/pde"
)

func init() { subjects["steady"] = benchSteady }

// benchSteady gives the peer the error that an automatic solve reaches. The time of rdlab is that of
// its whole process, with the coarser grids that bound its error; the peer's leaves out its imports.
func benchSteady() {
	p := pde.MustParse("lap(u) = 600*u^2; x, y in [0, 1]; exact u = (1 + 6*x + 8*y)^-2; guess u = 0")
	for _, c := range []struct{ tol, order string }{{"1e-4", "2"}, {"1e-6", "4"}, {"1e-8", "4"}} {
		ours := outcome{cpu: math.Inf(1)}
		for range 3 {
			if o := solve("0", p, "--tol", c.tol); o.cpu < ours.cpu {
				ours = o
			}
		}
		peer := run("0", *python, "bench/peers/steady_scipy.py", c.order, fmt.Sprint(ours.number("rmse")))
		compare(fmt.Sprintf("a steady reaction on a square at a tolerance of %s, RMSE %.2g", c.tol, ours.number("rmse")), "s of CPU",
			ours.cpu, fmt.Sprintf("SciPy, order %s, %g cells a side,", c.order, peer.number("cells")), peer.number("cpu_s"))
	}
}
