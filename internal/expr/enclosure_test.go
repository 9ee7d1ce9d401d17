package expr

import (
	"math"
	"math/rand/v2"
	"testing"
)

// Each operation's row of the table must agree with its own values.
func TestOperationsAgreeWithTheirValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	x := Var(X)
	for _, op := range Ops() {
		e := Apply(op, []Expr{x.Mul(Num(3)), Num(1.5).Sub(x), x.Mul(x)}[:op.Arity()]...)
		c, slope := Enclose(e, X), Enclose(e.Diff(X), X)
		for range 300 {
			lo, width := 4*rng.Float64()-2, math.Pow(rng.Float64(), 3)
			at, bounds := lo+width*rng.Float64(), c.Over(Box{Between(lo, lo+width)})
			v, _ := e.At(X, at).Number()
			if v < bounds.Lo-1e-12 || v > bounds.Hi+1e-12 {
				t.Fatalf("%v: %v is outside %v", e, v, bounds)
			}
			const h = 1e-6
			if math.IsNaN(v) || c.Over(Box{Between(at-h, at+h)}).Continuity != Smooth {
				continue
			}
			if got, want := slope.At(at), (c.At(at+h)-c.At(at-h))/(2*h); !(math.Abs(got-want) < 1e-5*(1+math.Abs(want))) {
				t.Fatalf("%v at %v: the slope is %v, want %v", e, at, got, want)
			}
		}
	}
}

func TestBreaksTellKinksFromJumps(t *testing.T) {
	x := Var(X)
	e := Apply(If, Apply(Less, x, Num(0.3)), x, Num(0.3)).Add(Apply(Less, Num(0.7), x)).Add(x.Sub(Num(0.5)).Pow(Num(2)))
	pieces, complete := Enclose(e, X).Breaks(Box{Between(0, 1)}, 0, 1e-9, 1000)
	if !complete || len(pieces) != 2 || pieces[0].Continuity != Kinked || pieces[1].Continuity != Jumping ||
		math.Abs(pieces[0].Middle()-0.3) > 1e-9 || math.Abs(pieces[1].Middle()-0.7) > 1e-9 {
		t.Errorf("got %v, %v", pieces, complete)
	}
}

func TestLimits(t *testing.T) {
	x, one := Var(X), Num(1)
	for e, want := range map[Expr]float64{
		Apply(Sin, x).Div(x):                           1,
		Apply(Sin, Num(3000).Mul(x)).Div(x):            3000,
		one.Sub(Apply(Cos, x)).Div(x.Mul(x)):           0.5,
		x.Div(one.Sub(Apply(Exp, x.Neg()))):            1,
		x.Mul(Apply(Log, x)):                           0,
		one.Sub(Apply(Exp, x.Mul(Num(-1e5)))).Div(x):   1e5,
		one.Div(Apply(Tanh, x)).Sub(one.Div(x)).Add(x): 0,
		Apply(Sin, x).Div(x.Mul(x)):                    math.NaN(),
		Apply(Sin, one.Div(x)):                         math.NaN(),
		x.Sub(one).Sqrt():                              math.NaN(),
	} {
		got := e.EvalLimits(1, func(Symbol) []float64 { return []float64{0} }, map[Symbol]Interval{X: Between(0, 1)})[0]
		if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-7*(1+want) {
			t.Errorf("%v: got %v, want %v", e, got, want)
		}
	}
}
