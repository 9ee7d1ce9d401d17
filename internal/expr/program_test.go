package expr

import (
	"math"
	"math/rand/v2"
	"testing"
)

// randomFormulas returns formulas in x, y and t that share subexpressions.
func randomFormulas(r *rand.Rand) []Expr {
	pool := []Expr{Var(X), Var(Y), Var(T), Num(2), Num(-1.5), Num(0.3)}
	ops := []Op{Add, Add, Sub, Sub, Mul, Mul, Mul, Neg, Div, Pow, Exp, Sqrt, Tanh, Max, If}
	pick := func() Expr { return pool[max(r.IntN(len(pool)), r.IntN(len(pool)))] }
	for range 14 {
		op := ops[r.IntN(len(ops))]
		args := []Expr{pick(), pick(), pick()}
		positive := Apply(Abs, args[0]).Add(Num(0.5))
		switch op {
		case Div:
			args[0], args[1] = args[1], positive
		case Pow:
			args[0], args[1] = positive, Num(float64(r.IntN(9)-4)/2)
		case Sqrt:
			args[0] = positive
		case Exp:
			args[0] = Apply(Sin, args[0])
		case If:
			args[0] = Apply(Less, Var(X), Var(Y))
		}
		pool = append(pool, Apply(op, args[:op.Arity()]...))
	}
	return []Expr{pool[len(pool)-1], pick(), pick()}
}

func TestProgramAgreesWithSubstitution(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 400 {
		n := 1 + r.IntN(2*BlockSize+40)
		exprs := randomFormulas(r)
		in := [][]float64{make([]float64, n), make([]float64, n)}
		for i := range n {
			in[0][i], in[1][i] = r.Float64()*2-1, r.Float64()*2-1
		}
		out := [][]float64{make([]float64, n), make([]float64, n), make([]float64, n)}
		program := Compile([]Symbol{T}, []Symbol{X, Y}, exprs...)
		for _, time := range []float64{0.7, -0.2} {
			program.Set(time)
			program.Run(out, in)
			for _, i := range []int{0, r.IntN(n), n - 1} {
				for k, e := range exprs {
					want, _ := e.Substitute(map[Symbol]Expr{X: Num(in[0][i]), Y: Num(in[1][i]), T: Num(time)}).Number()
					if !(math.Abs(out[k][i]-want) <= 1e-11*(1+math.Abs(want))) {
						t.Fatalf("trial %d, formula %d, point %d: got %v, want %v", trial, k, i, out[k][i], want)
					}
				}
			}
		}
	}
}
