package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/rdlab-go/rdlab/internal/backend"
	"github.com/rdlab-go/rdlab/internal/expr"
)

func TestCholesky(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, n := range []int{1, 31, 32, 33, 333} {
		var a mat.SymDense
		a.SymOuterK(1, mat.NewDense(n, n, randomValues(rng, n*n)))
		dense, want := mat.DenseCopyOf(&a), randomValues(rng, n)
		b := mat.NewVecDense(n, nil)
		b.MulVec(dense, mat.NewVecDense(n, want))
		got := b.RawVector().Data
		floats.AddScaled(got, 0.5, want)
		c := newCholesky(n, 2)
		if !c.factorize(dense.RawMatrix().Data, 0.5) {
			t.Fatalf("order %d: not positive definite", n)
		}
		c.solve(got)
		agree(t, "solution", got, want, 1e-12)
		if c.factorize(dense.RawMatrix().Data, -mat.Trace(dense)-1) {
			t.Errorf("order %d: factored a negative matrix", n)
		}
	}
}

func TestGramMatrix(t *testing.T) {
	l := layouts("tanh")["system"]
	l.net.Hidden = []int{14, 13} // several bands
	o, _, theta := prepare(t, backend.Host(), l, 48)
	gn, n := NewGaussNewton(o, theta), len(theta)
	gn.linearize()
	var want mat.SymDense
	want.SymOuterK(1, mat.NewDense(n, 2*48, jacobianOf(o, theta)))
	for i := range n {
		agree(t, "row of JᵀJ", gn.gram[i*n:][:i+1], mat.Row(nil, i, &want)[:i+1], 1e-12)
	}
	_, gradient := o.LossAndGradient(theta, 0)
	agree(t, "2Jᵀr", floats.ScaleTo(gn.gradient, 2, gn.gradient), gradient, 1e-12)
}

func TestAdamFollowsItsFormula(t *testing.T) {
	o, _, theta := prepare(t, backend.Host(), layouts("tanh")["wave"], 16)
	run := Adam{Rate: 0.01, Decay: 0.5, Epsilon: 1e-7}.Start(o, AdamState{Theta: theta})
	defer run.Close()
	run.Advance(context.Background(), 20)

	want, m, v := slices.Clone(theta), make([]float64, len(theta)), make([]float64, len(theta))
	for k := 1.0; k <= 20; k++ {
		_, g := o.LossAndGradient(want, 0)
		for i := range want {
			m[i], v[i] = 0.9*m[i]+0.1*g[i], 0.999*v[i]+0.001*g[i]*g[i]
			rate := 0.01 * math.Pow(0.5, (k-1)/1000) * math.Sqrt(1-math.Pow(0.999, k)) / (1 - math.Pow(0.9, k))
			want[i] -= rate * m[i] / (math.Sqrt(v[i]) + 1e-7)
		}
	}
	agree(t, "weights", run.State().Theta, want, 1e-12)
}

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
