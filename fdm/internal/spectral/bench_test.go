package spectral

import (
	"fmt"
	"slices"
	"testing"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// BenchmarkPhases reports the time of an evaluation, with its share of the step, at each node.
func BenchmarkPhases(b *testing.B) {
	cube := *phases
	cube.Space, cube.Species = append(slices.Clone(cube.Space), pde.Axis{Name: "z", Max: cube.Space[0].Max, Periodic: true}), slices.Clone(cube.Species)
	u := &cube.Species[0]
	u.Rate = u.Rate.Add(expr.Num(0.02).Mul(expr.Var(u.Symbol().Along(expr.Z, expr.Z))))
	u.Initial = u.Initial.Mul(expr.Apply(expr.Cos, expr.Var(expr.Z)))
	for _, c := range []struct {
		p     *pde.Problem
		cells int
	}{{phases, 160}, {phases, 512}, {&cube, 64}} {
		for _, control := range []Control{{Dt: 0.1}, within(1e-6)} {
			b.Run(fmt.Sprintf("%d^%d/dt=%g", c.cells, len(c.p.Space), control.Dt), func(b *testing.B) {
				b.ReportAllocs()
				work := 0
				for b.Loop() {
					it := start(b, c.p, control, c.cells, c.cells, c.cells)
					advance(b, it, 4)
					work += it.Evaluations() * it.System().Nodes()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(work), "ns/node")
			})
		}
	}
}
