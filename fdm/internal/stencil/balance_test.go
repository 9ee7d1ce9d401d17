package stencil

import (
	"math/rand/v2"
	"testing"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/pde"
	"gonum.org/v1/gonum/floats"
)

func TestBalanceProductIsTheSlopeOfItsResidual(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, text := range []string{
		"0 = dx(u*u_x) + exp(u); x in [0, 1]; u(0) = 1; u_x(1) = -u(1)^4",
		"0 = lap(u) - u^2; spherical r; r in [0, 1]; u(1) = 1",
		"0 = u_xxxx + u*u_x; x in [0, 1]; u = 1 on boundary; u_n = 0 on boundary",
		"0 = u_xx + exp(u)/integral(exp(u)); x in [0, 1]; u(0) = 0; u(1) = u(0.5)",
		"u_t = u_xx - u*c; c_t = 1 - c^3 - u_x(1); x in [0, 1]; u_x(0) = 0; u(1) = c",
		"0 = lap(u) + u*u_y; x, y in [0, 1]; u = 1 on y == 0 and x < 0.5; u_n = -u on boundary",
	} {
		m := pde.Must(model.New(pde.Must(pde.MustParse(text).WithoutTime()), false))
		b := New(m, run.Plan{Spacings: grid.Uniform(len(m.Problem.Space), 12), Order: 4}).Balance()
		fixed := b.Layout().Fixed
		vector := func() []float64 { return make([]float64, len(fixed)) }
		x, v, got, want, behind := vector(), vector(), vector(), vector(), vector()
		for i := range x {
			x[i] = 1 + 0.1*random.Float64()
			if !fixed[i] {
				v[i] = random.NormFloat64()
			}
		}
		const step = 1e-5
		b.Residual(want, floats.AddScaledTo(vector(), x, step, v))
		b.Residual(behind, floats.AddScaledTo(vector(), x, -step, v))
		floats.Scale(0.5/step, floats.SubTo(want, want, behind))
		b.Residual(got, x)
		b.Linearise(x)
		b.Product(got, v)
		if miss := floats.Distance(got, want, 2) / floats.Norm(want, 2); !(miss < 1e-6) {
			t.Errorf("%s: the product is off by %g", text, miss)
		}
	}
}
