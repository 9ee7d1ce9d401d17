package fdm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
)

// A job is the solving of one problem that is not a family.
type job struct {
	*model
	Options
	ctx      context.Context
	progress *display.Progress
	deadline time.Time
	memory   int
	seconds  float64 // of all the runs
	notes    []string
}

// unknownError is the estimate of a result that could not be checked.
const unknownError = 1

// An outcome is a run with a verdict on it.
type outcome struct {
	*result
	estimate float64
	remedy   string
}

func (j *job) solve() (outcome, error) {
	j.survey(j.Options.Tol > 0)
	if !j.AllowUnstable {
		if err := j.checkDiffusion(); err != nil {
			return outcome{}, err
		}
	}
	p := plan{order: j.Order, scheme: j.Scheme, dt: j.Dt, times: j.Times, allowUnstable: j.AllowUnstable, memory: j.memory}
	sharp := p.order <= 2 && j.sharp()
	if p.linear = sharp; p.order == 0 {
		switch {
		case sharp:
			p.order = 2
		case j.any((*laws).onlyAdvected):
			p.order = 4
		default:
			p.order = 6
		}
		for j.Options.Cells > 0 && j.Options.Cells < fewestCells(p.order) {
			p.order -= 2
		}
	}
	if j.Options.Cells > 0 {
		return j.onFixedGrid(p)
	}
	p.averaged = true
	return j.refine(p)
}

func (j *job) run(p plan) (*result, error) {
	if j.progress != nil {
		status := j.newGrid(p.cells, p.order).String()
		p.progress = func(fraction float64) { j.progress.Update(fraction, status) }
	}
	began := time.Now()
	r, err := j.model.run(j.ctx, p)
	if err != nil {
		j.seconds += time.Since(began).Seconds()
		return nil, err
	}
	j.seconds += r.seconds
	return r, j.ctx.Err()
}

// onFixedGrid solves on the user's grid. Given a tolerance, it checks the result
// against coarser grids, or against a finer one where those leave a doubt.
func (j *job) onFixedGrid(p plan) (outcome, error) {
	tol := j.Options.Tol
	p.cells, p.tol = [2]int{j.Options.Cells, j.Options.Cells}, []float64{1e-8, 1e-6}[len(j.Space)-1]
	switch {
	case j.Scheme.fixed():
		p.tol = 1e-11 // for the history, and the implicit equations
	case j.StepTol > 0:
		p.tol = j.StepTol
	case tol > 0:
		p.tol = stepTolerance(tol)
	}
	if j.Scheme.fixed() && p.dt == 0 {
		s, err := StabilityOf(j.Problem, j.Options)
		if err != nil {
			return outcome{}, err
		}
		steps := math.Ceil(max(100, j.Time.Length()/(0.9*s.MaxDt)))
		if steps > MaxSteps {
			return outcome{}, pde.InputErrorf("%s needs %.3g steps to be stable, and the limit is %g; use fewer cells, or leave the scheme to the solver", j.Scheme, steps, float64(MaxSteps))
		}
		p.dt = j.Time.Length() / steps
	}
	r, err := j.run(p)
	var b breakdown
	if errors.As(err, &b) && j.Order == 0 && p.order > 2 {
		j.notes = append(j.notes, fmt.Sprintf("order %d broke down at t = %.4g, so order 2 is used", p.order, b.t))
		p.order = 2
		r, err = j.run(p)
	}
	if err != nil || tol == 0 {
		return outcome{result: r}, err
	}
	o := outcome{r, unknownError, "use more cells"}
	if p.dt > 0 {
		o.remedy += " and a shorter step"
	}
	if !j.seenBy(r.grid) {
		o.remedy = "the data have a feature narrower than a cell; " + o.remedy
		return o, nil
	}
	// other runs on a grid that is finer by a factor. It is nil if that fails.
	other := func(factor float64) *result {
		q := p
		q.sizes, q.averaged = r.peak, factor > 1
		n := int(float64(p.cells[0]) * factor)
		q.cells, q.tol, q.dt = [2]int{n, n}, min(1e-3, max(p.tol/math.Pow(factor, 3), MinTol)), p.dt/factor
		if factor > 1 && p.scheme != CrankNicolson {
			q.dt /= factor
		}
		if n < fewestCells(p.order) || math.Pow(float64(n), float64(len(j.Space)))*float64(len(j.Species)) > MaxValues {
			return nil
		}
		r, _ := j.run(q)
		return r
	}
	if half := other(0.5); half != nil && j.seenBy(half.grid) && j.smooth() {
		// At order 1 or better, the difference exceeds the error of the finer run.
		if o.estimate = distance(half, r); o.estimate <= tol || len(j.Space) == 2 && o.estimate > tol*math.Exp2(float64(p.order)) {
			return o, nil
		}
	}
	if double := other(2); double != nil {
		o.estimate = distance(r, double) * 4 / 3
	}
	return o, j.ctx.Err()
}

// stepTolerance returns the tolerance of a step that suits an error for the whole run.
func stepTolerance(total float64) float64 { return min(max(total/100, MinTol), 1e-3) }

// refine solves on finer and finer grids, with tighter and tighter steps, until
// two results agree well enough.
func (j *job) refine(p plan) (outcome, error) {
	tol, dimensions := j.Options.Tol, len(j.Space)
	first := []int{32, 16}[dimensions-1]
	for first < []int{1 << 14, 64}[dimensions-1] && !j.seenBy(j.newGrid([2]int{2 * first, 2 * first}, 2)) {
		first *= 2
	}
	p.cells, p.tol = [2]int{first, first}, min(1e-4, max(stepTolerance(tol), math.Sqrt(tol)/30))
	var (
		best     outcome
		previous *result // the run before this one, if it finished
		gaps     []float64
		failures []breakdown
		smooth   = j.smooth()
		took     time.Duration
	)
	for {
		// The first result is worth waiting for, even on a small budget.
		if p.deadline = j.deadline; best.result == nil {
			p.deadline = j.deadline.Add(max(j.Budget, 2*time.Second))
		}
		began := time.Now()
		r, err := j.run(p)
		before := took
		took = time.Since(began)
		next := p
		next.tol = max(p.tol/4, MinTol)
		refined := [2]bool{true, dimensions == 2}
		var b breakdown
		switch {
		case errors.Is(err, errLate):
			return j.giveUp(best, failures, "allow a longer budget or a larger tolerance")
		case errors.As(err, &b):
			previous, gaps, failures = nil, nil, append(failures, b)
			if !j.persistent(failures, p) {
				break
			}
			if j.Order != 0 || p.order == 2 {
				return outcome{}, b.error
			}
			// Only the narrowest stencil keeps positive values positive.
			p.order, p.cells = 2, [2]int{p.cells[0] / 2, p.cells[1] / 2}
			failures = failures[len(failures)-2:]
			continue
		case err != nil:
			return outcome{}, err
		default:
			failures, next.sizes = nil, r.peak
			best = outcome{result: r, estimate: unknownError}
			if previous != nil {
				gaps = append(gaps, distance(previous, r))
				best.estimate = estimate(gaps, previous, r, smooth)
				seen := j.seenBy(previous.grid)
				if !seen {
					best.estimate, best.remedy = unknownError, "the data have a feature narrower than the cells; widen it, or "
				}
				if seen && best.estimate <= tol && settled(gaps, tol) {
					return best, nil
				}
				if n := len(gaps); p.tol == MinTol && n > 2 && gaps[n-1] < 1e-9 && gaps[n-1] > gaps[n-2]/2 {
					return j.giveUp(best, nil, "rounding errors allow no better; ask for a larger tolerance")
				}
				// Aim the steps well under the error that the next grid should leave.
				next.tol = min(next.tol, stepTolerance(max(tol, gaps[len(gaps)-1]/math.Exp2(float64(2*p.order)))))
				refined = r.unresolved(tol)
			}
			previous = r
		}
		values := len(j.Species)
		for k := range dimensions {
			if refined[k] {
				next.cells[k] *= 2
			}
			values *= next.cells[k]
		}
		if values > j.memory/(8*32) {
			return j.giveUp(best, failures, "a finer grid would not fit in memory; ask for a larger tolerance")
		}
		growth := min(max(2, float64(took)/float64(before)), 16)
		if best.result != nil && time.Until(j.deadline) < time.Duration(0.8*growth*float64(took)) && (before > 0 || time.Until(j.deadline) < 2*took) {
			return j.giveUp(best, failures, "allow a longer budget or a larger tolerance")
		}
		p = next
	}
}

// giveUp returns the best result, unless the finest grids broke down.
func (j *job) giveUp(best outcome, failures []breakdown, remedy string) (outcome, error) {
	switch n := len(failures); {
	case n > 1 || n > 0 && best.result == nil:
		return outcome{}, failures[n-1].error
	case best.result == nil:
		return outcome{}, fmt.Errorf("not even the coarsest grid was finished within the budget of %v; allow a longer one, or shorten the range of t", j.Budget)
	case n > 0:
		best.estimate = unknownError
		j.notes = append(j.notes, "on a finer grid, "+failures[0].Error())
	}
	if best.estimate <= j.Options.Tol { // but not confirmed
		best.estimate = unknownError
	}
	best.remedy += remedy
	return best, nil
}

// persistent reports whether the last runs broke down at one time, on grids fine
// enough that the problem must be at fault.
func (j *job) persistent(failures []breakdown, p plan) bool {
	n := len(failures)
	if n < 3 || slices.Max(p.cells[:]) < []int{256, 64}[len(j.Space)-1] {
		return false
	}
	elapsed := failures[n-1].t - j.Time.Min
	return n > 6 || math.Abs(failures[n-1].t-failures[n-2].t) <= 0.01*elapsed && math.Abs(failures[n-1].t-failures[n-3].t) <= 0.05*elapsed
}

// estimate returns the error of the fine run, from the distances between
// successive runs. If errors fall by a ratio q from one run to the next, it is
// the last distance over q - 1. The q seen so far is trusted only up to what the
// stencils and the tighter steps can deliver, and less for rough data.
func estimate(gaps []float64, coarse, fine *result, smooth bool) float64 {
	n := len(gaps)
	gap := gaps[n-1]
	if n == 1 || gap < 1e-12 {
		return gap
	}
	steps := math.Pow(coarse.tol/fine.tol, 0.8)
	limit := min(math.Exp2(float64(fine.grid.order)), max(steps, 2), 12)
	if !smooth {
		// Two runs may agree by chance when a corner falls differently in each.
		gap, limit = max(gap, gaps[n-2]/math.Exp2(float64(fine.grid.order))), min(limit, 3)
	}
	if fine.coarse {
		limit = 2
	}
	return min(gap/max(min(gaps[n-2]/gap, limit)-1, 0.25)*1.25, unknownError)
}

// settled reports whether the runs are seen to converge, or agree far better than they need.
func settled(gaps []float64, tol float64) bool {
	n := len(gaps)
	return n > 1 && (gaps[n-1] < 0.8*gaps[n-2] || gaps[n-1] < max(1e-3*tol, 1e-13))
}

// checkPoints is the number of points on each axis at which runs are compared.
const checkPoints = 100

// distance returns the RMS difference of two runs for t > 0, relative to the
// largest magnitude, for the worst species. It is taken on the uniform grid that
// defines the tolerance, and also at the coarse run's nodes, which show layers
// that fall between those points.
func distance(coarse, fine *result) (worst float64) {
	var uniform, nodes [2][]float64
	for k := range 2 {
		uniform[k], nodes[k] = []float64{0}, []float64{0}
		if k < len(coarse.axes) {
			a := coarse.axes[k]
			uniform[k], nodes[k] = pde.Linspace(a.Min, a.Max, checkPoints), pde.Linspace(a.Min, a.Max, a.cells+1)
		}
	}
	times := pde.Linspace(coarse.stamps[0], max(coarse.stamps[len(coarse.stamps)-1], fine.stamps[len(fine.stamps)-1]), checkPoints)
	meshes := [2][2]*mesh{{coarse.mesh(uniform), fine.mesh(uniform)}, {coarse.mesh(nodes), fine.mesh(nodes)}}
	scratch := [2][]float64{make([]float64, len(coarse.frames[0])), make([]float64, len(fine.frames[0]))}
	squares, sizes := make([][2]float64, coarse.species), make([]float64, coarse.species)
	var counts [2]float64
	for n, t := range times {
		states := [2][]float64{coarse.blend(scratch[0], t), fine.blend(scratch[1], t)}
		for m, pair := range meshes {
			if m == 1 && (n == 0 || n%9 != 0) {
				continue
			}
			for s := range squares {
				a, b := pair[0].sample(coarse.field(states[0], s)), pair[1].sample(fine.field(states[1], s))
				if sizes[s] = max(sizes[s], vector.MaxAbs(b)); n > 0 && fine.peak[s] > 0 {
					vector.Sum(a, 0, vector.Term{Weight: 1, Values: a}, vector.Term{Weight: -1, Values: b})
					squares[s][m] += vector.RelativeSquares(a, pair[0].zeros, fine.peak[s])
				}
			}
			if n > 0 {
				counts[m] += float64(len(pair[0].values))
			}
		}
	}
	for s, sum := range squares {
		if fine.peak[s] > 0 {
			worst = max(worst, math.Sqrt(max(sum[0]/counts[0], sum[1]/counts[1]))/max(sizes[s]/fine.peak[s], 1e-3))
		} else if coarse.peak[s] > 0 {
			worst = unknownError
		}
	}
	if !(worst < unknownError) {
		return unknownError
	}
	return worst
}

// A mesh samples fields at every pair of some values of x and of y.
type mesh struct {
	*history
	windows             [2][]window
	values, zeros, line []float64
}

func (h *history) mesh(at [2][]float64) *mesh {
	n := len(at[0]) * len(at[1])
	m := &mesh{history: h, values: make([]float64, n), zeros: make([]float64, n), line: make([]float64, h.axes[0].nodes)}
	for k, a := range [2]axis{h.axes[0], h.across(0)} {
		for _, v := range at[k] {
			m.windows[k] = append(m.windows[k], a.window(v, h.width))
		}
	}
	return m
}

func (m *mesh) sample(field []float64) []float64 {
	clear(m.values)
	for j := range m.windows[1] {
		addLine(m.values[j*len(m.windows[0]):], 1, m.history.line(m.line, field, &m.windows[1][j]), m.windows[0])
	}
	return m.values
}

// unresolved says which axes need more cells: all but one along which the high
// differences are negligible, both in themselves and beside the other's.
func (r *result) unresolved(tol float64) [2]bool {
	if len(r.axes) == 1 {
		return [2]bool{true}
	}
	var rough [2]float64
	for k, a := range r.axes {
		p := r.grid.order
		difference := axis{h: 1, stride: a.stride}.central(p, p)
		margin := [2]int{}
		margin[k] = p / 2
		line := make([]float64, r.axes[0].nodes-2*margin[0])
		for n := 0; n < len(r.frames); n += 1 + len(r.frames)/16 {
			for s, peak := range r.peak {
				for j := margin[1]; j < r.axes[1].nodes-margin[1]; j++ {
					vector.Even(line, r.field(r.frames[n], s), r.offset([2]int{margin[0], j}), difference)
					rough[k] = max(rough[k], vector.MaxAbs(line)/(peak+1e-280))
				}
			}
		}
	}
	return [2]bool{rough[0] >= min(tol, rough[1])/100, rough[1] >= min(tol, rough[0])/100}
}
