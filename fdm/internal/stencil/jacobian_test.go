package stencil

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/ode"
	"github.com/rdlab-go/rdlab/pde"
)

func modelOf(t *testing.T, text string) *model.Model {
	t.Helper()
	m, err := model.New(pde.MustParse(text), false)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// A Jacobian must hold every entry, whatever the stencil and the boundary. So a solve
// with I - γJ must undo the same operator, made from differences of the right side.
func TestJacobianInvertsDifferences(t *testing.T) {
	const (
		line = `u_t = dx((1 + u^2)*u_x - u*v_x) + u*v; v_t = v_xx + sin(u)*v_x; w_t = -(2 + u)*w_x + v; x in [0, 1]; t in [0, 1]
			u(x,0) = 1 + sin(2*pi*x)/2; v(x,0) = cos(2*pi*x); w(x,0) = 1; `
		plane = `u_t = dx((1 + u^2)*u_x) + dy(u_y - u*v_y) + u*v; v_t = lap(v) + sin(u)*v_y; x in [0, 1]; y in [0, 1]; t in [0, 1]
			u(x,y,0) = 1 + sin(2*pi*(x + y))/2; v(x,y,0) = cos(2*pi*x)*cos(2*pi*y); `
	)
	for name, c := range map[string]struct {
		text   string
		cells  int
		orders []int
	}{
		"ring":                   {line + "periodic x", 50, []int{2, 4, 6}},
		"ring with no flux form": {"u_t = u_xx + u*u_x; x in [0, 1]; t in [0, 1]; periodic x; u(x,0) = sin(2*pi*x)", 50, []int{2, 4, 6}},
		"interval":               {line + "u(0,t) = 1; u_x(1,t) = -u*v; v_x(0,t) = v^2; v(1,t) = 1; w(0,t) = 1", 50, []int{2, 4, 6}},
		"strip":                  {plane + "periodic y; u(0,y,t) = 1; u_x(1,y,t) = -u*v; v_x(0,y,t) = v^2; v(1,y,t) = 1", 26, []int{2, 4}},
	} {
		for _, order := range c.orders {
			t.Run(fmt.Sprint(name, " ", order), func(t *testing.T) {
				m := modelOf(t, c.text)
				s := New(m, run.Plan{Spacings: grid.Uniform(len(m.Problem.Space), c.cells), Order: order, Method: run.Automatic})
				u, err := s.initialState()
				if err != nil {
					t.Fatal(err)
				}
				p := s.systemOf(m.Phases[0])
				var j ode.Jacobian = &sparseJacobian{colouring: p.coloured()}
				if len(m.Problem.Space) == 1 {
					j = newBandJacobian(p.coloured())
				}
				requireInverse(t, p.system, j, u)
			})
		}
	}
}

func requireInverse(t *testing.T, s *system, j ode.Jacobian, u []float64) {
	const gamma, epsilon = 1e-3, 1e-6
	random, change, b := rand.New(rand.NewPCG(3, 4)), s.newState(), s.newState()
	for i := range change {
		change[i] = random.NormFloat64()
	}
	s.ClearFixed(change)
	rateAt := func(step float64) []float64 {
		moved, rate := s.newState(), s.newState()
		for i := range moved {
			moved[i] = u[i] + step*change[i]
		}
		s.Combine(rate, 0, moved, 1, 0)
		return rate
	}
	above, below := rateAt(epsilon), rateAt(-epsilon)
	for i := range b {
		b[i] = change[i] - gamma*(above[i]-below[i])/(2*epsilon)
	}
	j.Update(0, u)
	j.Factor(gamma)
	j.Solve(b)
	for i := range b {
		if !(math.Abs(b[i]-change[i]) < 1e-6) {
			t.Fatalf("species %d at %s: got %v, want %v", i/s.grid.Size, s.grid.Place(i%s.grid.Size), b[i], change[i])
		}
	}
}
