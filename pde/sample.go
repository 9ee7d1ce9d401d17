package pde

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// checkPoints is the number of points at which a formula is checked.
const checkPoints = 512

var primes = [expr.MaxAxes + 1 + maxFamily]float64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37}

// scatter returns n points spread evenly inside the domain, off every round
// number: the multiples of square roots of primes are equidistributed. Free
// parameters have their current values.
func (p *Problem) scatter(n int) Points {
	if p.Shaped() {
		return p.scatterInShape(n)
	}
	return p.scatterInBox(n)
}

func (p *Problem) scatterInBox(n int) Points {
	points := Points{}
	for k, a := range p.Axes() {
		column, step := make([]float64, n), math.Sqrt(primes[k])
		for j := range column {
			v := float64(j+1) * step
			column[j] = a.Min + (v-math.Floor(v))*a.Length()
		}
		points[a.Name] = column
	}
	for _, q := range p.Free {
		points[q.Name] = slices.Repeat([]float64{q.Value}, n)
	}
	return points
}

// spacePoints is scatter with the first points moved to the ends and middles
// of the space axes, where formulas tend to be singular.
func (p *Problem) spacePoints() Points {
	var special [][]float64
	for _, a := range p.Space {
		special = append(special, Linspace(a.Min, a.Max, 3))
	}
	points := p.scatter(checkPoints)
	for name, column := range p.Within(Mesh(p.Space, special...)) {
		copy(points[name], column)
	}
	return points
}

// sample evaluates a formula in the coordinates. Missing data counts as 0.
func (p *Problem) sample(e expr.Expr, points Points) []float64 {
	if v, constant := e.Number(); constant {
		return slices.Repeat([]float64{v}, points.Len())
	}
	return e.Eval(points.Len(), p.columnsOrZero(points))
}

func (p *Problem) columnsOrZero(points Points) func(expr.Symbol) []float64 {
	return func(s expr.Symbol) []float64 {
		if column := p.Columns(points)(s); column != nil {
			return column
		}
		return []float64{0}
	}
}

// valueAt returns s at point j.
func (p *Problem) valueAt(points Points, s expr.Symbol, j int) float64 {
	column := p.columnsOrZero(points)(s)
	return column[min(j, len(column)-1)]
}

func describePoint(axes []Axis, points Points, j int) string {
	var parts []string
	for _, a := range axes {
		parts = append(parts, fmt.Sprintf("%s = %.4g", a.Name, points[a.Name][j]))
	}
	return strings.Join(parts, ", ")
}
