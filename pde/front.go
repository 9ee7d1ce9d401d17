package pde

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A Front is the place where a species crosses a level. The zero Front follows
// the first species at half height. It is followed along the line in x
// through the middle of the other axes.
type Front struct {
	Species string  // "" for the first
	Level   float64 // 0 for midway between the states that the front joins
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
	p := s.Problem()
	index, err := p.find(f.Species)
	if err := cmp.Or(p.requireSingle(), err); err != nil {
		return tracker{}, err
	}
	if p.Steady() {
		return tracker{}, InputErrorf("a front is followed in time, and so not in %s", NoTime)
	}
	if p.Shaped() {
		return tracker{}, InputErrorf("a front is followed along a line across the rectangle, and so not in %s", Shape)
	}
	if f.Species == "" {
		index = max(p.firstField(), 0)
	}
	if !p.VariesInSpace(index) {
		return tracker{}, InputErrorf("%s depends on time alone, so it has no front", p.Outputs()[index])
	}
	tr := tracker{Front: f, s: s, p: p, index: index}
	tr.Species = p.Outputs()[index]
	if f.Level == 0 {
		// A computed level of 0 must not read as "midway" if it is passed on.
		tr.Level = cmp.Or(tr.halfHeight(), math.SmallestNonzeroFloat64)
	}
	return tr, nil
}

// halfHeight returns the value midway between the species' extremes from some time
// on: from when their range stops shrinking, so that a peak in the initial state
// does not count, or from the start if it never stops.
func (tr tracker) halfHeight() float64 {
	const (
		times, places = 33, 513
		steady        = 0.01 // the most that a settled range shrinks from one time to the next
		vanished      = 1e-6 // of the whole range; less is the error of a uniform state
	)
	x, t := tr.p.Space[0], tr.p.Time
	values := tr.line(Linspace(x.Min, x.Max, places), Linspace(t.Min, t.Max, times)...)
	later, extremes := make([]expr.Interval, times), expr.Between(math.Inf(1), math.Inf(-1))
	for j := times - 1; j >= 0; j-- {
		profile := values[j*places : (j+1)*places]
		extremes = expr.Between(min(extremes.Lo, slices.Min(profile)), max(extremes.Hi, slices.Max(profile)))
		later[j] = extremes
	}
	settled, least := 0, steady
	for j := 0; j+1 < times && later[j].Width() > vanished*later[0].Width(); j++ {
		if shrinks := 1 - later[j+1].Width()/later[j].Width(); shrinks < least {
			settled, least = j, shrinks
		} else if least < steady {
			break
		}
	}
	return later[settled].Middle()
}

// linePoints returns the points of the front's line at the given x and times.
func (tr tracker) linePoints(xs []float64, times ...float64) Points {
	values := [][]float64{xs}
	for _, a := range tr.p.Space[1:] {
		values = append(values, []float64{(a.Min + a.Max) / 2})
	}
	return Mesh(tr.p.Axes(), append(values, times)...)
}

// line evaluates the species at the linePoints. Beyond a moving end it has its value at that end.
func (tr tracker) line(xs []float64, times ...float64) []float64 {
	points := tr.linePoints(xs, times...)
	for n := 0; n < len(times) && tr.p.Moving(); n++ {
		a := SpaceAt(tr.s, Points{expr.T.Name: times[n : n+1]})[0]
		for j, x := range xs {
			points[a.Name][n*len(xs)+j] = a.clamp(x)
		}
	}
	return tr.s.Eval(points)[tr.index]
}

// A crossing is a pair of neighbouring samples on the two sides of the level.
type crossing struct {
	above, below float64 // their x
}

// rises reports whether the species grows with x there.
func (c crossing) rises() bool { return c.below < c.above }

// crossings returns the crossings at time t, from the end that the Front prefers.
func (tr tracker) crossings(t float64) (found []crossing) {
	const samples = 2049
	xs := Linspace(tr.p.Space[0].Min, tr.p.Space[0].Max, samples)
	if !tr.Leftmost {
		slices.Reverse(xs)
	}
	u := tr.line(xs, t)
	for j := range samples - 1 {
		switch this, next := u[j] > tr.Level, u[j+1] > tr.Level; {
		case this && !next:
			found = append(found, crossing{xs[j], xs[j+1]})
		case next && !this:
			found = append(found, crossing{xs[j+1], xs[j]})
		}
	}
	return found
}

// locate returns the x of a crossing at time t.
func (tr tracker) locate(c crossing, t float64) float64 {
	_, x := numeric.Bisect(c.above, c.below, func(x float64) bool { return tr.line([]float64{x}, t)[0] > tr.Level })
	return x
}

// position returns the x of the front at time t, or NaN if there is none.
func (tr tracker) position(t float64) float64 {
	found := tr.crossings(t)
	if len(found) == 0 {
		return math.NaN()
	}
	return tr.locate(found[0], t)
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
		err = tr.neverCrosses()
	}
	return t, x, err
}

func (tr tracker) neverCrosses() error {
	return InputErrorf("%s never crosses %.4g; choose another Level", tr.Species, tr.Level)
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
