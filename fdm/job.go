package fdm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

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
	p := plan{order: j.Order, scheme: j.Scheme, dt: j.Dt, times: j.Times, allowUnstable: j.AllowUnstable, averaged: j.Average, memory: j.memory}
	if p.order == 0 {
		p.order, p.averaged = j.chooseOrder(), j.Average || j.Options.Tol > 0
		if !p.averaged && j.any(func(l *laws, i, _ int) bool { return j.jumps(l.species[i].Rate) }) {
			p.order = 2 // a sampled jump is of first order, whatever the stencil
		}
		for j.Options.Cells > 0 && j.Options.Cells < fewestCells(p.order) {
			p.order -= 2
		}
		p.gentle = p.order > 2 && j.fragile()
	}
	p.linear = p.order == 2 && j.sharp()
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
	p.cells = [2]int{j.Options.Cells, j.Options.Cells}
	switch {
	case j.Scheme.fixed():
		p.tol = 1e-11 // for the history, and the implicit equations
	case j.StepTol > 0:
		p.tol = j.StepTol
	case tol > 0:
		p.tol = stepTolerance(tol)
	case len(j.Space) == 2:
		p.tol = 1e-7
	default: // a very fine grid is a request for accuracy
		p.tol = min(max(math.Pow(30/float64(p.cells[0]), float64(p.order)), 1e-12), 1e-8)
	}
	if p.detail = 10 * p.tol; j.Scheme.fixed() && p.dt == 0 {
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
	defer func() { j.seconds = r.seconds }() // without the checks
	if p.dt > 0 || j.StepTol > 0 {
		return j.judgeSteps(r)
	}
	o := outcome{r, unknownError, "use more cells"}
	if !j.seenBy(r.grid) {
		o.remedy = "the data have a feature narrower than a cell; " + o.remedy
		return o, nil
	}
	if j.shocked(r) {
		o.remedy = shock + o.remedy
		return o, nil
	}
	// other runs on a grid that is finer by a factor. It is nil if that fails.
	other := func(factor float64) *result {
		q := p
		q.sizes, q.averaged = r.peak, true
		n := int(float64(p.cells[0]) * factor)
		q.cells, q.tol = [2]int{n, n}, 4*p.tol
		if factor > 1 {
			q.tol = max(p.tol/16, MinTol)
		}
		if n < fewestCells(p.order) || math.Pow(float64(n), float64(len(j.Space)))*float64(len(j.Species)) > MaxValues {
			return nil
		}
		r, _ := j.run(q)
		return r
	}
	if half := other(0.5); half != nil && j.seenBy(half.grid) {
		// At order 1 or better, the difference exceeds the error of the finer run.
		if o.estimate = min(1.25*distance(half, r), unknownError); o.estimate <= tol || len(j.Space) == 2 && o.estimate > tol*math.Exp2(float64(p.order)) {
			return o, nil
		}
	}
	if double := other(2); double != nil {
		margin := 1.5 // for the finer run's own error
		if p.order > 2 && j.smooth() {
			margin = 1.15
		}
		o.estimate = min(margin*distance(r, double), unknownError)
	}
	return o, j.ctx.Err()
}

// judgeSteps checks steps that the user chose against accurate ones on the same
// grid, and adds the error of that grid. Twice the user's step would not do: two
// long steps can err alike, or both skip a pulse.
func (j job) judgeSteps(r *result) (o outcome, err error) {
	shorter := "a shorter step"
	if r.dt == 0 {
		shorter = "a smaller tolerance for the steps"
	}
	j.Scheme, j.Dt, j.StepTol, j.Order, j.Options.Tol = Auto, 0, 0, r.grid.order, j.Options.Tol/2
	if j.model, err = newModel(j.Problem, false); err != nil {
		return outcome{}, err
	}
	adaptive, err := j.solve()
	if err != nil {
		return outcome{r, unknownError, "with accurate steps, " + err.Error()}, j.ctx.Err()
	}
	steps := distance(r, adaptive.result)
	o = outcome{r, min(adaptive.estimate+steps, unknownError), adaptive.remedy}
	if adaptive.estimate <= j.Options.Tol {
		o.remedy = "use " + shorter
	} else if steps > j.Options.Tol {
		o.remedy += " and " + shorter
	}
	return o, nil
}

// stepTolerance returns the tolerance of a step that suits an error for the whole run.
func stepTolerance(total float64) float64 { return min(max(total/100, MinTol), 1e-3) }
