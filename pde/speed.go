package pde

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// clearance is the share of the x range within which a wall, or another front,
// is taken to disturb a front.
const clearance = 0.05

// Speed returns the speed at which the front has settled, positive towards
// greater x. It follows one front, also round a periodic axis, and fits a line to
// its position over the last quarter of the time that it spends clear of the
// ends. In two or three dimensions the speed is measured normal to the front.
func (f Front) Speed(s Solution) (float64, error) {
	const samples, fewest = 81, 5
	tr, err := f.on(s)
	if err != nil {
		return 0, err
	}
	ts := Linspace(tr.p.Time.Min, tr.p.Time.Max, samples)
	xs, crosses := tr.follow(ts)
	if !crosses {
		return 0, tr.neverCrosses()
	}
	first, last := tr.longestRun(xs)
	if last-first+1 < fewest {
		return 0, InputErrorf("the front of %s is not inside the domain for long enough to measure its speed; widen the domain, shorten the time, or follow the other front with Leftmost", tr.Species)
	}
	first = last - max(2, (last-first)/4)
	path := slices.Clone(xs[first : last+1])
	for j := 1; j < len(path); j++ {
		path[j] = path[j-1] + tr.p.Space[0].displacement(xs[first+j-1], xs[first+j])
	}
	_, speed := stat.LinearRegression(ts[first:last+1], path, nil, false)
	return speed * tr.obliquity(xs[last], ts[last]), nil
}

// displacement returns the shortest way from one place on the axis to another.
func (a Axis) displacement(from, to float64) float64 {
	if a.Periodic {
		return math.Remainder(to-from, a.Length())
	}
	return to - from
}

func (tr tracker) nearWall(x float64) bool {
	a := tr.p.Space[0]
	return !a.Periodic && min(x-a.Min, a.Max-x) < clearance*a.Length()
}

// follow returns the position of the front at each time, or NaN, and whether the
// level is ever crossed. The first front that is clear of the walls sets which way
// a front must face, so that the far edge of a spreading patch never takes over.
func (tr tracker) follow(ts []float64) (xs []float64, crosses bool) {
	xs = slices.Repeat([]float64{math.NaN()}, len(ts))
	var model *crossing
	for j, t := range ts {
		found := tr.crossings(t)
		crosses = crosses || len(found) > 0
		i := slices.IndexFunc(found, func(c crossing) bool {
			return model == nil && !tr.nearWall(c.above) || model != nil && c.rises() == model.rises()
		})
		if i >= 0 {
			model, xs[j] = &found[i], tr.locate(found[i], t)
		}
	}
	return xs, crosses
}

// longestRun returns the first and last of the longest series of positions that
// belong to one undisturbed front.
func (tr tracker) longestRun(xs []float64) (first, last int) {
	axis := tr.p.Space[0]
	margin := clearance * axis.Length()
	step := func(j int) float64 { return axis.displacement(xs[j-1], xs[j]) }
	start := 0
	for j, x := range xs {
		switch {
		case math.IsNaN(x), tr.nearWall(x):
			start = j + 1
		case j > start+1 && math.Abs(step(j)-step(j-1)) > margin: // another crossing takes over
			start = j
		case j-start >= last-first:
			first, last = start, j
		}
	}
	// A front that ends away from the walls has met another, which hastened it.
	if end := last; end+1 < len(xs) && !tr.nearWall(xs[end+1]) {
		for last > (first+end+1)/2 && math.Abs(axis.displacement(xs[last], xs[end])) < margin {
			last--
		}
	}
	return first, last
}

// obliquity returns the cosine of the angle between the x axis and the normal of
// the front at x.
func (tr tracker) obliquity(x, t float64) float64 {
	const spacing = 1e-3 // of the shortest axis, in the central differences
	if len(tr.p.Space) == 1 {
		return 1
	}
	h := spacing * slices.MinFunc(tr.p.Space, func(a, b Axis) int { return cmp.Compare(a.Length(), b.Length()) }).Length()
	gradient := make([]float64, len(tr.p.Space))
	for k, a := range tr.p.Space {
		pair := tr.linePoints([]float64{x, x}, t)
		at := pair[a.Name]
		at[0], at[1] = max(at[0]-h, a.Min), min(at[1]+h, a.Max)
		u := tr.s.Eval(pair)[tr.index]
		gradient[k] = (u[1] - u[0]) / (at[1] - at[0])
	}
	return math.Abs(gradient[0]) / floats.Norm(gradient, 2)
}
