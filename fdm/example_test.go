package fdm_test

import (
	"context"
	"fmt"

	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/pde"
)

var rod = pde.MustParse(`
	u_t = u_xx
	x in [0, 1]; t in [0, 0.1]
	exact u = exp(-pi^2*t)*sin(pi*x)`)

func ExampleMustSolve() {
	s := fdm.MustSolve(rod)
	fmt.Printf("%s: %.5f\n", s.Report().Status, pde.At(s, 0.5, 0.1))
	// Output: ok: 0.37271
}

// Forward Euler needs dt <= h²/2 for the heat equation.
func ExampleSolve_unstable() {
	_, err := fdm.Solve(context.Background(), rod, fdm.Options{Cells: 10, Scheme: fdm.Euler, Dt: 0.01})
	fmt.Println(err)
	// Output: the step dt = 0.01 is unstable for forward Euler on 10 cells: the largest stable step is 0.005; use a smaller one, or Options.AllowUnstable to watch it blow up
}

func ExampleMustConverge() {
	fmt.Printf("%.1f\n", fdm.MustConverge(rod, fdm.Options{Order: 2}, 10, 20, 40).Orders[1:])
	// Output: [2.0 2.0]
}
