package train

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/rdlab-go/rdlab/internal/backend"
	"github.com/rdlab-go/rdlab/internal/expr"
)

// redrawn returns a sampling's points for some steps, as [step, dimension, point].
func redrawn(d *backend.Device, s Sampling, from, steps, n int) []float64 {
	pattern := slices.Concat(s.pattern(rand.New(rand.NewPCG(5, 6)), 2, n)...)
	program := d.Compile(func(in []*graph.Node) []*graph.Node { return []*graph.Node{s.redraw(in[0], in[1], steps)} })
	defer program.Close()
	return backend.Floats(program.Run(d.Tensor(dtypes.Float64, pattern, 1, 2, n), philoxStates([]uint64{7}, from, 2, n))[0])
}

func TestSamplings(t *testing.T) {
	const n = 250
	// The largest gap between an axis's sorted points and an even spacing.
	for s, bound := range map[Sampling]float64{LatinHypercube: 0.5 / n, Halton: 5.0 / n, Uniform: 0.12} {
		drawn := redrawn(backend.Host(), s, 0, 3, n)
		if slices.Equal(drawn[:n], drawn[2*n:3*n]) {
			t.Errorf("%s: two steps drew the same points", s)
		}
		agree(t, "a step drawn alone", redrawn(backend.Host(), s, 2, 1, n), drawn[4*n:], 0)
		for _, axis := range append(s.Sample(rand.New(rand.NewPCG(1, 1)), 3, n), slices.Collect(slices.Chunk(drawn, n))...) {
			for i, q := range slices.Sorted(slices.Values(axis)) {
				if gap := math.Abs(q - (float64(i)+0.5)/n); gap > bound || q < 0 || q >= 1 {
					t.Fatalf("%s: point %d of %d is at %g", s, i, n, q)
				}
			}
		}
	}
}

func TestRedrawnPointsDependOnTheStepAlone(t *testing.T) {
	l := layouts("tanh")["wave"]
	l.term.Redraw = &Redraw{Count: 250, Dimensions: 2, Sampling: LatinHypercube, Keys: []uint64{7},
		Region: map[expr.Symbol]expr.Expr{expr.X: expr.Var(Unit(0)), expr.T: expr.Var(Unit(1))}}
	theta := randomValues(rand.New(rand.NewPCG(1, 2)), l.net.Size())
	gradient := func(tile int, steps ...int) (last []float64) {
		o := NewObjective(Machine{backend.Host(), dtypes.Float64, 2, tile}, &l.net, 1, []Term{l.term})
		defer o.Close()
		for _, step := range steps {
			_, last = o.LossAndGradient(theta, step)
		}
		return last
	}
	want := gradient(256, 3)
	agree(t, "in uneven tiles", gradient(100, 3), want, 1e-12)
	agree(t, "after the steps before", gradient(256, 1, 2, 3), want, 0)
	agree(t, "after other steps", gradient(256, 7, 3, 3), want, 0)
	if slices.Equal(gradient(256, 3, 4), want) {
		t.Error("two steps had the same points")
	}
}
