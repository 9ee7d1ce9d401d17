package fdm

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// A ladder solves on finer and finer grids, with tighter and tighter steps,
// until the distances between successive runs show that the last is accurate.
type ladder struct {
	*job
	plan     plan    // of the next run
	best     outcome // the last run that finished
	previous *result // the last run, if it finished
	gaps     []float64
	failures []breakdown // since the last run that finished
	smooth   bool
	// care scales the tolerance of the steps. It falls from 1 if the problem is
	// found to amplify their errors.
	care   float64
	probed bool // the steps were tested after the run before the last
}

// converging is the error under which a later breakdown is put down to rounding.
const converging = 1e-3

// Remedies.
const (
	longerBudget = "allow a longer budget or a larger tolerance"
	shock        = "a shock is as narrow as the cells, so its place is in doubt; add diffusion, or "
	rounding     = "rounding errors allow no better; ask for a larger tolerance"
)

func (j *job) refine(p plan) (outcome, error) {
	tol, dimensions := j.Options.Tol, len(j.Space)
	first := []int{32, 16}[dimensions-1]
	for first < []int{1 << 14, 64}[dimensions-1] && !j.seenBy(j.newGrid([2]int{2 * first, 2 * first}, 2)) {
		first *= 2
	}
	p.cells, p.tol = [2]int{first, first}, min(1e-4, math.Sqrt(tol)/300)
	l := &ladder{job: j, plan: p, smooth: j.smooth(), care: 1}
	for took := time.Duration(0); ; {
		// The first result is worth waiting for, even on a small budget.
		if l.plan.deadline = j.deadline; l.best.result == nil {
			l.plan.deadline = j.deadline.Add(max(j.Budget, 2*time.Second))
		}
		l.plan.detail = max(l.care*min(tol/5, 2e-5), l.plan.tol)
		began := time.Now()
		r, err := j.run(l.plan)
		growth := min(max(2, float64(time.Since(began))/float64(took)), 12)
		took = time.Since(began)
		var b breakdown
		switch {
		case errors.Is(err, errLate):
			return l.giveUp(longerBudget)
		case errors.As(err, &b):
			if l.retry(b) {
				break
			}
			if l.best.result == nil || l.best.estimate > converging {
				return outcome{}, b
			}
			return l.giveUp(rounding)
		case err != nil:
			return outcome{}, err
		case l.accept(r):
			return l.best, j.ctx.Err()
		case l.rounded():
			return l.giveUp(rounding)
		default:
			l.climb(r)
		}
		if math.Pow(float64(l.plan.cells[1]), float64(dimensions-1))*float64(l.plan.cells[0]*len(j.Species)) > float64(j.memory/(8*32)) {
			return l.giveUp("a finer grid would not fit in memory; ask for a larger tolerance")
		}
		if l.best.result != nil && len(l.gaps) > 1 && time.Until(j.deadline) < time.Duration(0.6*growth*float64(took)) {
			return l.giveUp(longerBudget)
		}
	}
}

// retry plans what follows a breakdown. It returns false if the last runs broke
// down at one time, on grids fine enough that the problem must be at fault.
func (l *ladder) retry(b breakdown) bool {
	l.previous, l.gaps, l.failures = nil, nil, append(l.failures, b)
	n, p := len(l.failures), &l.plan
	near := func(k int, share float64) bool { return math.Abs(b.t-l.failures[k].t) <= share*(b.t-l.Time.Min) }
	if n < 3 || slices.Max(p.cells[:len(l.Space)]) < []int{256, 64}[len(l.Space)-1] || n < 9 && !(near(n-2, 0.01) && near(n-3, 0.05)) {
		p.cells = [2]int{2 * p.cells[0], 2 * p.cells[1]}
		return true
	}
	if l.Order != 0 || p.order == 2 {
		return false
	}
	p.order = 2 // only the narrowest stencil keeps positive values positive
	return true
}

// accept judges a run, and reports whether it is good enough.
func (l *ladder) accept(r *result) bool {
	if l.previous != nil || l.best.result == nil || l.best.estimate > converging {
		l.best = outcome{result: r, estimate: unknownError}
	}
	if l.failures = nil; l.previous == nil {
		return false
	}
	l.gaps = append(l.gaps, distance(l.previous, r))
	if !l.seenBy(l.previous.grid) {
		l.best.remedy = "the data have a feature narrower than the cells; widen it, or "
		return false
	}
	if l.shocked(r) {
		l.best.remedy = shock
		return false
	}
	tol, n := l.Options.Tol, len(l.gaps)
	gap := l.gaps[n-1]
	// The runs must be seen to converge, or agree far better than they need.
	settled := n > 1 && (gap < 0.8*l.gaps[n-2] || gap < max(1e-3*tol, 1e-13))
	// The steps' share of the gap is small as far as the coarse run took worse ones.
	grid, steps := l.gridError(r), gap/max(1, l.previous.drift/(r.drift+1e-300)-1)
	if settled && grid <= tol && steps > tol {
		p := r.plan
		p.tol *= 30
		if loose, err := l.run(p); err == nil {
			steps = min(steps, distance(loose, r)/max(1, min(loose.drift/(r.drift+1e-300), 16)/1.25-1))
		}
	}
	l.best.estimate = min(max(grid, steps)+r.blur, unknownError)
	return settled && l.best.estimate <= tol
}

// gridError returns the error that the last grid leaves. If errors fall by a
// ratio q from one run to the next, it is the last gap over q - 1. The q seen so
// far is trusted only so far, since a slow part of the error may hide under a
// fast one.
func (l *ladder) gridError(fine *result) float64 {
	n := len(l.gaps)
	gap, ideal := l.gaps[n-1], math.Exp2(float64(fine.grid.order))
	if n == 1 || gap < 1e-12 || fine.coarse && l.gaps[n-2] > 2*gap {
		return gap
	}
	limit := min(ideal, 12)
	if !l.smooth {
		// Two runs may agree by chance when a corner falls differently in each.
		gap, limit = max(gap, l.gaps[n-2]/ideal), min(ideal, 6)
		if l.carriesJump(fine) {
			limit = math.Sqrt2 // the RMS error of a smeared jump is the root of its width
		}
	}
	return 1.25 * gap / max(min(l.gaps[n-2]/gap, limit)-1, 0.25)
}

// rounded reports whether rounding errors have stopped the convergence.
func (l *ladder) rounded() bool {
	n := len(l.gaps)
	return l.plan.tol == MinTol && n > 2 && l.gaps[n-1] < 1e-9 && l.gaps[n-1] > l.gaps[n-2]/2
}

// climb plans the run after r.
func (l *ladder) climb(r *result) {
	tol, n, p := l.Options.Tol, len(l.gaps), &l.plan
	if stalled := n > 1 && l.gaps[n-2] < 3*l.gaps[n-1]; stalled && !l.probed && p.tol > 10*MinTol {
		// If tighter steps alone move the last grid but one, start again from there.
		l.probed = true
		q := l.previous.plan
		q.tol, q.detail, q.deadline = max(q.tol/100, MinTol), max(q.detail/100, MinTol), l.deadline
		if tight, err := l.run(q); err == nil && distance(l.previous, tight) > l.gaps[n-1]/10 {
			r, *p, l.gaps, n, l.care = tight, q, nil, 0, l.care/100
		}
	} else {
		l.probed = false
	}
	ratio := min(16, math.Exp2(float64(p.order)))
	next := p.tol / ratio
	if n > 0 {
		if n > 1 {
			ratio = min(max(l.gaps[n-2]/(l.gaps[n-1]+1e-300), 3), 64)
		}
		// Aim well under the error that the next grid should leave. Near the end,
		// also tighten as fast as the grids converge, which bounds the steps' error.
		expected := l.gaps[n-1] / (ratio * ratio)
		if next = min(l.care*stepTolerance(max(tol, expected/3)), l.care*1e-5); expected < 4*tol {
			next = min(next, p.tol/min(1.5*ratio, 24))
		}
	}
	p.tol, p.sizes, l.previous = max(next, MinTol), r.peak, r
	for k, refine := range r.unresolved(tol) {
		if refine || n == 0 || !l.seenBy(r.grid) {
			p.cells[k] *= 2
		}
	}
}

// giveUp returns the best result, if there is one.
func (l *ladder) giveUp(remedy string) (outcome, error) {
	best := l.best
	switch n := len(l.failures); {
	case l.ctx.Err() != nil:
		return outcome{}, l.ctx.Err()
	case n > 0 && best.result == nil:
		return outcome{}, fmt.Errorf("%w; the grids that the budget allows may also be too coarse", l.failures[n-1])
	case best.result == nil:
		return outcome{}, fmt.Errorf("not even the coarsest grid was finished within the budget of %v; allow a longer one, or shorten the range of t", l.Budget)
	case n > 0:
		if best.estimate > converging {
			best.estimate = unknownError
		}
		l.notes = append(l.notes, "on a finer grid, "+l.failures[n-1].Error())
	}
	if best.estimate <= l.Options.Tol { // but not confirmed
		best.estimate = unknownError
	}
	best.remedy += remedy
	return best, nil
}
