package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// guessPreference is the part of the guess's cost that a neighbour must beat, so
	// that the search stays in the basin that the user chose.
	guessPreference = 0.7
	// Further starts lie up to maxDecades from the guess, with scatteredStarts more
	// for each target in which all targets move at once.
	maxDecades      = 6
	scatteredStarts = 12
	// At most maxRestarts of them are descended from, and no more once
	// confirmations of those have come back to the best optimum.
	maxRestarts   = 6
	confirmations = 2
	// Starts whose costs differ by less than plateau lie where nothing has an effect.
	plateau = 1e-3
	// A fit is suspect if its residuals have smoothRatio times the variance that
	// their differences show, or keep unexplainedShare of the variance of the data.
	smoothRatio      = 4
	unexplainedShare = 0.25
)

// exploratory returns a trial at values that may take very long to solve for.
func (m *model) exploratory(values []float64) *trial {
	return &trial{values: values, limit: m.budget / exploratoryShare}
}

// firstStart returns the best among the guess, the rival's values, and the guess
// with one target 10 times larger or smaller.
func (m *model) firstStart(ctx context.Context, rival *candidate) (*optimum, error) {
	guess := &trial{values: m.start()}
	trials := append(m.decades(1), guess)
	if rival != nil {
		trials = append(trials, &trial{values: slices.Clone(rival.values)})
	}
	if err := m.run(ctx, m.grid, trials...); err != nil {
		return nil, err
	}
	if guess.err != nil {
		return nil, fmt.Errorf("at the starting guess: %w", guess.err)
	}
	if best := m.ranked(trials)[0]; m.cost(best) < guessPreference*m.cost(guess) {
		return &optimum{trial: *best}, nil
	}
	return &optimum{trial: *guess}, nil
}

// decades returns the guess with one target at a time moved by each power of ten up to the given one.
func (m *model) decades(most int) (trials []*trial) {
	for _, t := range m.targets {
		for power := -most; power <= most; power++ {
			if power != 0 {
				trials = append(trials, m.exploratory(m.scaled(m.start(), t, math.Pow10(power))))
			}
		}
	}
	return trials
}

// scattered returns starts around the guess, at distances that grow from one to the next.
func (m *model) scattered() []*trial {
	rng := rand.New(rand.NewPCG(1, 2))
	trials := make([]*trial, scatteredStarts*len(m.targets))
	for n := range trials {
		values, decades := m.start(), maxDecades*math.Pow(float64(n+1)/float64(len(trials)), 2)
		for _, t := range m.targets {
			values = m.scaled(values, t, math.Pow(10, decades*(2*rng.Float64()-1)))
			if t.bounded() && n%2 == 0 {
				for j := range t.of(values) {
					t.of(values)[j] = t.Min + rng.Float64()*(t.Max-t.Min)
				}
			}
		}
		trials[n] = m.exploratory(values)
	}
	return trials
}

// ranked returns the trials that could be solved, from the least cost up.
func (m *model) ranked(trials []*trial) []*trial {
	trials = slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.err != nil })
	costs := map[*trial]float64{}
	for _, t := range trials {
		costs[t] = m.cost(t)
	}
	slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(costs[a], costs[b]) })
	return trials
}

// suspect reports whether an optimum shows a sign of being only a local one.
func (m *model) suspect(o *optimum) bool {
	if o.failure != "" {
		return true
	}
	inverse, unidentified := m.invert(o)
	variance := m.variance(o)
	for j, u := range m.unknowns {
		v := o.values[j]
		if !u.knot && (v <= u.Min || v >= u.Max || u.scale(v)*math.Sqrt(variance*inverse.At(j, j)) > math.Abs(v)) {
			return true
		}
	}
	if unidentified != nil || m.hasFunctions() { // a free curve takes up any pattern that another start would
		return unidentified != nil
	}
	means := make([]float64, len(m.observables))
	counts := slices.Clone(means)
	for n, i := range m.observed {
		counts[i]++
		means[i] += (m.observations[n].Value - means[i]) / counts[i]
	}
	residuals, differences, total := m.residuals(o.predicted), 0.0, 0.0
	for n, r := range residuals {
		differences += math.Pow(r-residuals[max(n-1, 0)], 2) / 2
		total += math.Pow(m.weight(n)*(m.observations[n].Value-means[m.observed[n]]), 2)
	}
	misfit := m.misfit(o.predicted)
	return misfit > math.Pow(solverNoise*m.signal(), 2) && misfit > min(smoothRatio*differences, unexplainedShare*total)
}

// restart descends from further starts while the optimum is suspect, and keeps
// the best. It may use half of the time that is left.
func (m *model) restart(ctx context.Context, best *optimum) error {
	if m.outOfTime() || !m.suspect(best) {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, time.Until(m.deadline)/2)
	defer cancel()
	starts := append(m.decades(maxDecades), m.scattered()...)
	if m.run(limited, m.grid, starts...) != nil {
		return ctx.Err()
	}
	starts = slices.CompactFunc(m.ranked(starts), func(a, b *trial) bool { return math.Abs(m.cost(a)/m.cost(b)-1) < plateau })
	confirmed := 0
	for _, start := range starts[:min(len(starts), maxRestarts)] {
		kept, o := slices.Clone(m.unknowns), &optimum{trial: *start}
		m.recentre(start.values)
		err := m.descend(limited, o)
		gain, margin := m.cost(&best.trial)-m.cost(&o.trial), m.variance(best)+m.resolution()
		if err == nil && (gain > margin || gain > -margin && best.failure != "" && o.failure == "") {
			*best, confirmed = *o, 0
		} else {
			m.unknowns = kept
			if err == nil && gain > -margin {
				confirmed++
			}
		}
		if limited.Err() != nil || confirmed == confirmations || !m.suspect(best) {
			break
		}
	}
	return ctx.Err()
}

// recentre fits the coordinates of the parameters to other starting values.
func (m *model) recentre(values []float64) {
	for _, t := range m.targets {
		for j := t.from; j < t.to && t.function == nil; j++ {
			q := t.Param
			q.Name, q.Start = m.unknowns[j].Name, values[j]
			m.unknowns[j] = newUnknown(q, m.experiments[0].problem)
		}
	}
}
