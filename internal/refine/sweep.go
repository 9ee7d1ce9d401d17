package refine

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/numeric"
)

// Unknown is the relative error of a result that could not be checked.
const Unknown = 1

// A Sweep samples a function of one parameter until interpolation between the
// samples is accurate. It halves each gap until the member in the middle is what
// the others predicted.
type Sweep[M any] struct {
	// Solve returns the members at some values of the parameter.
	Solve func(knots []float64) ([]M, error)
	// Miss returns how far interpolation between the Members is from another one.
	Miss func(knot float64, member M) float64
	// Hidden reports whether something is known to happen between two knots that
	// their members do not show.
	Hidden func(lo, hi float64) bool

	Knots   []float64 // sorted
	Members []M
	gaps    []gap
}

// A gap lies between two members, with the error that interpolation may leave in it.
type gap struct{ lo, hi, err float64 }

func (g gap) width() float64 { return g.hi - g.lo }

const (
	firstMembers = 5
	// batch is the most gaps that are halved at a time.
	batch = 8
	// equalWidth is the share of the widest gap above which another is its equal.
	equalWidth = 0.9
	// Halving a gap gains 2^8 for a smooth function, but 2 at a kink. Once an error
	// under asymptotic has fallen by fastFall, the next is taken to fall by smoothGain.
	asymptotic, fastFall, smoothGain = 0.1, 16, 8
)

// Begin solves for the first members, from lo to hi.
func (s *Sweep[M]) Begin(lo, hi float64) (err error) {
	for i := range firstMembers {
		s.Knots = append(s.Knots, lo+(hi-lo)*float64(i)/(firstMembers-1))
	}
	for i, knot := range s.Knots[1:] {
		s.gaps = append(s.gaps, gap{s.Knots[i], knot, Unknown})
	}
	s.Members, err = s.Solve(s.Knots)
	return err
}

// Error returns the largest error of interpolation in any gap.
func (s *Sweep[M]) Error() float64 {
	return slices.MaxFunc(s.gaps, func(g, h gap) int { return cmp.Compare(g.err, h.err) }).err
}

// Refine halves a few of the gaps whose error is not allowed: the widest first,
// which keeps the spacing even. When none is left, it makes a spot check.
func (s *Sweep[M]) Refine(allowed float64) error {
	slices.SortStableFunc(s.gaps, func(g, h gap) int {
		return cmp.Or(cmp.Compare(numeric.Indicator(h.err > allowed), numeric.Indicator(g.err > allowed)), cmp.Compare(float32(h.width()), float32(g.width())))
	})
	var middles []float64
	for _, g := range s.gaps[:min(len(s.gaps), batch)] {
		if g.err > allowed && g.width() > equalWidth*s.gaps[0].width() {
			middles = append(middles, (g.lo+g.hi)/2)
		}
	}
	members, err := s.Solve(middles)
	if err != nil {
		return err
	}
	for i, m := range members {
		g, miss := s.gaps[i], s.Miss(middles[i], m)
		if g.err < asymptotic && miss < g.err/fastFall {
			miss /= smoothGain
		}
		s.gaps[i] = s.newGap(g.lo, middles[i], miss)
		s.gaps = append(s.gaps, s.newGap(middles[i], g.hi, miss))
	}
	for i, m := range members {
		at, _ := slices.BinarySearch(s.Knots, middles[i])
		s.Knots, s.Members = slices.Insert(s.Knots, at, middles[i]), slices.Insert(s.Members, at, m)
	}
	if s.Error() > allowed {
		return nil
	}
	return s.spotCheck()
}

func (s *Sweep[M]) newGap(lo, hi, err float64) gap {
	if s.Hidden(lo, hi) {
		err = Unknown
	}
	return gap{lo, hi, err}
}

// spotCheck tests the widest gap off its middle, since evenly spaced members can
// agree through a period or a symmetry. Every gap that wide answers for the miss.
func (s *Sweep[M]) spotCheck() error {
	widest := slices.MaxFunc(s.gaps, func(g, h gap) int { return cmp.Compare(g.width(), h.width()) })
	knot := widest.lo + widest.width()/math.Phi
	members, err := s.Solve([]float64{knot})
	if err != nil {
		return err
	}
	miss := s.Miss(knot, members[0])
	for i, g := range s.gaps {
		if g.width() > equalWidth*widest.width() {
			s.gaps[i].err = max(g.err, miss)
		}
	}
	return nil
}
