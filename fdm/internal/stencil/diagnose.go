package stencil

import (
	"fmt"
	"math"

	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

const (
	// A diffusivity may be negative by backwardOvershoot of the greatest while steps
	// still succeed, and by backwardRounding once they fail.
	backwardOvershoot, backwardRounding = 0.02, model.Rounding
	// negativeRadicand is the share of its largest value by which one may pass zero.
	negativeRadicand = 1e-3
	// blowUpGrowth, in the last half of the time run, is a blow-up.
	blowUpGrowth = 1e3
	// So is an outward rate that would add blowUpRate times the peak in the whole time.
	blowUpRate = 1e6
	// A step that vanishes when an axis is down to collapsed of its length is put down to that.
	collapsed = 1e-3
)

func (s *simulation) breakdown(format string, args ...any) error {
	return run.Breakdown{T: s.now(), Cause: fmt.Errorf(format, args...)}
}

// checkState refuses a state that diffuses backward, by more than a share of
// the greatest diffusivity, or that takes a root of a negative number.
func (s *simulation) checkState(spectrum spectrum, share float64) error {
	if s.plan.AllowUnstable {
		return nil
	}
	if err := s.checkLengths(0); err != nil {
		return err
	}
	if least := spectrum.leastDiffusivity; least.Lo < -share*spectrum.greatestDiffusivity-run.Tiny {
		return run.Breakdown{T: s.now(), Cause: s.solver.model.Backward("", s.now(), s.system.where(" at ", least.LoAt))}
	}
	for i, r := range spectrum.radicands {
		e := s.phase.Laws.Radicands[i]
		s.largestRadicand[e] = max(s.largestRadicand[e], r.Hi)
		if r.Lo < -negativeRadicand*s.largestRadicand[e] {
			return s.breakdown("by t = %.5g%s, the equations take a root or fractional power of a negative number (%.3g); use max(0, ...) or abs(...) if that is meant",
				s.now(), s.system.where(", at ", r.LoAt), r.Lo)
		}
	}
	return nil
}

// diagnose explains why no step can be taken from the current state.
func (s *simulation) diagnose() error {
	g, it := s.grid, &s.integration
	if err := s.checkLengths(collapsed); err != nil {
		return err
	}
	blowUp := func(species, at int) error {
		return s.breakdown("the solution blows up at t = %.5g%s, where %s has reached %.3g; end t before then, or check the signs of the reaction terms",
			s.now(), s.system.where(", near ", at), s.problem.Species[species].Name, g.Field(it.U, species)[at])
	}
	species, at, growth := 0, g.First, 0.0
	for i := range s.outputs.species {
		size, place := g.Extremes(g.Field(it.U, i)).Magnitude()
		if earlier := s.earlierSize(i); earlier > 0 && size > growth*earlier {
			species, at, growth = i, place, size/earlier
		}
	}
	if growth > blowUpGrowth {
		return blowUp(species, at)
	}
	rates, fastest := s.system.newState(), 0.0
	it.Combine(rates, min(it.T+8*it.Shortest(), it.Span), it.U, 1, 0)
	for n, v := range rates {
		if !numeric.Finite(v) {
			return s.breakdown("the equation of %s has no finite value at t = %.5g%s; check for a division by zero, or a root or logarithm of a negative number",
				s.problem.Species[n/g.Size].Name, s.now(), s.system.where(", ", n%g.Size))
		}
		if relative := math.Abs(v) / s.accuracy.species[n/g.Size].floor; relative > fastest {
			fastest, species, at = relative, n/g.Size, n%g.Size
		}
	}
	if rate := g.Field(rates, species)[at]; math.Abs(rate)*s.problem.Time.Length() > blowUpRate*s.accuracy.species[species].decay.Peak && rate*g.Field(it.U, species)[at] > 0 {
		return blowUp(species, at)
	}
	return s.breakdown("the time step vanishes at t = %.5g: %s changes too abruptly%s; the solution may blow up there, or a term may be singular or flip back and forth",
		s.now(), s.problem.Species[species].Name, s.system.where(" near ", at))
}

// earlierSize returns the magnitude of species i before the last half of the time run.
func (s *simulation) earlierSize(i int) (size float64) {
	start := s.recorder.Times[0]
	for k, t := range s.recorder.Times {
		if t-start <= (s.now()-start)/2 {
			size = max(size, s.grid.Largest(s.grid.Field(s.recorder.States[k], i)))
		}
	}
	return size
}
