package pde

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A Front is the place where a species crosses a level. The zero Front follows
// the first species at half height. In two dimensions it is followed along the
// line through the middle of the y range.
type Front struct {
	Species string  // "" for the first
	Level   float64 // 0 for midway between the species' extremes over space and time
	// Leftmost picks the crossing with the least x, where there are several,
	// instead of the greatest.
	Leftmost bool
}

// A tracker follows a Front in one solution.
type tracker struct {
	Front
	s     Solution
	p     *Problem
	index int
}

func (f Front) on(s Solution) (tracker, error) {
	tr := tracker{Front: f, s: s, p: s.Problem()}
	err := tr.p.requireSingle()
	if err != nil {
		return tr, err
	}
	if tr.index, err = tr.p.find(f.Species); err != nil {
		return tr, err
	}
	tr.Species = tr.p.Species[tr.index].Name
	if f.Level == 0 {
		x, t := tr.p.Space[0], tr.p.Time
		values := tr.line(Linspace(x.Min, x.Max, 513), 0, Linspace(t.Min, t.Max, 17)...)
		// A computed level of 0 must not read as "midway" if it is passed on.
		tr.Level = cmp.Or((slices.Min(values)+slices.Max(values))/2, math.SmallestNonzeroFloat64)
	}
	return tr, nil
}

// line evaluates the species along x, at dy from the middle of the y range.
func (tr tracker) line(xs []float64, dy float64, times ...float64) []float64 {
	values := [][]float64{xs}
	for _, y := range tr.p.Space[1:] {
		values = append(values, []float64{(y.Min+y.Max)/2 + dy})
	}
	return tr.s.Eval(Mesh(tr.p.Axes(), append(values, times)...))[tr.index]
}

// position brackets the crossing on ever finer samples. It is NaN if there is none.
func (tr tracker) position(t float64) float64 {
	xs := Linspace(tr.p.Space[0].Min, tr.p.Space[0].Max, 2049)
	if !tr.Leftmost {
		slices.Reverse(xs)
	}
	x := math.NaN()
	for range 4 {
		u := tr.line(xs, 0, t)
		j := slices.IndexFunc(u, func(v float64) bool { return (v > tr.Level) != (u[0] > tr.Level) })
		if j < 0 {
			break
		}
		x = xs[j-1] + (xs[j]-xs[j-1])*(tr.Level-u[j-1])/(u[j]-u[j-1])
		xs = Linspace(xs[j-1], xs[j], 33)
	}
	return x
}

// Position returns the x of the front at time t.
func (f Front) Position(s Solution, t float64) (float64, error) {
	tr, err := f.on(s)
	if err != nil {
		return 0, err
	}
	if err := tr.p.Time.require(t); err != nil {
		return 0, err
	}
	x := tr.position(t)
	if math.IsNaN(x) {
		return 0, InputErrorf("%s does not cross %.4g at t = %g; choose another time or Level, or widen the domain", tr.Species, tr.Level, t)
	}
	return x, nil
}

// Track returns the position of the front at n evenly spaced times, less those
// at which there is no front.
func (f Front) Track(s Solution, n int) (t, x []float64, err error) {
	tr, err := f.on(s)
	if err != nil {
		return nil, nil, err
	}
	for _, time := range Linspace(tr.p.Time.Min, tr.p.Time.Max, n) {
		if position := tr.position(time); !math.IsNaN(position) {
			t, x = append(t, time), append(x, position)
		}
	}
	if len(t) == 0 {
		err = InputErrorf("%s never crosses %.4g; choose another Level", tr.Species, tr.Level)
	}
	return t, x, err
}

// Speed returns the speed at which the front has settled, positive towards
// greater x. It is the least-squares slope of the position over the last
// quarter of the time that the front spends clear of the ends. In two
// dimensions it is measured normal to the front.
func (f Front) Speed(s Solution) (float64, error) {
	const samples, clearance = 81, 0.05
	tr, err := f.on(s)
	if err != nil {
		return 0, err
	}
	axis := tr.p.Space[0]
	margin := clearance * axis.Length()
	ts, xs, err := tr.Track(s, samples)
	if err != nil {
		return 0, err
	}
	// Follow one front, until it nears an end or another crossing takes over.
	nearEnd := func(x float64) bool { return x < axis.Min+margin || x > axis.Max-margin }
	var first, last int
	for start, j := 0, 0; j < len(xs); j++ {
		switch {
		case nearEnd(xs[j]):
			start = j + 1
		case j > start+1 && math.Abs(xs[j]-2*xs[j-1]+xs[j-2]) > margin:
			start = j
		case j-start >= last-first:
			first, last = start, j
		}
	}
	if last-first < 4 {
		return 0, InputErrorf("the front of %s is not inside the domain for long enough to measure its speed; widen the domain or shorten the time", tr.Species)
	}
	first = last - max(2, (last-first)/4)
	_, speed := stat.LinearRegression(ts[first:last+1], xs[first:last+1], nil, false)
	if len(tr.p.Space) == 2 {
		h, x, t := 1e-3*min(axis.Length(), tr.p.Space[1].Length()), xs[last], ts[last]
		across := tr.line([]float64{x - h, x + h}, 0, t)
		ux, uy := across[1]-across[0], tr.line([]float64{x}, h, t)[0]-tr.line([]float64{x}, -h, t)[0]
		speed *= math.Abs(ux) / math.Hypot(ux, uy)
	}
	return speed, nil
}

// PhaseError returns the position of the front in s less that in the reference
// at time t, both at the reference's level.
func (f Front) PhaseError(s, reference Solution, t float64) (float64, error) {
	tr, err := f.on(reference)
	if err != nil {
		return 0, err
	}
	want, err := tr.Position(reference, t)
	if err != nil {
		return 0, err
	}
	got, err := tr.Position(s, t)
	return got - want, err
}
