// Package fdm solves reaction-diffusion problems by finite differences.
//
// [Solve] needs no tuning. It picks the stencils and the time stepper, and
// refines a uniform grid until successive results agree to the tolerance.
// [Options] can instead fix the grid, the scheme and the step, as a course does.
// [Converge] measures orders of accuracy, and [StabilityOf] the limits of a step.
package fdm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdlab-go/rdlab/internal/advice"
	"github.com/rdlab-go/rdlab/internal/cache"
	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
)

// ErrDiverged marks a solution that blows up, or otherwise cannot be continued.
var ErrDiverged = errors.New("diverged")

// Solve solves p. If the tolerance is not met within the budget, it returns its
// best solution with an error that matches [pde.ErrInaccurate]. Faults in the
// problem or the options, such as backward diffusion or an unstable step, match
// [pde.ErrInput].
func Solve(ctx context.Context, p *pde.Problem, o Options) (*Solution, error) {
	o, err := o.resolve(p)
	if err != nil {
		return nil, err
	}
	var key []string
	if display.InNotebook() {
		key = []string{"fdm", p.String(), fmt.Sprintf("%#v", o)}
	}
	s, err := cache.Solve(ctx, key, func() (*Solution, error) { return solve(ctx, p, o) },
		(*Solution).encode, func(data []byte) (*Solution, error) { return decode(p, data) })
	if err != nil {
		return nil, err
	}
	return s, s.report.Err()
}

// MustSolve is [Solve] for notebooks, with at most one Options. An inaccurate
// result comes with a warning, and a failure ends the cell with one message.
func MustSolve(p *pde.Problem, options ...Options) *Solution {
	if len(options) > 1 {
		display.Fail(pde.InputErrorf("fdm.MustSolve takes one Options, not %d", len(options)))
	}
	ctx, stop := display.Interruptible()
	defer stop()
	return pde.Must(Solve(ctx, p, append(slices.Clip(options), Options{})[0]))
}

// Memory for the stored states of one run, in bytes.
const (
	checkedMemory   = 256 << 20
	uncheckedMemory = 128 << 20
)

func solve(ctx context.Context, p *pde.Problem, o Options) (*Solution, error) {
	progress := display.StartProgress(ctx, "Finite differences")
	defer progress.Done()
	j := job{Options: o, ctx: ctx, progress: progress, deadline: time.Now().Add(o.Budget), memory: checkedMemory}
	if o.Tol == 0 {
		j.memory = uncheckedMemory
	}
	s, err := j.solution(p)
	if err != nil {
		return nil, err
	}
	r := &s.report
	r.Method, r.Backend, r.Precision, r.Tolerance = "FDM", "go", "float64", o.Tol
	r.Notes = slices.Concat(p.Notes, r.Notes)
	switch {
	case o.Tol == 0:
		r.Status, r.ErrorEstimate, r.Message = pde.Unchecked, 0, ""
	case r.ErrorEstimate <= o.Tol:
		r.Status, r.Message = pde.OK, ""
	case r.ErrorEstimate == unknownError:
		r.Status, r.Message = pde.Inaccurate, fmt.Sprintf("the result (%s) could not be shown to converge; %s", r.Detail, r.Message)
	default:
		r.Status = pde.Inaccurate
		r.Message = fmt.Sprintf("the error is about %.2g (%s), above the tolerance of %.3g; %s", r.ErrorEstimate, r.Detail, o.Tol, r.Message)
	}
	return s, nil
}

// solution solves p as j says. Its report holds only what the runs found.
func (j job) solution(p *pde.Problem) (*Solution, error) {
	if len(p.Family) > 0 {
		return j.sweep(p)
	}
	var err error
	if j.model, err = newModel(p, j.Scheme.fixed()); err != nil {
		return nil, err
	}
	o, err := j.solve()
	if err != nil {
		return nil, err
	}
	detail := fmt.Sprintf("%v, order %d, %s", o.grid, o.grid.order, strings.Join(o.methods, " and "))
	if o.dt > 0 {
		detail += fmt.Sprintf(", dt = %.4g", o.dt)
	}
	if o.coarse && o.blur > 1e-4 {
		j.notes = append(j.notes, fmt.Sprintf("memory holds only %d states, and values between them are less accurate; list the times that matter in %s", len(o.frames), advice.Either("Times", "--at")))
	}
	return &Solution{problem: p, history: o.history, stages: o.stages, report: pde.Report{
		Detail: detail, ErrorEstimate: o.estimate, Message: o.remedy, Notes: slices.Concat(j.notes, o.notes), Steps: o.steps, Seconds: j.seconds,
	}}, nil
}
