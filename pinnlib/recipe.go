package pinnlib

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/model"
	"github.com/rdlab-go/rdlab/pinnlib/internal/optimize"
)

// A Recipe is a complete method, carried out as written: a network, a loss and
// a sequence of optimisers. It is plain data, and encodes as JSON.
type Recipe struct {
	Name    string `json:",omitzero"`
	Network Network
	Loss    Loss
	Stages  []Stage
	Float32 bool `json:",omitzero"` // train in single precision
}

// A Stage is one optimiser's turn.
type Stage struct {
	Optimizer Optimizer
	Steps     int
	Rate      float64 `json:",omitzero"` // Adam's learning rate; default 1e-3
	Decay     float64 `json:",omitzero"` // its factor in 1000 steps, applied smoothly; default 1
	Epsilon   float64 `json:",omitzero"` // Adam's ε; default 1e-7
	StopLoss  float64 `json:",omitzero"` // ends L-BFGS or Gauss-Newton early
	// Refine first moves the fixed points to where their residuals are large.
	Refine bool `json:",omitzero"`
}

// An Optimizer is a way to lower the loss.
type Optimizer string

// The optimisers.
const (
	Adam        Optimizer = "adam"
	LBFGS       Optimizer = "lbfgs"
	GaussNewton Optimizer = "gauss-newton"
)

// optimizers makes the method of each name, with a stage's settings.
var optimizers = map[Optimizer]func(Stage) optimize.Optimizer{
	Adam:        newAdam,
	LBFGS:       func(Stage) optimize.Optimizer { return optimize.LBFGS{} },
	GaussNewton: func(Stage) optimize.Optimizer { return optimize.GaussNewton{} },
}

func newAdam(s Stage) optimize.Optimizer {
	const (
		rate, epsilon = 1e-3, 1e-7 // as in Keras
		// A stage has about this many checkpoints, at a round interval within these bounds.
		checkpoints, shortest, longest = 50, 10, 500
	)
	interval := min(max(s.Steps/checkpoints/shortest*shortest, shortest), longest)
	return optimize.Adam{Rate: cmp.Or(s.Rate, rate), Decay: cmp.Or(s.Decay, 1), Epsilon: cmp.Or(s.Epsilon, epsilon), Interval: interval}
}

// check returns an error if the recipe cannot be carried out on p.
func (r *Recipe) check(p *pde.Problem) error {
	if err := cmp.Or(model.CheckNetwork(r.Network, p), model.CheckLoss(r.Loss, r.Network, p)); err != nil {
		return err
	}
	size := model.New(p, r.Network, p.Time).Size()
	if size > model.MaxWeights {
		return pde.InputErrorf("the network has %d weights; the limit is %d", size, model.MaxWeights)
	}
	for _, s := range r.Stages {
		switch {
		case optimizers[s.Optimizer] == nil:
			return pde.InputErrorf("unknown optimiser %q: there are %v", s.Optimizer, slices.Sorted(maps.Keys(optimizers)))
		case s.Steps < 0 || !model.NonNegative(s.Rate, s.Decay, s.Epsilon):
			return pde.InputErrorf("a stage's steps, rate, decay and epsilon must not be negative")
		case s.Optimizer == GaussNewton && r.Float32:
			return pde.InputErrorf("Gauss-Newton squares the condition number, so it needs float64")
		case s.Optimizer == GaussNewton:
			if err := checkGaussNewton(size, model.TotalPoints(r.Loss)); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkGaussNewton returns an error if JᵀJ or the Jacobian would take several gigabytes.
func checkGaussNewton(weights, points int) error {
	const maxWeights, maxJacobian = 10_000, 500_000_000
	if weights > maxWeights || weights*points > maxJacobian {
		return pde.InputErrorf("Gauss-Newton takes at most %d weights and %d weights times points, not %d weights on %d points: use a smaller network, or a recipe that trains by Adam",
			maxWeights, maxJacobian, weights, points)
	}
	return nil
}
