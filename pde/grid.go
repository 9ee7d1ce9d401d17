package pde

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// Linspace returns n evenly spaced values from a to b, both included.
func Linspace(a, b float64, n int) []float64 {
	values := make([]float64, max(n, 0))
	for i := range values {
		values[i] = a + (b-a)*float64(i)/float64(max(n-1, 1))
	}
	if n > 1 {
		values[n-1] = b
	}
	return values
}

// Logarithmic reports whether a family's parameter with this range goes by its
// logarithm: it is positive, and spans a decade or more.
func (a Axis) Logarithmic() bool { return a.Min > 0 && a.Max >= 10*a.Min }

// Spread returns n values over the range of a family's parameter, ends
// included: in equal ratios if it is logarithmic, and otherwise in equal steps.
func (a Axis) Spread(n int) []float64 {
	if !a.Logarithmic() || n < 2 {
		return Linspace(a.Min, a.Max, n)
	}
	values := Linspace(0, 1, n)
	for i, v := range values {
		values[i] = a.Min * math.Pow(a.Max/a.Min, v)
	}
	values[n-1] = a.Max
	return values
}

// Grid returns a uniform grid with n points on each of the Axes, edges
// included. The first axis varies fastest.
func (p *Problem) Grid(n int) Points {
	axes := p.Axes()
	values := make([][]float64, len(axes))
	for k, a := range axes {
		values[k] = Linspace(a.Min, a.Max, n)
	}
	return Mesh(axes, values...)
}

// Mesh returns every combination of the values given for each axis. The first
// axis varies fastest.
func Mesh(axes []Axis, values ...[]float64) Points {
	total := 1
	for _, v := range values {
		total *= len(v)
	}
	points, run := Points{}, 1
	for k, a := range axes {
		column := make([]float64, 0, total)
		for len(column) < total {
			for _, v := range values[k] {
				for range run {
					column = append(column, v)
				}
			}
		}
		points[a.Name], run = column, run*len(values[k])
	}
	return points
}

// ScoringGrid returns the points on which errors are measured: 100 on each
// space and time axis, edges included. A family is spread over up to 9 values
// of each parameter. There, and in 3-D, the grid is thinned to about a million points.
func (p *Problem) ScoringGrid() Points {
	const most, budget = 100, 1 << 20
	n := min(most, perAxis(budget/p.members(), len(p.coordinates())))
	return Mesh(p.Axes(), p.axisValues(n)...)
}

// spread returns the number of values at which each parameter of a family is
// sampled. The parameters share eight intervals, and each has at least one.
func (p *Problem) spread() int {
	const intervals = 8
	return 1 + intervals/max(1, len(p.Family))
}

// members returns the number of sampled members of a family.
func (p *Problem) members() float64 { return math.Pow(float64(p.spread()), float64(len(p.Family))) }

// axisValues returns n values on each space and time axis, then the family's samples.
func (p *Problem) axisValues(n int) [][]float64 {
	var values [][]float64
	for _, a := range p.coordinates() {
		values = append(values, Linspace(a.Min, a.Max, n))
	}
	for _, a := range p.Family {
		values = append(values, a.Spread(p.spread()))
	}
	return values
}

// perAxis returns how many points on each of so many axes make a mesh of at most total points.
func perAxis(total float64, axes int) int {
	return int(math.Pow(total, 1/float64(axes)) * (1 + operationError))
}

func symbolsOf(axes []Axis) (symbols []expr.Symbol) {
	for _, a := range axes {
		symbols = append(symbols, a.Symbol())
	}
	return symbols
}

func boxOf(axes []Axis) (box expr.Box) {
	for _, a := range axes {
		box = append(box, expr.Between(a.Min, a.Max))
	}
	return box
}
