package grid

import (
	"math"
	"testing"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// moment returns the sum over the nodes of a periodic grid that stands for the
// integral of a field times a power of coordinate k.
func moment(g *Grid, field []float64, k, power int) (sum float64) {
	Each(Node{}, g.Last(), func(n Node) {
		sum += field[g.Offset(n)] * math.Pow(g.Axes[k].At(float64(n[k])), float64(power))
	})
	for _, a := range g.Axes {
		sum *= a.H
	}
	return sum
}

func TestAverageOfAStepKeepsAsManyMomentsAsItsWidth(t *testing.T) {
	const lo, hi = -0.31, 0.43
	p := pde.MustParse("u_t = u_xx; x in [-1, 1]; t in [0, 1]; periodic x; u(x,0) = if(x > -0.31, 1, 0)*if(x < 0.43, 1, 0)")
	g := New(p.Space, Uniform(1, 32), 3)
	for _, width := range []int{2, 4, 6} {
		field := g.Average(p.Species[0].Initial, Mean{Width: width, Face: AtNodes, Least: expr.Kinked})
		for power := range width {
			n := float64(power + 1)
			if got, want := moment(g, field, 0, power), (math.Pow(hi, n)-math.Pow(lo, n))/n; !(math.Abs(got-want) < 1e-10) {
				t.Errorf("width %d, moment %d: got %v, want %v", width, power, got, want)
			}
		}
	}
	if mass := moment(g, g.Sample(p.Species[0].Initial, AtNodes), 0, 0); math.Abs(mass-(hi-lo)) < 1e-3 {
		t.Errorf("samples have the right mass, %v, so this step does not test the averages", mass)
	}
}

func TestAverageOfADiscKeepsItsMoments(t *testing.T) {
	p := pde.MustParse("u_t = lap(u); x in [-1, 1]; y in [-1, 1]; t in [0, 1]; periodic x, y; u(x,y,0) = if((x - 0.13)^2 + y^2 < 0.2, 1, 0)")
	g := New(p.Space, Uniform(2, 32), 3)
	field := g.Average(p.Species[0].Initial, Mean{Width: 6, Face: AtNodes, Least: expr.Kinked})
	const area = 0.2 * math.Pi
	for _, c := range []struct {
		axis, power int
		want        float64
	}{{0, 0, area}, {0, 1, 0.13 * area}, {1, 2, 0.2 * area / 4}} {
		if got := moment(g, field, c.axis, c.power); !(math.Abs(got-c.want) < 1e-7) {
			t.Errorf("moment %d along axis %d: got %v, want %v", c.power, c.axis, got, c.want)
		}
	}
}
