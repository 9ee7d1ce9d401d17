// Package fit estimates the parameters of a problem from measurements, with
// standard errors that include the noise in a measured initial state.
//
// [Read] takes a table as people save it, and [Fit] does least squares through
// finite differences. Package pinnfit learns the parameters with a network instead.
package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
)

// Options adjust a fit. Only Params is required.
type Options struct {
	// Params names the parameters to estimate, each with optional bounds: "D",
	// "r=0:1" or "K=0:". The problem's values are the starting guesses. A range
	// in the problem text also counts as bounds.
	Params []string
	// Budget limits the search for the estimates, 60 s by default.
	Budget time.Duration
	// Estimator replaces least squares through fdm. The standard errors are still
	// those of least squares, which also judges its estimates.
	Estimator Estimator
}

// An Estimator finds the values of a task's parameters, and the solution that
// goes with them. With [pde.ErrInaccurate] it returns its best.
type Estimator func(context.Context, Task) ([]float64, pde.Solution, error)

// A Task is a fit, checked and ready for an [Estimator].
type Task struct {
	Problem      *pde.Problem // at the starting guesses, with any measured initial state
	Params       []Param
	Observations []Observation // less those that make the initial state
	Budget       time.Duration
}

// Fit estimates parameters of p from data. Where the initial state is `data`,
// it is the mean of the observations at the start, and the later ones are
// fitted. If the search does not settle, Fit returns its best with an error that
// matches [pde.ErrInaccurate].
func Fit(ctx context.Context, p *pde.Problem, data Data, o Options) (*Result, error) {
	began := time.Now()
	if o.Budget = cmp.Or(o.Budget, time.Minute); o.Budget < 0 {
		return nil, pde.InputErrorf("the budget must be positive, not %v", o.Budget)
	}
	m, err := newModel(p, data, o)
	if err != nil {
		return nil, err
	}
	m.progress = display.StartProgress(ctx, "Fit")
	defer m.progress.Done()
	m.deadline = began.Add(o.Budget)

	var best *optimum
	if o.Estimator == nil {
		best, err = m.leastSquares(display.Quiet(ctx))
	} else {
		best, err = m.adopt(ctx, o.Estimator)
	}
	if err != nil {
		return nil, err
	}
	if p, err = m.with(best.values); err != nil {
		return nil, err
	}
	r := m.result(best, p)
	r.Notes = append(r.Notes, data.Notes...)
	r.Seconds = time.Since(began).Seconds()
	if r.Status == pde.Inaccurate {
		return r, fmt.Errorf("%w: %s", pde.ErrInaccurate, r.Message)
	}
	return r, nil
}

// MustFit is [Fit] for notebooks, with the parameters of [Options].
func MustFit(p *pde.Problem, data Data, params ...string) *Result {
	ctx, stop := display.Interruptible()
	defer stop()
	return pde.Must(Fit(ctx, p, data, Options{Params: params}))
}

// adopt runs another estimator, and judges its estimates against least squares.
func (m *model) adopt(ctx context.Context, estimate Estimator) (*optimum, error) {
	values, solution, verdict := estimate(ctx, m.Task)
	if verdict != nil && (solution == nil || !errors.Is(verdict, pde.ErrInaccurate)) {
		return nil, verdict
	}
	ctx = display.Quiet(ctx)
	m.deadline = time.Now().Add(m.Budget)
	best, err := m.leastSquares(ctx, values)
	if err != nil {
		return nil, err
	}
	for j, q := range m.Params {
		if off := values[j] - best.values[j]; off*off > 4*best.covariance.At(j, j)+1e-6*values[j]*values[j] {
			best.doubt = fmt.Sprintf("%s = %.5g is more than two standard errors from the least-squares value %.5g; allow a larger budget, or use fdm", q.Name, values[j], best.values[j])
		}
	}
	best.values, best.solution = values, solution
	best.predicted = m.read(solution)
	return best, nil
}
