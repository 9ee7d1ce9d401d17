package search

import (
	"slices"

	"github.com/rdlab-go/rdlab/pinnlib/internal/model"
)

const (
	firstWindows = 5  // Each then has a fair share of the budget.
	mostWindows  = 20 // More would leave each too little.
	// trialRounds is how long a window is trained before it may be halved.
	trialRounds = 5
	// inheritedGrowth is the factor by which a window's error may exceed that of the
	// window before, without the fault being its own.
	inheritedGrowth = 5
	// mostTightening bounds the factor by which an early window must beat the target,
	// since its errors grow in the later ones.
	mostTightening = 4
)

// windows cuts time into spans that are shorter where the solution changes fast.
func (s *search) windows(n model.Network) (starts []start) {
	times, path := s.task.Judge.Times(), s.task.Judge.PathLength()
	span := s.task.Problem.Time
	window := span
	for i, t := range times {
		// The spans are equal in the mean of two measures: the path, and time itself.
		progress := (path[i] + (t-span.Min)/span.Length()) / 2
		if progress >= float64(len(starts)+1)/firstWindows || i == len(times)-1 {
			window.Max = t
			starts = append(starts, start{network: n, window: window})
			window.Min = t
		}
	}
	return starts
}

// march trains a network for each window in turn, from the end of the one before,
// and halves a window that stays far off. It returns nil if it is interrupted.
func (s *search) march(starts []start) (pieces model.Pieces) {
	var before *model.Piece
	inherited := 0.0
	for len(starts) > 0 {
		from := starts[0]
		if from.weights == nil && before != nil {
			from = resume(before, from.window) // Its fronts are as sharp as these will be.
		}
		c, left, spent := s.newCandidate(from, before), float64(len(starts)), s.task.Budget.spent()
		v := c.validator
		v.target /= min(left, mostTightening)
		c.deadline = spent + (trainingShare-spent)/left
		times := v.whole.Times()
		tooLong := func() bool {
			failed := (c.rounds == trialRounds || !c.mayStep()) && s.needsWindows(v.bestError) && v.bestError.Worst() > inheritedGrowth*inherited
			return failed && s.mayStep() && len(times) > 1 && len(pieces)+len(starts) < mostWindows
		}
		for c.rounds == 0 || !v.passed && c.mayStep() && !tooLong() {
			c.round()
		}
		c.trainer.close()
		if v.best == nil || s.ctx.Err() != nil {
			return nil
		}
		if tooLong() {
			first, second, middle := from.window, from.window, times[len(times)/2-1]
			first.Max, second.Min = middle, middle
			starts = slices.Concat([]start{{network: from.network, window: first}, {network: from.network, window: second}}, starts[1:])
			continue
		}
		s.log.Notef("Up to t = %.4g: %s", from.window.Max, c.summary())
		starts, pieces, before, inherited = starts[1:], append(pieces, v.best), v.best, v.bestError.RMS
	}
	return pieces
}
