package pde_test

import (
	"fmt"

	"github.com/rdlab-go/rdlab/pde"
)

func ExampleParse() {
	p, err := pde.Parse(`
		u_t - D*u_xx = 0; D = 0.5
		x in [0, 1]; t in [0, 1]
		u(x,0) = 1
		u_x(0,t) = 0; u_x(1,t) + 2*u(1,t) = 0`)
	if err != nil {
		fmt.Println(err)
		return
	}
	u := p.Species[0]
	fmt.Println("u_t =", u.Rate)
	fmt.Println("u_x =", u.Boundary[0][1].Value, "at x = 1")
	// Output:
	// u_t = 0.5*u_xx
	// u_x = -(2*u) at x = 1
}

// A product needs its *, and the error shows where it goes.
func ExampleParse_mistake() {
	_, err := pde.Parse("u_t = u_xx + 2u")
	fmt.Println(err)
	// Output:
	// line 1, column 15: missing * between 2 and u; write 2*u, or put ; between statements
	//     u_t = u_xx + 2u
	//                   ^
}

func ExampleProblem_Set() {
	p := pde.MustClassic("fisher").MustSet("rho=1e2:1e4", "t=0:0.002")
	fmt.Print(p)
	// Output:
	// u_t = mu*u_xx + rho*u*(1 - u)
	// mu = 10
	// rho in [100, 10000]
	// x in [-5, 5]
	// t in [0, 0.002]
	// exact u = (1 + exp(sqrt(rho/(6*mu))*x - 5*rho*t/6))^-2
}

// The closed-form Fisher front is slightly faster than the least possible speed.
func ExampleFront_Speed() {
	p := pde.MustClassic("fisher")
	fmt.Printf("%.1f against %.1f\n", pde.Must(pde.Front{}.Speed(pde.Exact(p))), pde.Must(pde.LinearSpeed(p)))
	// Output: 645.5 against 632.5
}

func ExampleRelation_Turing() {
	p := pde.MustClassic("schnakenberg")
	state := pde.Must(pde.SteadyStates(p))[0]
	band, _ := pde.Must(pde.Dispersion(p, state)).Turing()
	fmt.Println(state)
	fmt.Printf("waves with k from %.3f to %.3f grow\n", band.Min, band.Max)
	// Output:
	// u = 1, v = 0.9: stable spiral
	// waves with k from 0.272 to 0.822 grow
}
