package branch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/steady"
)

// A Curve is what has been followed of a branch.
type Curve struct {
	Points []Point
	Events []Event
	Notes  []string
	// Stopped, if not nil, says why the branch was left before its end.
	Stopped error
	// Missed, if not nil, says where an event may be missing.
	Missed error

	closed bool // It is a loop.
	// The parameter has stayed near the anchor for the idle length.
	anchor, idle float64
}

// A station is a point that steps may start from.
type station struct {
	level          int
	point, tangent steady.Point
	spectrum       steady.Spectrum
	unstable       int     // the number of eigenvalues that grow
	distance       float64 // from the point on the level before
}

// The lengths of steps, in which the range of the parameter and that of each species are 1.
const (
	firstStep, longestStep, shortestStep = 0.01, 0.1, 1e-8
	// parameterStep is the most by which one changes the parameter. Two events that undo each other within a step are missed.
	parameterStep = 1.0 / 40
	// The tangent may turn by sharpestTurn in a step, in radians, and the next step aims at half that.
	sharpestTurn = 0.3
	// Under cornerStep a turn is a corner of the branch, as equations with kinks have, and events coincide.
	cornerStep = 1e-4
	// mostPoints ends a branch that winds for ever.
	mostPoints = 2000
	// A branch has an asymptote if the parameter stays within that distance of an end of
	// the range that it nears at less than flatSlope, or of any value for a length of stagnation.
	asymptote, flatSlope, stagnation = 1e-3, 1e-2, 0.4
)

var (
	errLongStep = errors.New("the step is too long")
	errCoarse   = errors.New("the grid is too coarse")
)

// trace follows the curve from a station until it leaves the range, closes, or meets a
// branch point at one of some values.
func (j *Job) trace(start station, ends []float64) (c Curve) {
	here := start
	c.Stopped = c.record(j, here)
	for h := firstStep; c.Stopped == nil; {
		h = min(h, longestStep, parameterStep/math.Abs(here.tangent.Parameter()))
		next, turn, err := j.step(here, h)
		switch {
		case errors.Is(err, errCoarse):
			here, c.Stopped = j.promote(here)
			continue
		case errors.Is(err, errLongStep) && h > shortestStep:
			h /= 2
			continue
		case errors.Is(err, errLongStep):
			c.Stopped = errors.New("no step along it converges; it may end there, or the equations may be singular")
			return c
		case err != nil:
			c.Stopped = err
			return c
		}
		if len(c.Points) > 2 && j.passes(start, here, next) {
			next, c.Stopped = j.move(start, here.level)
			c.closed = true
		}
		if c.Stopped != nil || c.addEvents(j, here, next, ends) {
			return c
		}
		c.Stopped = cmp.Or(c.Stopped, c.record(j, next))
		if c.closed || c.ends(j, next, h) {
			return c
		}
		j.widenScales(next)
		here, h = next, h*min(2, sharpestTurn/2/turn)
		here.tangent = j.levels[here.level].Unit(here.tangent)
	}
	return c
}

// ends reports whether the branch goes no further than s, which a step of h has reached.
func (c *Curve) ends(j *Job, s station, h float64) bool {
	share, slope := s.point.Parameter(), s.tangent.Parameter()
	c.idle += h
	if math.Abs(share-c.anchor) > asymptote {
		c.anchor, c.idle = share, 0
	}
	end := max(math.Copysign(1, slope), 0)
	switch {
	case share == end:
	case math.Abs(share-end) < asymptote && math.Abs(slope) < flatSlope, c.idle > stagnation:
		c.Notes = append(c.Notes, fmt.Sprintf("the branch was left at %.4g, where the state goes on changing but the parameter hardly does", j.value(share)))
	case len(c.Points) > mostPoints:
		c.Stopped = fmt.Errorf("it has not left the range after %d points; it may be unbounded", mostPoints)
	default:
		return false
	}
	return true
}

func (c *Curve) record(j *Job, s station) error {
	p, err := j.levels[s.level].describe(s.point)
	if err == nil {
		p.Unstable, p.Error = s.unstable, s.distance
		c.Points = append(c.Points, p)
	}
	return err
}

// step predicts along the tangent, and corrects. A step that would leave the range lands on its end.
func (j *Job) step(from station, h float64) (next station, turn float64, err error) {
	l, normal := j.levels[from.level], from.tangent
	predicted := from.point.Plus(h, normal)
	end := min(max(predicted.Parameter(), 0), 1)
	lands := end != predicted.Parameter()
	if lands {
		h = (end - from.point.Parameter()) / normal.Parameter()
		predicted, normal = from.point.Plus(h, normal), l.ParameterAxis(normal.Parameter())
	}
	next = station{level: from.level, point: slices.Clone(predicted)}
	next.tangent, err = l.Correct(next.point, normal)
	if errors.Is(err, steady.ErrNotFound) {
		return next, 0, errLongStep
	} else if err != nil {
		return next, 0, err
	}
	if lands {
		next.point[len(next.point)-1] = end
	}
	turn = max(math.Acos(min(l.Dot(from.tangent, next.tangent), 1)), l.Distance(predicted, next.point)/h)
	if share := next.point.Parameter(); turn > sharpestTurn && h > cornerStep || share < 0 || share > 1 {
		return next, 0, errLongStep
	}
	if err := j.examine(&next); err != nil {
		return next, 0, err
	}
	// A fold changes the sign of one eigenvalue, and any other needs a step of its own.
	if change := next.unstable - from.unstable; turnsBack(from, next) && change*change > 1 && h > cornerStep {
		return next, 0, errLongStep
	}
	return next, min(turn, sharpestTurn), nil
}

func turnsBack(a, b station) bool { return a.tangent.Parameter()*b.tangent.Parameter() < 0 }

// move returns a station on another level.
func (j *Job) move(s station, to int) (station, error) {
	if to == s.level {
		return s, nil
	}
	l, err := j.level(to)
	if err != nil {
		return s, err
	}
	from := j.levels[s.level]
	s.level, s.point = to, l.take(s.point, from)
	s.tangent, err = l.Correct(s.point, l.take(s.tangent, from))
	return s, err
}

// promote moves a station to the next level, unless that is too costly for a whole branch.
func (j *Job) promote(s station) (station, error) {
	const mostCells = 4096 // on a side
	if cells := j.levels[s.level].plan.Spacings[0].Cells; cells >= mostCells {
		return s, fmt.Errorf("the state is too sharp there for %d cells; narrow the range", cells)
	}
	return j.move(s, s.level+1)
}

// StateTol returns the tolerance of the states on a branch. They are there to be drawn;
// only the events are refined to Tol.
func (j *Job) StateTol() float64 { return min(math.Sqrt(j.Tol), 1e-3) }

// examine finds the stability of a station, and returns errCoarse unless the level before
// agrees with it. A state may be resolved, as a uniform one is, when its modes are not.
func (j *Job) examine(s *station) error {
	const ofValue, ofRate = 0.05, 1e-3 // by which the two levels' rates of growth may differ
	l, before := j.levels[s.level], j.levels[s.level-1]
	if l.model.FrontCells(l.extents(s.point)) > float64(l.plan.Spacings[0].Cells) {
		return errCoarse
	}
	coarse, err := j.move(*s, s.level-1)
	if errors.Is(err, steady.ErrNotFound) {
		return errCoarse
	} else if err != nil {
		return err
	}
	s.distance = before.Distance(coarse.point, before.take(s.point, l))
	if s.distance > j.StateTol() {
		return errCoarse
	}
	spectrum, err := l.Spectrum(s.point, 0, j.fastest)
	if err != nil {
		return err
	}
	s.spectrum, s.unstable = spectrum, spectrum.Unstable()
	if s.unstable > 0 {
		j.fastest = real(spectrum.Values[0])
	}
	other, err := before.Spectrum(coarse.point, len(spectrum.Values), j.fastest)
	// Only the modes next to the imaginary axis bear on events.
	skip := max(s.unstable-1, 0)
	spectrum.Values, other.Values = spectrum.Values[skip:], other.Values[min(skip, len(other.Values)):]
	if err == nil && !spectrum.Near(other, ofValue, ofRate) {
		return errCoarse
	}
	return err
}

// passes reports whether the step from a to b goes through a station, in its direction.
func (j *Job) passes(s, a, b station) bool {
	const detour = 1.02 // The way by a point on an arc is this much longer than the chord, at the sharpest turn.
	l, from := j.levels[a.level], j.levels[s.level]
	p := l.take(s.point, from)
	return l.Distance(a.point, p)+l.Distance(p, b.point) < detour*l.Distance(a.point, b.point) && l.Dot(l.take(s.tangent, from), a.tangent) > 0
}

// widenScales makes each species' scale at least its range over the branch so far.
func (j *Job) widenScales(s station) {
	for k, e := range j.levels[s.level].extents(s.point) {
		j.seen[k] = run.Extent{Lo: min(j.seen[k].Lo, e.Lo), Hi: max(j.seen[k].Hi, e.Hi)}
		j.scales[k] = max(j.scales[k], j.seen[k].Hi-j.seen[k].Lo)
	}
}
