package pinnlib_test

import (
	"fmt"

	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib"
)

var front = pde.MustParse(`
	u_t = u_xx + 6*u*(1 - u)
	x in [-6, 10]; t in [0, 1]
	exact u = (1 + exp(x - 5*t))^-2`)

func Example() {
	net := pinnlib.MustSolve(front, pinnlib.Options{Tol: 1e-6})
	fmt.Printf("%s, u(5, 1) = %.3f\n", net.Report().Status, pde.At(net, 5, 1))
	// Output: ok, u(5, 1) = 0.250
}

func ExampleRecipe() {
	recipe := &pinnlib.Recipe{
		Network: pinnlib.Network{Hidden: []int{10, 10}, Activation: pinnlib.Swish},
		Loss:    pinnlib.Loss{Residual: pinnlib.Term{Points: 400}, Edges: pinnlib.Term{Points: 150, Weight: 10}},
		Stages:  []pinnlib.Stage{{Optimizer: pinnlib.Adam, Steps: 100}, {Optimizer: pinnlib.GaussNewton, Steps: 20}},
	}
	report := pinnlib.MustSolve(front, pinnlib.Options{Recipe: recipe}).Report()
	fmt.Println(report.Status, "after", report.Steps, "steps")
	// Output: unchecked after 120 steps
}
