package search

import (
	"cmp"
	"math"
	"slices"
)

// A race may give up once its estimated work, or else the clock, has taken this
// share of the budget. The estimate decides on an idle machine, so that a seed
// gives the same network.
const (
	raceWorkShare  = 0.06
	raceClockShare = 0.4
)

// race gives each round to the most promising candidate, and returns the best. It
// ends when one passes, or when its share of the budget has left all far off.
func (s *search) race(starts []start) (leader *candidate) {
	var candidates []*candidate
	for _, from := range starts {
		candidates = append(candidates, s.newCandidate(from, nil))
	}
	leader = candidates[0]
	budget, work := s.task.Budget, 0.0
	for leader.rounds == 0 || !leader.validator.passed && s.mayStep() {
		shareSpent := work >= raceWorkShare*budget.Duration.Seconds() || budget.spent() >= raceClockShare
		if shareSpent && s.needsWindows(leader.validator.bestError) && !s.task.Constraints.Wave && leader.validator.best != nil {
			break
		}
		next := slices.MinFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.priority(leader), b.priority(leader)) })
		work += next.round()
		if next.validator.passed || next.validator.bestError.Rank() < leader.validator.bestError.Rank() {
			leader = next
		}
	}
	for _, c := range candidates {
		c.trainer.close()
		if c.rounds > 0 {
			s.log.Notef("%s", c.summary())
		}
	}
	return leader
}

// priority ranks candidates, the lowest first: by the work since the error last
// halved, by the restarts, and more gently by how far it is behind the leader.
func (c *candidate) priority(leader *candidate) float64 {
	const (
		untriedWait    = 3    // An untried one waits until the others have wasted a third of its first round.
		restartPenalty = 3    // Each restart makes success less likely.
		behindPower    = 0.25 // A ten thousandfold error gets a tenth of the work.
		hopelessError  = 10   // Greater errors are all alike.
	)
	roundCost := roundSteps * c.trainer.stepCost()
	switch {
	case c.rounds == 0 && c == leader:
		return 0
	case c.rounds == 0:
		return roundCost / untriedWait
	}
	bounded := func(c *candidate) float64 {
		return min(max(c.validator.bestError.Rank(), math.SmallestNonzeroFloat64), hopelessError)
	}
	behind := bounded(c) / bounded(leader)
	return (c.wastedWork + roundCost) * math.Pow(behind, behindPower) * math.Pow(restartPenalty, float64(c.restarts))
}
