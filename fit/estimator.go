package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rdlab-go/rdlab/internal/advice"
	"github.com/rdlab-go/rdlab/pde"
)

// An Estimator finds the values of a task's parameters, and the solution that
// goes with them. With [pde.ErrInaccurate] it returns its best.
type Estimator func(context.Context, Task) ([]float64, pde.Solution, error)

// A Task is a fit of numbers to the species of one experiment, checked and ready
// for an [Estimator].
type Task struct {
	Problem      *pde.Problem // at the starting guesses, with any measured initial state
	Params       []Param
	Observations []Observation // less those that make the initial state
	Budget       time.Duration
}

// A candidate is the answer of an [Estimator].
type candidate struct {
	values    []float64
	solution  pde.Solution
	outOfTime bool
}

// consult runs another estimator.
func (m *model) consult(ctx context.Context, estimate Estimator) (*candidate, error) {
	leastSquares := advice.Either("fit.MustFit", "--method fdm")
	task := Task{Problem: m.experiments[0].problem, Observations: m.observations, Budget: m.budget}
	for _, t := range m.targets {
		if t.argument != "" {
			return nil, pde.InputErrorf("only least squares estimates a function such as %s(%s); use %s", t.Name, t.argument, leastSquares)
		}
		task.Params = append(task.Params, t.Param)
	}
	if len(m.experiments) > 1 {
		return nil, pde.InputErrorf("only least squares fits several experiments together; use %s", leastSquares)
	}
	for _, o := range m.observables {
		if task.Problem.Index(o.name) < 0 {
			return nil, pde.InputErrorf("only least squares fits a named expression such as %s; use %s", o.name, leastSquares)
		}
	}
	began := time.Now()
	values, solution, err := estimate(ctx, task)
	if err != nil && (solution == nil || !errors.Is(err, pde.ErrInaccurate)) {
		return nil, err
	}
	return &candidate{values, solution, time.Since(began) >= m.budget}, nil
}

// negligibleOffset is the relative distance from least squares that is accepted
// of another estimator however small the standard error.
const negligibleOffset = 1e-3

// adopt puts another estimator's answer in place of that of least squares. Its
// distance from least squares is an error of its own, so it joins the standard
// error, and the interval is stretched to hold both.
func (m *model) adopt(r *Result, c *candidate) (err error) {
	remedy := "start from that value, try another seed, or use fdm"
	if c.outOfTime {
		remedy = "allow a larger budget, or use fdm"
	}
	for j, value := range c.values {
		e := &r.Params[j]
		offset := value - e.Value
		if math.Abs(offset) > math.Hypot(2*e.StdErr, negligibleOffset*value) {
			r.Status = pde.Inaccurate
			r.Message = fmt.Sprintf("%s = %.5g is more than two standard errors from the least-squares value, %.5g ± %.2g; %s", e.Name, value, e.Value, e.StdErr, remedy)
		}
		e.Value, e.StdErr, e.Low, e.High = value, math.Hypot(e.StdErr, offset), min(e.Low, value), max(e.High, value)
		e.Determined = e.StdErr < math.Abs(value)
	}
	e := m.experiments[0]
	if r.Problem, err = e.with(m.inputNames(), c.values); err != nil {
		return err
	}
	r.Solution, r.Experiments[0].Problem, r.Experiments[0].Solution = c.solution, r.Problem, c.solution
	predicted, err := m.read(e, c.solution, c.values)
	if err != nil {
		return err
	}
	for n, v := range predicted {
		a := &r.Residuals[n]
		a.Fitted, a.Low, a.High = v, min(a.Low, v), max(a.High, v)
	}
	r.RMS = m.byObservable(m.rms(predicted, false))
	if slices.ContainsFunc(m.observables, func(o observable) bool { return o.statedSD > 0 }) {
		r.notef("%s does not weight by the stated standard deviations; least squares, which judges it, does", c.solution.Report().Method)
	}
	return nil
}
