package pinnlib

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/pde"
)

var (
	fisher = pde.MustParse(`
		u_t = mu*u_xx + rho*u*(1 - u)
		mu = 10; rho = 1e3
		x in [-5, 5]; t in [0, 0.004]
		exact u = (1 + exp(sqrt(rho/(6*mu))*x - 5*rho*t/6))^-2`)
	nagumo = pde.MustParse(`
		u_t = u_xx + u*(u - mu)*(1 - u)
		mu = 0.75
		x in [-10, 10]; t in [0, 5]
		exact u = 1/2 + tanh((x - (2*mu - 1)*t/sqrt(2))/(2*sqrt(2)))/2`)
)

func solve(t *testing.T, p *pde.Problem, options Options) *Solution {
	t.Helper()
	s, err := Solve(t.Context(), p, options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func sameWeights(t *testing.T, got, want *Solution, tol float64) {
	t.Helper()
	if gap := floats.Distance(got.Weights(), want.Weights(), 2) / floats.Norm(want.Weights(), 2); !(gap <= tol) {
		t.Errorf("the weights differ by %.2g, want at most %g", gap, tol)
	}
}

func TestBatchOfSeeds(t *testing.T) { testBatchOfSeeds(t, "go") }

func testBatchOfSeeds(t *testing.T, backend string) {
	options, seeds := Options{Recipe: FisherPaper(fisher), Steps: 50, Backend: backend}, []int64{4, 1, 9}
	batch, err := SolveSeeds(t.Context(), fisher, options, seeds)
	if err != nil {
		t.Fatal(err)
	}
	for i, seed := range seeds {
		options.Seed = seed
		sameWeights(t, batch[i].Solution, solve(t, fisher, options), 1e-10)
	}
	if floats.EqualApprox(batch[0].Solution.Weights(), batch[1].Solution.Weights(), 0.01) {
		t.Error("two seeds gave the same network")
	}
}
