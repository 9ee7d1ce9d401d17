package expr

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/numeric"
)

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

// Rounded returns e at one point, and a first-order bound on its change if each
// operation and each fractional constant is off by a relative amount.
func (e Expr) Rounded(value func(Symbol) float64, relative float64) (v, bound float64) {
	type rounded struct{ value, bound float64 }
	r := Fold(func(e Expr, args []rounded) rounded {
		v, constant := e.Number()
		switch {
		case constant:
			return rounded{v, numeric.Indicator(v != math.Floor(v)) * relative * math.Abs(v)}
		case e.Op() == Variable:
			return rounded{value(e.Symbol()), 0}
		}
		var in [3]float64
		for k, a := range args {
			in[k] = a.value
		}
		v = e.function()(in[0], in[1], in[2])
		bound := relative * math.Abs(v)
		for k, a := range args {
			off := in
			off[k] += a.bound
			if change := math.Abs(e.function()(off[0], off[1], off[2]) - v); numeric.Finite(change) {
				bound += change
			}
		}
		return rounded{v, bound}
	}, e.Expand())[0]
	return r.value, r.bound
}

// Limit returns the limit of e at a point where it has no value, such as that of
// sin(x)/x at 0, as some symbols near their values there from signed distances. It
// is NaN if the values do not settle.
func (e Expr) Limit(value func(Symbol) float64, from map[Symbol]float64) float64 {
	const (
		halvings = 64
		settled  = 1e-6 // the uncertainty, relative to the values on the way, that counts as a limit
	)
	limit, least, size := math.NaN(), math.Inf(1), 0.0
	before, extrapolated := math.NaN(), math.NaN()
	for n := range halvings {
		v, rounding := e.Rounded(func(v Symbol) float64 { return value(v) + math.Ldexp(from[v], -1-n) }, numeric.Epsilon)
		next := 2*v - before // Richardson's rule removes the term linear in the distance
		// Nearer values are the better evidence, until rounding swamps them.
		change := math.Abs(next - extrapolated)
		if change+rounding <= least || change > max(least, 100*rounding) {
			limit, least = next, change+rounding
		}
		if numeric.Finite(v) && rounding <= settled*math.Abs(v) {
			size = max(size, math.Abs(v))
		}
		before, extrapolated = v, next
	}
	if !(least <= settled*size) {
		return math.NaN()
	}
	return limit
}

// EvalLimits is [Expr.Eval], with the limit in place of a value such as 0/0. A
// limit is taken along the first symbol of e that gives one, or else along them all,
// from the side on which each one's range lies.
func (e Expr) EvalLimits(n int, column func(Symbol) []float64, ranges map[Symbol]Interval) []float64 {
	// A formula with no value at more points than this is undefined on a region.
	const mostFailures = 4
	values, failures := e.Eval(n, column), 0
	var columns map[Symbol][]float64
	for i := 0; i < n && failures < mostFailures; i++ {
		if !math.IsNaN(values[i]) {
			continue
		}
		if columns == nil {
			columns = map[Symbol][]float64{}
			for _, s := range Symbols(e) {
				columns[s] = column(s)
			}
		}
		at := func(s Symbol) float64 { return columns[s][min(i, len(columns[s])-1)] }
		diagonal := map[Symbol]float64{}
		for _, s := range Symbols(e) {
			if r, ok := ranges[s]; ok && math.IsNaN(values[i]) {
				diagonal[s] = math.Copysign(r.Width()/64, r.Middle()-at(s))
				values[i] = e.Limit(at, map[Symbol]float64{s: diagonal[s]})
			}
		}
		if math.IsNaN(values[i]) && len(diagonal) > 1 {
			values[i] = e.Limit(at, diagonal)
		}
		if math.IsNaN(values[i]) {
			failures++
		}
	}
	return values
}
