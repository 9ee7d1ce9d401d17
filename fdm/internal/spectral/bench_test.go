package spectral

import (
	"fmt"
	"testing"

	"github.com/rdlab-go/rdlab/pde"
)

// BenchmarkPhases reports the time of an evaluation, with its share of the step, at each node.
func BenchmarkPhases(b *testing.B) {
	cube := pde.MustParse(`u_t = 0.02*lap(u) + u - u^3; u(x,y,z,0) = 0.3*sin(x)*cos(y)*cos(z) + 0.2*cos(2*x + y - z)
		x in [0, 2*pi]; y in [0, 2*pi]; z in [0, 2*pi]; t in [0, 8]; periodic x, y, z`)
	for _, c := range []struct {
		p     *pde.Problem
		cells int
	}{{phases, 160}, {phases, 512}, {cube, 64}} {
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
