package pinnlib

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rdlab-go/rdlab/pde"
)

// A search is the solver that runs when there is no recipe. It races a few kinds
// of network, restarts those that settle on a wrong answer, and turns to windows
// of time if none gets near.
type search struct {
	*job
	record
	seeds *rand.Rand
	pace  float64 // the fraction of the budget that the last iteration took
}

func (j *job) newSearch(seed int64) *search {
	return &search{job: j, record: record{began: time.Now()}, seeds: seeded(seed)}
}

// elapsed returns the fraction of the budget that has been spent.
func (s *search) elapsed() float64 { return float64(time.Since(s.job.began)) / float64(s.Budget) }

// trainingShare of the budget leaves time for the last check.
const trainingShare = 0.96

// going reports whether training may go on.
func (s *search) going() bool {
	return s.ctx.Err() == nil && s.elapsed()+s.pace < trainingShare && (s.Steps == 0 || s.steps < s.Steps)
}

func (s *search) run() (*Solution, error) {
	networks := designs(s.problem, s.judge.typicalRanges(), s.Options)
	var pieces []*piece
	if s.From != nil && len(s.From.pieces) > 1 && s.From.problem.Time == s.problem.Time {
		pieces = s.march(s.From.pieces)
	} else if leader := s.race(networks); leader.best != nil {
		if pieces = []*piece{leader.best}; !leader.passed && s.going() {
			s.notef("No network for the whole span came nearer than %.1e, so it was split into windows.", leader.bestError)
			pieces = s.better(pieces, s.march(s.windows(networks[len(networks)-1])))
		}
	}
	if pieces == nil {
		return nil, cmp.Or(s.ctx.Err(), fmt.Errorf("%w: no network gave finite values; is the equation defined for all values near the solution's?", ErrDiverged))
	}
	detail := pieces[len(pieces)-1].Network.String() + ", Gauss-Newton"
	if len(pieces) > 1 {
		detail += fmt.Sprintf(", %d windows", len(pieces))
	}
	limit := "budget"
	if s.Steps > 0 && s.steps >= s.Steps {
		limit = "steps"
	}
	return s.conclude(&s.record, detail, "raise the "+limit+" or the tolerance, or use finite differences", pieces...), nil
}

// better returns the pieces nearer to the reference. The second may be nil.
func (s *search) better(first, second []*piece) []*piece {
	distance := func(pieces []*piece) float64 {
		relative, _ := s.judge.sample().measure((&Solution{problem: s.problem, pieces: pieces}).Eval)
		return relative
	}
	if second != nil && distance(second) < distance(first) {
		return second
	}
	s.notef("The windows did no better.")
	return first
}

// race gives each round to the most promising attempt, and returns the best. It
// ends when one passes, or when a fair part of the budget has left all far off.
func (s *search) race(networks []Network) (leader *attempt) {
	var attempts []*attempt
	if s.From != nil && len(s.From.pieces) == 1 {
		attempts = append(attempts, s.newAttempt(s.From.pieces[0], s.problem.Time, nil))
	}
	for _, n := range networks {
		attempts = append(attempts, s.newAttempt(&piece{Network: n}, s.problem.Time, nil))
	}
	leader = attempts[0]
	for work := 0.0; leader.rounds == 0 || !leader.passed && s.going(); {
		if patience := work < 0.06*s.Budget.Seconds() && s.elapsed() < 0.4; !patience && s.farOff(leader.bestError) && !s.Wave && leader.best != nil {
			break
		}
		next := slices.MinFunc(attempts, func(a, b *attempt) int { return cmp.Compare(a.wait(leader), b.wait(leader)) })
		if work += next.round(); next.passed || next.bestError < leader.bestError {
			leader = next
		}
	}
	for _, a := range attempts {
		a.close()
		if a.rounds > 0 {
			s.notef("%s", a.summary())
		}
	}
	return leader
}

// farOff reports whether an error calls for shorter windows of time.
func (s *search) farOff(relativeError float64) bool { return relativeError > max(3e-3, 10*s.Tol) }

// wait ranks attempts, the lowest first: by the work since the error last halved,
// by its restarts, and more gently by how far it is behind. An untried one waits
// only until the others have wasted a part of its first round.
func (a *attempt) wait(leader *attempt) float64 {
	switch {
	case a.rounds == 0 && a == leader:
		return 0
	case a.rounds == 0:
		return roundSteps * a.cost() / 3
	}
	behind := min(a.bestError, 10) / min(max(leader.bestError, 1e-300), 10)
	return (a.idle + roundSteps*a.cost()) * math.Pow(behind, 0.25) * math.Pow(3, float64(a.restarts))
}

// windows cuts time into spans that are shorter where the solution changes fast.
func (s *search) windows(n Network) (starts []*piece) {
	const count = 5
	times, change := s.judge.pathLength()
	span, from := s.problem.Time, s.problem.Time.Min
	for i, t := range times {
		// Half of the measure is time itself.
		progress := (change[i] + (t-span.Min)/span.Length()) / 2
		if progress >= float64(len(starts)+1)/count || i == len(times)-1 {
			starts, from = append(starts, &piece{Network: n, Window: pde.Axis{Name: span.Name, Min: from, Max: t}}), t
		}
	}
	return starts
}

// march trains a network for each window in turn, from the end of the one before,
// and halves a window that stays far off. It returns nil if it is interrupted.
func (s *search) march(starts []*piece) (pieces []*piece) {
	const maxWindows, trial = 20, 5
	var before *piece
	inherited := 0.0
	for len(starts) > 0 {
		start, window := starts[0], starts[0].Window
		if start.Weights == nil && before != nil {
			start = before // its fronts are as sharp as these will be
		}
		a, left := s.newAttempt(start, window, before), float64(len(starts))
		a.target /= min(left, 4) // what is wrong early grows later
		a.deadline = s.elapsed() + (trainingShare-s.elapsed())/left
		times := a.judge.times()
		tooLong := func() bool {
			failed := (a.rounds == trial || !a.going()) && s.farOff(a.bestError) && a.bestError > 5*inherited
			return failed && s.going() && len(times) > 1 && len(pieces)+len(starts) < maxWindows
		}
		for a.round(); !a.passed && a.going() && !tooLong(); {
			a.round()
		}
		if a.close(); a.best == nil || s.ctx.Err() != nil {
			return nil
		}
		if tooLong() {
			first, second := window, window
			first.Max, second.Min = times[len(times)/2-1], times[len(times)/2-1]
			starts = slices.Concat([]*piece{{Network: start.Network, Window: first}, {Network: start.Network, Window: second}}, starts[1:])
			continue
		}
		s.notef("Up to t = %.4g: %s", window.Max, a.summary())
		starts, pieces, before, inherited = starts[1:], append(pieces, a.best), a.best, a.bestError
	}
	return pieces
}
