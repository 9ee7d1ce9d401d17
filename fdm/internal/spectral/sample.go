package spectral

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/fft"
)

// A hoisted tags the symbol that stands for a part of a formula.
type hoisted int

// hoist replaces by a new name each largest part of the formulas that holds symbols, and only chosen ones.
func hoist(formulas []expr.Expr, chosen func(expr.Symbol) bool) (rewritten, parts []expr.Expr, names []expr.Symbol) {
	pure := map[expr.Expr]bool{}
	expr.Fold(func(e expr.Expr, args []bool) bool {
		pure[e] = !slices.Contains(args, false) && (e.Op() != expr.Variable || chosen(e.Symbol()))
		return pure[e]
	}, formulas...)
	rewrite := expr.Rewriter(func(e expr.Expr, _ func(expr.Expr) expr.Expr) expr.Expr {
		if !pure[e] || e.Op() == expr.Constant {
			return expr.Expr{}
		}
		parts, names = append(parts, e), append(names, expr.Symbol{Tag: hoisted(len(names))})
		return expr.Var(names[len(names)-1])
	})
	for _, e := range formulas {
		rewritten = append(rewritten, rewrite(e))
	}
	return rewritten, parts, names
}

// sample returns a formula in space at the nodes. On the seam of a periodic axis it
// takes the mean of the two ends, so that a slight jump there leaves an error of
// second order in the long waves, and not of first.
func (m *model) sample(axes []fft.Axis, e expr.Expr) []float64 {
	coordinates := make([][]float64, len(axes))
	for k, a := range m.space {
		for j := range axes[k].Cells {
			coordinates[k] = append(coordinates[k], a.Min+a.Length()*float64(j)/float64(axes[k].Cells))
		}
		coordinates[k] = append(coordinates[k], a.Max)
	}
	values, inner := m.onLattice(e.Expand(), coordinates), 1
	for _, a := range axes {
		if a.Periodic {
			values = joinEnds(values, inner, a.Cells)
		}
		inner *= a.Nodes()
	}
	return values
}

// onLattice returns e at every combination of the coordinates, x fastest. Its parts
// in x alone are computed once, and those without x once a row.
func (m *model) onLattice(e expr.Expr, coordinates [][]float64) []float64 {
	x, rows := coordinates[0], 1
	var across []expr.Symbol
	ranges := map[expr.Symbol]expr.Interval{}
	for k, a := range m.space {
		ranges[expr.Axis(k)] = expr.Between(a.Min, a.Max)
		if k > 0 {
			across, rows = append(across, expr.Axis(k)), rows*len(coordinates[k])
		}
	}
	rewritten, parts, names := hoist([]expr.Expr{e}, func(v expr.Symbol) bool { return v == expr.X })
	columns := make([][]float64, len(parts))
	for k, part := range parts {
		columns[k] = part.Eval(len(x), func(expr.Symbol) []float64 { return x })
	}
	program := expr.Compile(across, names, rewritten...)
	values, place := make([]float64, rows*len(x)), make([]float64, len(across))
	for row := range rows {
		for k, rest := 0, row; k < len(place); k, rest = k+1, rest/len(coordinates[k+1]) {
			place[k] = coordinates[k+1][rest%len(coordinates[k+1])]
		}
		out := values[row*len(x):][:len(x)]
		program.Set(place...)
		program.Run([][]float64{out}, columns)
		if slices.ContainsFunc(out, math.IsNaN) {
			copy(out, e.EvalLimits(len(x), func(v expr.Symbol) []float64 {
				if k := slices.Index(across, v); k >= 0 {
					return place[k : k+1]
				}
				return x
			}, ranges))
		}
	}
	return values
}

// joinEnds merges the last of the cells+1 layers along an axis into the first. A layer is inner values long.
func joinEnds(values []float64, inner, cells int) []float64 {
	joined := values[:0]
	for line := range slices.Chunk(values, inner*(cells+1)) {
		for i, last := range line[inner*cells:] {
			line[i] += (last - line[i]) / 2
		}
		joined = append(joined, line[:inner*cells]...)
	}
	return joined
}
