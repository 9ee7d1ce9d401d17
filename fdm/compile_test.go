package fdm

import (
	"errors"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/rdlab-go/rdlab/pde"
)

// Its parameters act in the equation, the initial state, a condition, the domain and the timing of the data.
const parametrised = `u_t = D*u_xx + k*u*(1 - u) + if(t > when, 1, 0); x in [0, L]; t in [0, 1]
	u(x,0) = a*cos(pi*x/(2*L)); u_x(0,t) = 0; u(L,t) = b*t; D = 0.1; k = 1; a = 0.5; b = 0.2; L = 1; when = 0.5`

func TestCompiledSolverAgreesWithSolve(t *testing.T) {
	p := pde.MustParse(parametrised)
	for _, c := range []struct {
		names   []string
		options Options
	}{
		{[]string{"D", "k"}, Options{Cells: 40, StepTol: 1e-11}},
		{[]string{"a", "b"}, Options{Cells: 40, StepTol: 1e-11}},
		{[]string{"L", "D"}, Options{Cells: 40, StepTol: 1e-11}},
		{[]string{"when", "k"}, Options{Cells: 40, StepTol: 1e-11}},
		{[]string{"D", "a"}, Options{Cells: 20, Scheme: CrankNicolson, Dt: 0.01}},
		{[]string{"D", "b"}, Options{Cells: 40, Tol: 1e-2}},
	} {
		solver, err := Compile(p, c.options, c.names...)
		if err != nil {
			t.Fatal(err)
		}
		// Each result is read only after the later solves, two of which run at once.
		values, results := [][]float64{{0.3, 2}, {0.9, 0.05}, {0.3, 2}, {0.6, 0.7}}, make([]*Solution, 4)
		solve := func(i int) {
			var err error
			results[i], err = solver.Solve(t.Context(), values[i]...)
			if err != nil {
				t.Error(err)
			}
		}
		solve(0)
		solve(1)
		var both sync.WaitGroup
		both.Go(func() { solve(2) })
		both.Go(func() { solve(3) })
		both.Wait()
		if t.Failed() {
			return
		}
		for i, got := range results {
			changed := pde.Must(p.WithParams(pde.Param{Name: c.names[0], Value: values[i][0]}, pde.Param{Name: c.names[1], Value: values[i][1]}))
			want := solved(t, changed, c.options)
			if difference := trueError(got, want); !(difference < 1e-8) || got.Report().Status != want.Report().Status {
				t.Errorf("%v = %v: %v differs by %.2g from %v", c.names, values[i], got, difference, want)
			}
		}
	}
}

func TestCompiledSolverRefusals(t *testing.T) {
	p := pde.MustParse(parametrised)
	solver := pde.Must(Compile(p, Options{Cells: 20}, "D"))
	compile := func(p *pde.Problem, o Options, name string) error { _, err := Compile(p, o, name); return err }
	solve := func(values ...float64) error { _, err := solver.Solve(t.Context(), values...); return err }
	for says, err := range map[string]error{
		"needs Cells":        compile(p, Options{}, "D"),
		"not a family":       compile(p.MustSet("k=1:2"), Options{Cells: 20}, "D"),
		"not a named number": compile(p, Options{Cells: 20}, "d"),
		"not [1 2]":          solve(1, 2),
		"not [NaN]":          solve(math.NaN()),
		"backward":           solve(-1),
	} {
		if !errors.Is(err, pde.ErrInput) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want a refusal that says %q", err, says)
		}
	}
	if err := solve(0.2); err != nil {
		t.Errorf("after a refusal: %v", err)
	}
}
