package optimize

import (
	"context"
	"slices"

	gonum "gonum.org/v1/gonum/optimize"

	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// LBFGS is gonum's limited-memory BFGS method.
type LBFGS struct{}

// lbfgsMemory is the number of past steps that shape the inverse Hessian. A
// network's loss is so ill conditioned that a long memory repays its small cost.
const lbfgsMemory = 50

// Stochastic implements [Optimizer].
func (LBFGS) Stochastic() bool { return false }

// Minimize implements [Optimizer].
func (LBFGS) Minimize(ctx context.Context, o *train.Objective, from State, steps int, each Callback) {
	if steps == 0 || ctx.Err() != nil {
		return
	}
	// gonum asks for the value and the gradient separately; one pass gives both.
	at := slices.Clone(from.Theta)
	loss, gradient := o.LossAndGradient(at, 0)
	var failure any
	evaluate := func(x []float64) {
		// gonum calls this on a goroutine of its own, where a panic would end the program.
		defer func() {
			cause := recover()
			if cause != nil {
				failure = cause
			}
		}()
		if !slices.Equal(x, at) {
			loss, gradient = o.LossAndGradient(x, 0)
			at = slices.Clone(x)
		}
	}
	problem := gonum.Problem{
		Func: func(x []float64) float64 { evaluate(x); return loss[0] },
		Grad: func(dst, x []float64) { evaluate(x); copy(dst, gradient) },
	}
	taken := 0
	stop := converger(func(l *gonum.Location) bool {
		if failure != nil || slices.Equal(l.X, from.Theta) {
			return failure != nil
		}
		taken++
		more := each(Iterate{State{Theta: slices.Clone(l.X)}, []float64{l.F}, taken})
		return !more || taken == steps || ctx.Err() != nil
	})
	// Its only errors say that the line search has stalled, which is a normal end.
	_, _ = gonum.Minimize(problem, from.Theta, &gonum.Settings{Converger: stop}, &gonum.LBFGS{Store: lbfgsMemory})
	if failure != nil {
		panic(failure)
	}
}

// A converger ends an optimisation when it returns true.
type converger func(*gonum.Location) bool

func (converger) Init(int) {}

func (done converger) Converged(l *gonum.Location) gonum.Status {
	finished := done(l)
	if finished {
		return gonum.Success
	}
	return gonum.NotTerminated
}
