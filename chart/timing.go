package chart

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// A timing chooses the times of an animation's frames.
type timing struct {
	span        pde.Axis
	least, most int // intervals between frames
	motions     []*motion
	stored      [][]float64 // for each solution that has them, the times of its computed states
	pinned      []float64   // times that were asked for
}

// A stepped solution has states that were computed at sorted times, and interpolates between them.
type stepped interface{ Times() []float64 }

// times returns the fewest frames that follow every motion, or else the most allowed.
func (t timing) times() []float64 {
	for n := t.least; ; n *= 2 {
		times := t.snapped(n)
		missed := slices.ContainsFunc(t.motions, func(m *motion) bool { return !m.followedBy(times) })
		if !missed || 2*n > t.most {
			return times
		}
	}
}

// snapped returns the ends of n even intervals, each moved to the nearest computed
// state where those are dense enough, and the pinned times. Solutions store
// different times; the one with the fewest interpolates worst, so it decides.
func (t timing) snapped(n int) []float64 {
	// widestGap, in intervals, keeps an animation from becoming visibly jerky.
	const widestGap = 1.5
	times := pde.Linspace(t.span.Min, t.span.Max, n+1)
	var stored []float64
	if len(t.stored) > 0 {
		stored = slices.MinFunc(t.stored, func(a, b []float64) int { return cmp.Compare(len(a), len(b)) })
	}
	for i := 1; i < n; i++ {
		k, _ := slices.BinarySearch(stored, times[i])
		if k == 0 || k == len(stored) || stored[k]-stored[k-1] > widestGap*t.span.Length()/float64(n) {
			continue
		}
		times[i] = nearest(stored[k-1:k+1], times[i])
	}
	times = append(times, t.pinned...)
	slices.Sort(times)
	return slices.CompactFunc(times, t.same)
}

// same reports whether two times differ only by rounding.
func (t timing) same(a, b float64) bool { return math.Abs(a-b) <= 1e-12*t.span.Length() }

func nearest(values []float64, to float64) float64 {
	return slices.MinFunc(values, func(a, b float64) int { return cmp.Compare(math.Abs(a-to), math.Abs(b-to)) })
}

// A motion measures how much a solution changes at some places, as its total
// variation in time. Frames that skip or alias an oscillation show less of it.
type motion struct {
	eval   func(pde.Points) [][]float64
	places pde.Points
	needed []float64 // for each species, the variation that frames must show
}

const (
	// motionPlaces is enough to meet what goes on in a twentieth of the domain.
	motionPlaces = 64
	// motionSamples is twice the most intervals of any animation.
	motionSamples = 640
	// missedShare of a sine's variation is lost at four frames a period. With
	// fewer, the direction of a wave is unclear.
	missedShare = 0.1
	// faintShare of a species' range, at each place, can be missed unnoticed.
	faintShare = 0.05
	// noiseShare of a species' magnitude may be the solver's own error.
	noiseShare = 1e-6
)

// newMotion samples at random, so that no period can hide between the samples.
func newMotion(eval func(pde.Points) [][]float64, span pde.Axis, others []pde.Axis) *motion {
	random := rand.New(rand.NewPCG(1, 1))
	stratified := func(a pde.Axis, n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = a.Min + a.Length()*(float64(i)+random.Float64())/float64(n)
		}
		return values
	}
	m := &motion{eval: eval, places: pde.Points{}}
	for _, a := range others {
		m.places[a.Name] = figure.Pick(stratified(a, motionPlaces), random.Perm(motionPlaces))
	}
	for _, values := range m.sample(stratified(span, motionSamples)) {
		var e figure.Extent
		e.Add(values...)
		total, unnoticed := variation(values), max(faintShare*(e.Max-e.Min), noiseShare*max(-e.Min, e.Max))
		m.needed = append(m.needed, total-max(missedShare*total, unnoticed))
	}
	return m
}

// sample returns each species at all the places, time after time.
func (m *motion) sample(times []float64) [][]float64 {
	points := pde.Points{}
	for name, column := range m.places {
		points[name] = slices.Repeat(column, len(times))
	}
	for j := range times {
		inFrame(points, pde.Points{expr.T.Name: times}, j, motionPlaces)
	}
	return m.eval(points)
}

// variation returns the total variation of a sample, as a mean over the places.
func variation(values []float64) (mean float64) {
	for i := motionPlaces; i < len(values); i++ {
		change := math.Abs(values[i] - values[i-motionPlaces])
		if figure.Finite(change) {
			mean += change / motionPlaces
		}
	}
	return mean
}

func (m *motion) followedBy(times []float64) bool {
	for k, values := range m.sample(times) {
		if variation(values) < m.needed[k] {
			return false
		}
	}
	return true
}
