package branch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/refine"
	"github.com/rdlab-go/rdlab/internal/steady"
	"github.com/rdlab-go/rdlab/pde"
)

// An Event is a bifurcation, with where it was bracketed on the level of its step.
type Event struct {
	pde.Event
	// Unrefined, if not nil, says why its error is above the tolerance.
	Unrefined error

	level   int
	bracket steady.Bracket
	turns   bool // The branch turns back here.
	rank    int  // of the eigenvalue that crosses, by falling real part
}

// Scale returns the size to which the error of an event's value is relative: the value, unless that is nearly zero.
func (j *Job) Scale(value float64) float64 {
	const leastShare = 0.01
	if j.logarithmic() {
		return value
	}
	return max(math.Abs(value), leastShare*math.Abs(j.To-j.From))
}

// among reports whether a value is one of some events' values.
func (j *Job) among(value float64, values []float64) bool {
	return slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v-value) <= j.StateTol()*j.Scale(v) })
}

// addEvents locates those between two stations. It reports whether the curve ends at one, which is at one of some values.
//
// The tangent turns back at a fold, where an eigenvalue changes sign too, and on the side
// branch of a pitchfork, where none does. Any other change in the number of unstable
// eigenvalues is a branch point if they are real, and else a Hopf point.
func (c *Curve) addEvents(j *Job, a, b station, ends []float64) bool {
	var events []Event
	fewer, more := min(a.unstable, b.unstable), max(a.unstable, b.unstable)
	if turnsBack(a, b) {
		e := Event{Event: pde.Event{Kind: pde.Fold}, turns: true}
		if fewer == more {
			e.Kind = pde.Crossing
		}
		events, fewer = append(events, j.locate(e, a, b)), more
	}
	for rank := fewer; rank < more; rank++ {
		if rank == fewer || !crossTogether(a, b, rank) {
			events = append(events, j.locate(Event{Event: pde.Event{Kind: pde.Crossing}, rank: rank}, a, b))
		}
	}
	l := j.levels[a.level]
	slices.SortFunc(events, func(e, f Event) int {
		return cmp.Compare(l.Distance(a.point, e.bracket.Root), l.Distance(a.point, f.bracket.Root))
	})
	for _, e := range events {
		if n := len(c.Events) - 1; n >= 0 && c.Events[n].Kind == e.Kind && !e.turns && math.Abs(c.Events[n].Value-e.Value) <= c.Events[n].Error+e.Error {
			continue
		}
		if !e.turns && math.IsNaN(e.Error) {
			c.Missed = cmp.Or(c.Missed, fmt.Errorf("the number of unstable modes changes near %.4g, but no event could be located: %w", e.Value, e.Unrefined))
			continue
		}
		if e.Kind == pde.Hopf && !l.model.Stated.HasRates() { // Nothing oscillates in a time that is made up.
			continue
		}
		// The state at an event has the stability of its more stable side.
		s := station{level: a.level, point: e.bracket.Root, unstable: e.rank, distance: b.distance}
		if e.turns {
			s.unstable = min(a.unstable, b.unstable)
		}
		c.Stopped = c.record(j, s)
		if c.Stopped != nil {
			return true
		}
		e.Point = len(c.Points) - 1
		c.Points[e.Point].Value, c.Events = e.Value, append(c.Events, e)
		if e.Kind == pde.Crossing && j.among(e.Value, ends) {
			return true
		}
	}
	return false
}

// together is the relative distance within which two eigenvalues are one multiple eigenvalue.
const together = 1e-4

// crossTogether reports whether an eigenvalue has the real part of the one before it, as in
// a complex pair or by a symmetry, at the station where both grow.
func crossTogether(a, b station, rank int) bool {
	if a.unstable < b.unstable {
		a = b
	}
	return real(a.spectrum.Values[rank-1]-a.spectrum.Values[rank]) <= together*real(a.spectrum.Values[rank])
}

// locate finds an event on the level of its step and on the one before, and then on finer
// ones until its value has converged.
func (j *Job) locate(e Event, a, b station) Event {
	const trustedOrder = 3.6 // as for a smooth solution
	e.level, e.Error = a.level, math.NaN()
	e.bracket = steady.Bracket{Ends: [2]steady.Point{a.point, b.point}}
	e.bracket, e.Unrefined = j.narrow(&e, e.level, e.bracket)
	if e.bracket.Root == nil {
		e.bracket.Root = a.point.Plus(0.5, b.point.Plus(-1, a.point))
	}
	e.Value = j.value(e.bracket.Root.Parameter())
	if e.Unrefined != nil {
		return e
	}
	var differences refine.Sequence
	for n := e.level - 1; ; n = max(n, e.level) + 1 {
		other, err := j.narrow(&e, n, e.bracket)
		if err != nil {
			e.Unrefined = err
			return e
		}
		value := j.value(other.Root.Parameter())
		differences = append(differences, refine.Difference{Size: math.Abs(value - e.Value), Refinement: 2})
		e.Error = differences.Last()
		if n > e.level {
			regularity := refine.Regularity{Order: min(trustedOrder, float64(j.Plan.Order))}
			if !j.levels[n].model.Smooth() {
				regularity = refine.Regularity{Order: 1, Erratic: 2}
			}
			e.Value, e.Error = value, differences.Error(regularity)
		}
		e.Error += bracketShare * j.Tol * j.Scale(e.Value)
		if math.Abs(e.Value) < e.Error/2 {
			e.Value = 0
		}
		if e.Error <= j.Tol*j.Scale(e.Value) {
			return e
		}
	}
}

// bracketShare of the tolerance goes to locating an event on one grid.
const bracketShare = 0.1

// narrow locates an event on level n, from a bracket on its own. It notes what the eigenvalues say of its kind.
func (j *Job) narrow(e *Event, n int, b steady.Bracket) (steady.Bracket, error) {
	l, err := j.level(n)
	if err != nil {
		return b, err
	}
	if n != e.level {
		from := j.levels[e.level]
		b = steady.Bracket{Ends: [2]steady.Point{l.take(b.Ends[0], from), l.take(b.Ends[1], from)}, Narrow: true}
	}
	share := b.Ends[0].Parameter()
	value := j.value(share)
	tol := math.Abs(j.share(value+bracketShare*j.Tol*j.Scale(value)) - share)
	b, err = l.Locate(b, tol, func(p, tangent steady.Point) (float64, error) {
		if e.turns {
			return tangent.Parameter(), nil
		}
		spectrum, err := l.Spectrum(p, e.rank+1, j.fastest)
		if err != nil || len(spectrum.Values) <= e.rank {
			return 0, cmp.Or(err, steady.ErrSpectrum)
		}
		mode := spectrum.Values[e.rank]
		e.Kind, e.Frequency = pde.Crossing, 0
		if math.Abs(imag(mode)) > together*spectrum.Rate {
			e.Kind, e.Frequency = pde.Hopf, math.Abs(imag(mode))
		}
		return real(mode), nil
	})
	if errors.Is(err, steady.ErrNotFound) {
		err = errors.New("the search for it does not converge")
	}
	return b, err
}
