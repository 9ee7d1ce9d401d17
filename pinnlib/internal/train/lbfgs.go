package train

import (
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// LBFGS minimises the loss of one member by gonum's L-BFGS, on fixed points.
// It calls more after each iteration, and returns when that is false or the
// line search can gain nothing further.
func LBFGS(o *Objective, theta []float64, more func(theta []float64, loss float64) bool) {
	// gonum asks for the value and the gradient separately; one pass gives both.
	var at, loss, gradient []float64
	var failure any
	evaluate := func(x []float64) {
		defer func() { // gonum calls this on a goroutine of its own
			if cause := recover(); cause != nil {
				failure = cause
			}
		}()
		if !slices.Equal(x, at) {
			loss, gradient = o.LossAndGradient(x, 0)
			at = slices.Clone(x)
		}
	}
	if evaluate(theta); failure == nil {
		problem := optimize.Problem{
			Func: func(x []float64) float64 { evaluate(x); return loss[0] },
			Grad: func(dst, x []float64) { evaluate(x); copy(dst, gradient) },
		}
		stop := converger(func(l *optimize.Location) bool {
			return failure != nil || !slices.Equal(l.X, theta) && !more(slices.Clone(l.X), l.F)
		})
		// Its only errors say that the line search has stalled, which is a normal end.
		_, _ = optimize.Minimize(problem, theta, &optimize.Settings{Converger: stop}, &optimize.LBFGS{Store: 50})
	}
	if failure != nil {
		panic(failure)
	}
}

// A converger ends an optimisation when it returns true.
type converger func(*optimize.Location) bool

func (converger) Init(int) {}

func (done converger) Converged(l *optimize.Location) optimize.Status {
	if done(l) {
		return optimize.Success
	}
	return optimize.NotTerminated
}
