package pde

import (
	"math"
	"slices"
)

// apply computes op on numbers. Unused arguments are ignored.
func (op Op) apply(a, b, c float64) float64 {
	switch op {
	case Neg:
		return -a
	case Exp:
		return math.Exp(a)
	case Log:
		return math.Log(a)
	case Sqrt:
		return math.Sqrt(a)
	case Sin:
		return math.Sin(a)
	case Cos:
		return math.Cos(a)
	case Tanh:
		return math.Tanh(a)
	case Atan:
		return math.Atan(a)
	case Erf:
		return math.Erf(a)
	case Abs:
		return math.Abs(a)
	case Sign:
		return truth(a > 0) - truth(a < 0)
	case Floor:
		return math.Floor(a)
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case Div:
		return a / b
	case Pow:
		return math.Pow(a, b)
	case Min:
		return min(a, b)
	case Max:
		return max(a, b)
	case Less:
		return truth(a < b)
	case LessEqual:
		return truth(a <= b)
	case Equal:
		return truth(a == b)
	case If:
		if a != 0 {
			return b
		}
		return c
	}
	return 0 // Dx or Dy of a constant
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// Eval returns e at n points. column gives the values of each symbol: n of
// them, or one that holds at every point.
func (e Expr) Eval(n int, column func(Symbol) []float64) []float64 {
	var uniform, varying []Symbol
	var values []float64
	var columns [][]float64
	e = e.Expand()
	for _, s := range Symbols(e) {
		if c := column(s); len(c) == 1 {
			uniform, values = append(uniform, s), append(values, c[0])
		} else {
			varying, columns = append(varying, s), append(columns, c)
		}
	}
	result := make([]float64, n)
	program := Compile(uniform, varying, e)
	program.Set(values...)
	program.Run([][]float64{result}, columns)
	return result
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func allFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !finite(v) })
}

// largest returns the largest magnitude among the finite values.
func largest(values []float64) (m float64) {
	for _, v := range values {
		if finite(v) {
			m = max(m, math.Abs(v))
		}
	}
	return m
}
