package stencil

import (
	"cmp"
	"math"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/pde"
)

// accuracy holds the weights by which the errors of steps are measured. An error e
// in a value u counts as e / (tolerance (|u| + floor)).
//
// An offset tightens the tolerance, so that errors are small beside the range. The
// floor is a share of the species' largest magnitude so far. If the species might
// grow again, it is a share of its present magnitude, so that it keeps its digits
// however far it decays.
type accuracy struct {
	grid    *grid.Grid
	plan    *run.Plan
	species []speciesAccuracy
}

type speciesAccuracy struct {
	extent       run.Extent // as last inspected
	decay        run.Decay
	expected     float64 // the range that the run is expected to have
	startsAtZero bool    // or is algebraic, and so may start as mere noise
	auxiliary    bool    // its errors are those of other species' derivatives, and do not count

	followed bool    // the floor follows the present magnitude
	fades    bool    // an earlier run found that it need not follow far
	share    float64 // of the present magnitude, for the floor
	noise    float64 // that rounding in the rate can leave in it now

	floor, tolerance float64
}

const (
	// absoluteShare of the peak is the floor of a species that cannot grow again, and
	// followingShare of the present magnitude that of one which can.
	absoluteShare, followingShare = 0.3, 0.1
	// fadingShare of the peak is as far as a species is followed that is known to fade.
	fadingShare = 1e-3
	// startingShare of its expected range is the scale of a species that has yet to move.
	startingShare = 0.01
	// unknownSize is the first guess at the range of a species that starts at zero.
	unknownSize = 1e-3
	// offsetMargin is the ratio of magnitude to range from which an offset counts.
	offsetMargin = 4
	// noiseMargin keeps the tolerated error above the noise of rounding.
	noiseMargin = 10
)

// begin sets the weights for the first state.
func (a *accuracy) begin(species []pde.Species, u []float64, canRegrow bool) {
	g, plan := a.grid, a.plan
	a.species = make([]speciesAccuracy, len(species))
	for i := range a.species {
		s, e := &a.species[i], g.Extremes(g.Field(u, i))
		s.extent = run.Extent{Lo: e.Lo, Hi: e.Hi}
		s.decay.Observe(s.extent.Magnitude(), 0)
		s.followed, s.share, s.auxiliary = canRegrow, followingShare, species[i].Auxiliary()
		s.startsAtZero, s.expected = s.decay.Peak == 0 || species[i].Algebraic, cmp.Or(s.decay.Peak, unknownSize)
		if plan.Expected != nil && !s.auxiliary {
			s.expected, s.fades = plan.Expected[i].Range(), plan.Expected[i].Fades && plan.Floor == 0
		}
	}
	a.update(u)
}

// span returns the smaller of the range and the magnitude so far.
func (s *speciesAccuracy) span() float64 {
	return min(s.decay.Peak, s.extent.Hi-s.extent.Lo+s.decay.Peak-s.extent.Magnitude())
}

// scale returns the size against which species i is recorded.
func (a *accuracy) scale(i int) float64 {
	s := &a.species[i]
	rounding := noiseMargin * max(numeric.Epsilon*s.decay.Peak, s.extent.Noise) / min(a.plan.Detail, 1)
	return max(s.span(), startingShare*s.expected, rounding)
}

// update adapts the weights to the state after a step.
func (a *accuracy) update(u []float64) {
	depth := cmp.Or(a.plan.Floor, 1)
	for i := range a.species {
		s, now := &a.species[i], a.grid.Largest(a.grid.Field(u, i))
		s.decay.Observe(now, s.noise)
		scale := max(s.span(), depth*startingShare*s.expected)
		size := s.decay.Peak
		if s.startsAtZero {
			size = max(size, scale)
		}
		s.floor = absoluteShare * size
		if s.followed {
			s.floor = depth * s.share * max(now, size-s.decay.Peak, numeric.Indicator(s.fades)*fadingShare*s.decay.Peak)
		}
		s.tolerance = max(a.plan.Tol*min(1, offsetMargin*scale/(size+run.Tiny)), min(a.plan.Tol, noiseMargin*numeric.Epsilon))
		if size == 0 {
			s.tolerance = a.plan.Tol
		}
		noisy := noiseMargin * s.noise / s.tolerance
		if !s.startsAtZero {
			noisy = min(noisy, absoluteShare*size)
		}
		s.floor = max(s.floor, noisy) + run.Tiny
	}
}

// forget measures the species from the state u on, as if there had been none before.
func (a *accuracy) forget(u []float64) {
	for i := range a.species {
		s, e := &a.species[i], a.grid.Extremes(a.grid.Field(u, i))
		s.extent.Lo, s.extent.Hi = e.Lo, e.Hi
		s.decay = run.Decay{}
		s.decay.Observe(s.extent.Magnitude(), 0)
		if a.plan.Expected == nil && !s.startsAtZero {
			s.expected = s.decay.Peak
		}
	}
}

// inspect brings the extents up to date.
func (a *accuracy) inspect(u []float64) (now []grid.Extremes) {
	for i := range a.species {
		s, e := &a.species[i], a.grid.Extremes(a.grid.Field(u, i))
		s.extent.Lo, s.extent.Hi = min(s.extent.Lo, e.Lo), max(s.extent.Hi, e.Hi)
		s.decay.Peak, now = max(s.decay.Peak, s.extent.Magnitude()), append(now, e)
	}
	return now
}

// stopFollowing makes all errors absolute again, and reports whether any were not.
func (a *accuracy) stopFollowing(u []float64) (changed bool) {
	for i := range a.species {
		s := &a.species[i]
		if s.followed && s.floor < fadingShare*s.share*s.decay.Peak {
			s.followed, changed = false, true
		}
	}
	a.update(u)
	return changed
}

// norm returns the size of the error e in units of the tolerance: the root mean
// square, for the worst species.
func (a *accuracy) norm(e, u []float64) (worst float64) {
	for i := range a.species {
		s := &a.species[i]
		if s.auxiliary {
			continue
		}
		worst = max(worst, math.Sqrt(vector.RelativeSquares(a.grid.Field(e, i), a.grid.Field(u, i), s.floor)/float64(a.grid.Nodes()))/s.tolerance)
	}
	if math.IsNaN(worst) {
		return math.Inf(1)
	}
	return worst
}

// extents returns what the run found of each species.
func (a *accuracy) extents() (extents []run.Extent) {
	for _, s := range a.species {
		extents = append(extents, s.decay.Describe(s.extent))
	}
	return extents
}

// misjudged reports whether some species had far less range than was expected, so
// that its errors were judged too loosely.
func (a *accuracy) misjudged() bool {
	const margin = 10
	for _, s := range a.species {
		if span := s.span(); !s.auxiliary && span > noiseMargin*noiseMargin*max(s.extent.Noise, numeric.Epsilon*s.decay.Peak) && margin*span < startingShare*s.expected {
			return true
		}
	}
	return false
}
