// Package fdm solves reaction-diffusion problems on grids: by finite differences,
// by the spectral method where that suits, and by B-splines on a shape.
//
// [Solve] needs no tuning. It picks the discretisation and the time stepper, and
// refines a grid until successive results agree to the tolerance.
// [Options] can instead fix the grid, the scheme and the step, as a course does.
// [Converge] measures orders of accuracy, and [StabilityOf] the limits of a step.
// [Compile] serves many values of some parameters, and [Branch] follows a steady state.
package fdm

import (
	"context"
	"fmt"
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/advice"
	"github.com/rdlab-go/rdlab/internal/cache"
	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
)

// ErrDiverged marks a solution that blows up, or otherwise cannot be continued.
var ErrDiverged = run.ErrDiverged

// Solve solves p. If the tolerance is not met within the budget, it returns its
// best solution with an error that matches [pde.ErrInaccurate]. Faults in the
// problem or the options, such as backward diffusion or an unstable step, match
// [pde.ErrInput].
func Solve(ctx context.Context, p *pde.Problem, o Options) (*Solution, error) {
	if p.Steady() && len(p.Space) == 0 {
		return nil, pde.InputErrorf("the problem has no range for x or t; add one, as in t in [0, 1], or follow its steady states with %s", advice.Either("fdm.Branch", "rdlab branch"))
	}
	o, err := o.resolve(p)
	if err != nil {
		return nil, err
	}
	var key []string
	if display.InNotebook() {
		key = []string{"fdm", p.String(), fmt.Sprintf("%#v", o)}
	}
	s, err := cache.Solve(ctx, key, func() (*Solution, error) { return solveWithProgress(ctx, p, o) },
		(*Solution).encode, func(data []byte) (*Solution, error) { return decode(p, data) })
	if err != nil {
		return nil, err
	}
	return s, s.report.Err()
}

func solveWithProgress(ctx context.Context, p *pde.Problem, o Options) (*Solution, error) {
	progress := display.StartProgress(ctx, "Finite differences")
	defer progress.Done()
	return newJob(ctx, o, progress.Update).solve(p)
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
