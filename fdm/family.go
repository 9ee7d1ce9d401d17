package fdm

import (
	"math"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/pde"
)

// A family is solutions at sorted values of a parameter, interpolated in between.
type family struct {
	axis    pde.Axis
	knots   []float64 // those values, on the scale that they are interpolated in
	members []*Solution
	// between holds the absolute RMS error of that interpolation, for each species.
	between []float64
}

// knotOf returns a value of the parameter on the scale in which it is interpolated.
func (f *family) knotOf(value float64) float64 {
	value = min(max(value, f.axis.Min), f.axis.Max)
	if f.axis.Logarithmic() {
		return math.Log(value)
	}
	return value
}

// valueOf is the inverse of knotOf.
func (f *family) valueOf(knot float64) float64 {
	if f.axis.Logarithmic() {
		knot = math.Exp(knot)
	}
	return min(max(knot, f.axis.Min), f.axis.Max)
}

// combine interpolates what each member gives at the points, from up to so many
// members, with each weight passed through a function.
func (f *family) combine(points pde.Points, members int, weigh func(float64) float64, eval func(*Solution, pde.Points) [][]float64) [][]float64 {
	const negligible = 1e-14
	numbers, shares := make([][]int, len(f.members)), make([][]float64, len(f.members))
	var w numeric.Interpolant
	column := points[f.axis.Name]
	for i, v := range column {
		if i == 0 || v != column[i-1] {
			w = numeric.Interpolate(f.knots, f.knotOf(v), members)
		}
		for k, weight := range w.Weight[:w.N] {
			if m := w.Knot[k]; math.Abs(weight) > negligible {
				numbers[m], shares[m] = append(numbers[m], i), append(shares[m], weigh(weight))
			}
		}
	}
	values := make([][]float64, fieldCount(f.members[0].problem))
	for k := range values {
		values[k] = make([]float64, points.Len())
	}
	for m, member := range f.members {
		if len(numbers[m]) == 0 {
			continue
		}
		for k, part := range eval(member, points.Pick(numbers[m])) {
			for i, v := range part {
				values[k][numbers[m][i]] += shares[m][i] * v
			}
		}
	}
	return values
}

func unchanged(weight float64) float64 { return weight }

func (f *family) values(points pde.Points) [][]float64 {
	return f.combine(points, numeric.MaxKnots, unchanged, (*Solution).interpolate)
}

// errors adds to those of the members the change that interpolation from fewer of them makes.
func (f *family) errors(points pde.Points) [][]float64 {
	errs := f.combine(points, numeric.MaxKnots, math.Abs, (*Solution).errors)
	points = grid.FrameOf(f.members[0].problem).OnGrid(points, f.values)
	values := f.values(points)
	for _, fewer := range []int{numeric.MaxKnots - 1, numeric.MaxKnots - 2} {
		for k, column := range f.combine(points, fewer, unchanged, (*Solution).interpolate) {
			for i, v := range column {
				errs[k][i] += max(math.Abs(v-values[k][i]), f.between[k]) / 2
			}
		}
	}
	return errs
}
