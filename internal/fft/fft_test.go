package fft

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/internal/team"
)

func random(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

// byGonum returns the coefficient of each of the modes, for values along one axis.
func byGonum(a Axis, odd bool, modes []Mode, values []float64) []float64 {
	n, result := a.Cells, make([]float64, len(modes))
	cos, sin := make([]float64, n+1), make([]float64, n+1)
	switch {
	case a.Periodic:
		for k, c := range fourier.NewFFT(n).Coefficients(nil, values) {
			cos[k], sin[k] = real(c), -imag(c)
		}
	case odd:
		floats.ScaleTo(sin[1:n], 0.5, fourier.NewDST(n-1).Transform(nil, values[1:n]))
	default:
		floats.ScaleTo(cos, 0.5, fourier.NewDCT(n+1).Transform(nil, values))
	}
	cos[0] /= math.Sqrt2
	if !a.Periodic || n%2 == 0 {
		cos[a.Highest()] /= 2
	}
	for slot, m := range modes {
		switch {
		case m.Unused:
		case m.Sine || odd && !a.Periodic:
			result[slot] = math.Sqrt2 * sin[m.Number] / float64(n)
		default:
			result[slot] = math.Sqrt2 * cos[m.Number] / float64(n)
		}
	}
	return result
}

// reference transforms one axis after another, with gonum.
func reference(p *Plan, f Field, values []float64) []float64 {
	offsets := []int{0}
	for k, l := range p.lines {
		inner, nodes := len(offsets), l.Nodes()
		outer := len(values) / inner / nodes
		next, line := make([]float64, outer*len(l.modes)*inner), make([]float64, nodes)
		for o := range outer {
			for i := range inner {
				for j := range line {
					line[j] = values[(o*nodes+j)*inner+i]
				}
				for slot, c := range byGonum(l.Axis, f.Odd[k], l.modes, line) {
					next[(o*len(l.modes)+slot)*inner+i] = c
				}
			}
		}
		var wider []int
		for _, m := range l.modes {
			for _, offset := range offsets {
				wider = append(wider, offset+m.Offset)
			}
		}
		values, offsets = next, wider
	}
	coefficients := make([]float64, p.Len())
	for i, offset := range offsets {
		coefficients[offset] = values[i]
	}
	return coefficients
}

func randomGrid(rng *rand.Rand, dimensions int, sizes []int) (axes []Axis, odd [MaxAxes]bool) {
	for k := range dimensions {
		axes = append(axes, Axis{Cells: sizes[rng.IntN(len(sizes))], Length: 1 + rng.Float64(), Periodic: rng.IntN(3) == 0})
		odd[k] = rng.IntN(2) == 0
	}
	return axes, odd
}

func near(t *testing.T, what any, got, want []float64, tol float64) {
	t.Helper()
	if floats.HasNaN(got) || floats.Distance(got, want, math.Inf(1)) > tol {
		t.Fatalf("%v: off by %g", what, floats.Distance(got, want, math.Inf(1)))
	}
}

func agreesWithGonum(t *testing.T, rng *rand.Rand, axes []Axis, odd [MaxAxes]bool) {
	p := NewPlan(axes, team.Of(1+rng.IntN(3)))
	f := Field{Coefficients: random(rng, p.Len()), Odd: odd}
	values := random(rng, p.Nodes())
	for i := range values {
		for k, stride := 0, 1; k < len(axes); k, stride = k+1, stride*axes[k].Nodes() {
			if odd[k] && !axes[k].Periodic && i/stride%axes[k].Nodes()%axes[k].Cells == 0 {
				values[i] = 0
			}
		}
	}
	p.Analyze(f, values)
	near(t, fmt.Sprint("analysis on ", axes, odd), f.Coefficients, reference(p, f, values), 1e-12)
	back := random(rng, p.Nodes())
	p.Synthesize(back, f)
	near(t, fmt.Sprint("synthesis on ", axes, odd), back, values, 1e-12)
}

func TestEverySizeAgreesWithGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := range 1100 {
		if Takes(n) {
			agreesWithGonum(t, rng, []Axis{{n, 1, true}}, [MaxAxes]bool{})
			agreesWithGonum(t, rng, []Axis{{n, 1, false}}, [MaxAxes]bool{})
			agreesWithGonum(t, rng, []Axis{{n, 1, false}}, [MaxAxes]bool{true})
		}
	}
}

func TestMixturesAgreeWithGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 120 {
		axes, odd := randomGrid(rng, 2+trial%2, []int{4, 5, 6, 8, 9, 10, 15, 16, 18, 24, 32})
		agreesWithGonum(t, rng, axes, odd)
	}
}

// wave returns a derivative of a product of one wave for each axis, at the nodes.
func wave(axes []Axis, odd [MaxAxes]bool, derivative [MaxAxes]int) []float64 {
	values := []float64{1}
	for k, a := range axes {
		number, phase := a.Wavenumber(1+k%2), math.Pi/2*float64(derivative[k]-index(odd[k]))
		if a.Periodic {
			phase += 0.3
		}
		var next []float64
		for j := range a.Nodes() {
			for _, v := range values {
				next = append(next, v*math.Pow(number, float64(derivative[k]))*math.Cos(number*a.Length*float64(j)/float64(a.Cells)+phase))
			}
		}
		values = next
	}
	return values
}

func TestDerivativesProductsAndTransfers(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for trial := range 90 {
		sizes := []int{5, 6, 9, 12, 16, 20}
		axes, odd := randomGrid(rng, 1+trial%3, sizes)
		var derivative [MaxAxes]int
		others := slices.Clone(axes)
		for k := range axes {
			derivative[k], others[k].Cells = rng.IntN(3), sizes[rng.IntN(len(sizes))]
		}
		from, p := NewPlan(others, team.Of(1)), NewPlan(axes, team.Of(1+trial%2))
		source, f := Field{Coefficients: make([]float64, from.Len()), Odd: odd}, Field{Coefficients: random(rng, p.Len()), Odd: odd}
		from.Analyze(source, wave(others, odd, [MaxAxes]int{}))
		Transfer(p, f.Coefficients, from, source.Coefficients)

		slope, want := Field{f.Coefficients, odd, derivative}, wave(axes, odd, derivative)
		got, tol := make([]float64, p.Nodes()), 1e-10*(1+floats.Norm(want, math.Inf(1)))
		p.Synthesize(got, slope)
		near(t, fmt.Sprint(derivative, " of ", axes, odd), got, want, tol)

		weights, product := random(rng, p.Nodes()), Field{Coefficients: random(rng, p.Len())}
		p.Apply([]Field{product}, []Field{f, slope}, func(_, node int, out, in [][]float64) {
			floats.Mul(floats.MulTo(out[0], in[0], in[1]), weights[node:][:len(out[0])])
		})
		floats.Mul(want, wave(axes, odd, [MaxAxes]int{}))
		floats.Mul(want, weights)
		near(t, fmt.Sprint("product on ", axes, odd), product.Coefficients, reference(p, product, want), tol)
	}
}

func TestSize(t *testing.T) {
	for atLeast, want := range map[int]int{-1: 8, 8: 8, 50: 64, 97: 120, 129: 144, 161: 192, 1025: 1080} {
		if got := Size(atLeast); got != want {
			t.Errorf("Size(%d) = %d, want %d", atLeast, got, want)
		}
	}
}

// BenchmarkRoundTrip times a synthesis and an analysis of one field.
func BenchmarkRoundTrip(b *testing.B) {
	for _, c := range []struct{ dimensions, cells int }{{1, 1024}, {2, 128}, {2, 160}, {2, 192}, {2, 256}, {2, 512}, {3, 64}} {
		for _, periodic := range []bool{true, false} {
			b.Run(fmt.Sprintf("%d^%d/periodic=%v", c.cells, c.dimensions, periodic), func(b *testing.B) {
				p := NewPlan(slices.Repeat([]Axis{{c.cells, 1, periodic}}, c.dimensions), team.For(int(math.Pow(float64(c.cells), float64(c.dimensions)))))
				f, values := Field{Coefficients: make([]float64, p.Len())}, random(rand.New(rand.NewPCG(1, 1)), p.Nodes())
				for b.Loop() {
					p.Analyze(f, values)
					p.Synthesize(values, f)
				}
			})
		}
	}
}
