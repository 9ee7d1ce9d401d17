package pde

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/numeric"
)

// At returns the first species at one point, given in the order of
// [Problem.Axes]: At(s, x, t). It is meant for notebooks, where a point outside
// the domain ends the cell with one message.
func At(s Solution, coordinates ...float64) float64 { return Values(s, coordinates...)[0] }

// Values is [At] for all species.
func Values(s Solution, coordinates ...float64) []float64 {
	return slices.Concat(s.Eval(Must(s.Problem().Point(coordinates...)))...)
}

// Point returns the one point with these coordinates, in the order of
// [Problem.Axes], if it lies in the domain.
func (p *Problem) Point(coordinates ...float64) (Points, error) {
	axes := p.Axes()
	if len(coordinates) != len(axes) {
		return nil, InputErrorf("a point of this problem has the coordinates (%s), but %d were given", strings.Join(axisNames(axes), ", "), len(coordinates))
	}
	point := Points{}
	for k, a := range axes {
		a = p.fullRange(a)
		if err := a.require(coordinates[k]); err != nil {
			return nil, err
		}
		point[a.Name] = []float64{a.clamp(coordinates[k])}
	}
	return point, p.requireInShape(point)
}

func axisNames(axes []Axis) []string {
	names := make([]string, len(axes))
	for k, a := range axes {
		names[k] = a.Name
	}
	return names
}

// samePlace is the share of an axis within which two places are taken as one, as
// a typed 0.3 and a computed 3*0.1 are.
const samePlace = 1e-9

func (a Axis) clamp(v float64) float64 { return min(max(v, a.Min), a.Max) }

// Contains reports whether v lies on the axis, up to rounding.
func (a Axis) Contains(v float64) bool {
	slack := samePlace * a.Length()
	return a.Min-slack <= v && v <= a.Max+slack
}

func (a Axis) require(v float64) error {
	if !a.Contains(v) {
		return InputErrorf("%s = %g is outside its range, from %g to %g", a.Name, v, a.Min, a.Max)
	}
	return nil
}

// requireRange refuses an axis that is empty or endless.
func (a Axis) requireRange() error {
	if !(a.Length() > 0) || !numeric.Finite(a.Length()) {
		return InputErrorf("the range of %s must be finite, with Min below Max", a.Name)
	}
	return nil
}

// find returns the index of a species, where "" is the first.
func (p *Problem) find(species string) (int, error) {
	if species == "" {
		return 0, nil
	}
	names := p.Outputs()
	if i := slices.Index(names, PlainName(species)); i >= 0 {
		return i, nil
	}
	return 0, InputErrorf("there is no species %s; the problem has %s", species, strings.Join(names, ", "))
}

// requireSingle refuses a family.
func (p *Problem) requireSingle() error {
	if len(p.Family) > 0 {
		return InputErrorf("the problem is a family over %s; fix a value first, with pde.Member for a solution or With for a problem", p.Family[0].Name)
	}
	return nil
}

// Member returns one solution of a family: s with a parameter fixed at value.
func Member(s Solution, name string, value float64) (Solution, error) {
	p, name := s.Problem(), PlainName(name)
	k := slices.Index(axisNames(p.Family), name)
	if k < 0 {
		return nil, InputErrorf("%s has no range in this problem, so the solution does not cover other values of it", name)
	}
	if err := p.Family[k].require(value); err != nil {
		return nil, err
	}
	p, err := p.With(name, value)
	if err != nil {
		return nil, err
	}
	return member{s, p, Param{name, value}}, nil
}

type member struct {
	Solution
	problem *Problem
	fixed   Param
}

func (m member) Problem() *Problem { return m.problem }

func (m member) Eval(points Points) [][]float64 { return m.Solution.Eval(m.inFamily(points)) }

func (m member) EvalErrors(points Points) [][]float64 {
	return ValueErrors(m.Solution, m.inFamily(points))
}

// inFamily adds the fixed parameter to the points.
func (m member) inFamily(points Points) Points {
	points = maps.Clone(points)
	points[m.fixed.Name] = slices.Repeat([]float64{m.fixed.Value}, points.Len())
	return points
}

// Norms measures the difference between two solutions in one species.
type Norms struct {
	Species    string
	RMS, Max   float64 // absolute
	RelativeL2 float64 // RMS over the RMS of the reference
	Scale      float64 // the largest magnitude of the reference
}

// Errors compares s with a reference, such as [Exact] or a finer solution, over
// the [Problem.ScoringGrid].
func Errors(s, reference Solution) ([]Norms, error) {
	return compare(s, reference, s.Problem().ScoringGrid())
}

// ErrorsAt is [Errors] at one time, on 1001 points in one dimension, 101 a side in two and 22 in three.
func ErrorsAt(s, reference Solution, t float64) ([]Norms, error) {
	p := s.Problem()
	const mostIntervals, cells = 1000, 10_000 // on one axis, and in all
	n := 1 + min(mostIntervals, perAxis(cells, max(len(p.Space), 1)))
	points, err := p.snapshot(t, func(a Axis) []float64 { return Linspace(a.Min, a.Max, n) })
	if err != nil {
		return nil, err
	}
	return compare(s, reference, points)
}

// snapshot returns a mesh over space at time t.
func (p *Problem) snapshot(t float64, along func(Axis) []float64) (Points, error) {
	if err := p.requireSingle(); err != nil {
		return nil, err
	}
	if err := p.requireTime(t); err != nil {
		return nil, err
	}
	var values [][]float64
	for _, a := range p.Space {
		values = append(values, along(a))
	}
	return Mesh(p.Axes(), append(values, []float64{t})...), nil
}

func compare(s, reference Solution, points Points) ([]Norms, error) {
	p, q := s.Problem(), reference.Problem()
	points = p.Within(points)
	if len(p.Space) != len(q.Space) {
		return nil, InputErrorf("a %d-D solution cannot be compared with a %d-D one", len(p.Space), len(q.Space))
	}
	for _, a := range q.Axes() {
		if v, fixed := p.Param(a.Name); fixed {
			points[a.Name] = slices.Repeat([]float64{v}, points.Len())
		}
		a = q.fullRange(a)
		if points[a.Name] == nil || !a.Contains(slices.Min(points[a.Name])) || !a.Contains(slices.Max(points[a.Name])) {
			return nil, InputErrorf("the reference, with %s from %g to %g, does not cover the solution", a.Name, a.Min, a.Max)
		}
	}
	for _, a := range p.Family {
		if !slices.Contains(axisNames(q.Family), a.Name) {
			return nil, InputErrorf("the solution is a family over %s and the reference is not; fix a value with pde.Member", a.Name)
		}
	}
	if slices.Contains(q.Contains(points), false) {
		return nil, InputErrorf("the shape of the reference does not cover the solution")
	}
	points = withinEnds(points, s, reference)
	got, want := s.Eval(points), reference.Eval(points)
	norms := make([]Norms, len(p.Species))
	for i, species := range p.Species {
		k, err := q.find(species.Name)
		if err != nil {
			return nil, err
		}
		if _, isExact := reference.(exactSolution); isExact && !q.Species[k].Exact.Given() {
			return nil, InputErrorf("%s has no exact solution; state one, or compare with another solution", species.Name)
		}
		n := Norms{Species: species.Name}
		var squares, size float64
		for j, w := range want[k] {
			d := got[i][j] - w
			squares, size = squares+d*d, size+w*w
			n.Max, n.Scale = max(n.Max, math.Abs(d)), max(n.Scale, math.Abs(w))
		}
		n.RMS = math.Sqrt(squares / float64(points.Len()))
		if squares != 0 {
			n.RelativeL2 = math.Sqrt(squares / size)
		}
		norms[i] = n
	}
	return norms, nil
}
