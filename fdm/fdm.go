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

	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/advice"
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
	s, err := solveForCell(ctx, p, o)
	if err != nil {
		return nil, err
	}
	return s, s.report.Err()
}
