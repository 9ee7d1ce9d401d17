package pinnlib

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// An attempt trains one kind of network by Gauss-Newton, adding points and
// units as it needs them. It can be set aside and taken up again.
type attempt struct {
	*search
	*learner
	learn        []pde.Param
	judge, quick *judge
	target       float64
	optimism     float64 // by how much the quick judge was last seen to fall short

	objective *train.Objective
	optimizer *train.GaussNewton
	density   float64 // interior points for each weight
	refined   bool    // in the last review

	work      float64 // in nominal seconds; see cost
	best      *piece
	bestError float64
	passed    bool
}

const (
	pointsPerWeight = 3
	// maxSearchWeights is where a larger network no longer repays its cost.
	maxSearchWeights = 2500
	roundSteps       = 20
)

// newAttempt starts from random weights, and is judged on the model's window.
func (s *search) newAttempt(m *model, loss Loss, before *piece) *attempt {
	a := &attempt{search: s, judge: s.judge.within(m.window), density: tune("DENS", pointsPerWeight), bestError: math.Inf(1), optimism: 1}
	// The margin leaves room for the initial time, which the estimate leaves out.
	a.quick, a.target = a.judge.sample(), 0.8*max(s.Tol-s.judge.doubt, s.judge.doubt/2)
	a.learner = newLearner(m, a.withPoints(m, loss), rand.New(rand.NewPCG(s.seeds.Uint64(), 0)), before)
	return a
}

// withPoints sizes the loss's terms for the model.
func (a *attempt) withPoints(m *model, loss Loss) Loss {
	interior := a.density * float64(m.net.Size()) / math.Sqrt(float64(m.net.Outputs))
	// A face has one dimension fewer, and gets a few times the interior's spacing.
	dimensions := float64(len(m.axes()))
	face := 2 * math.Pow(interior, (dimensions-1)/dimensions)
	loss.Residual.Points, loss.Initial.Points = int(interior), int(2*face)
	loss.Boundary.Points = int(face) * 2 * len(m.problem.Space)
	if dimensions > 2 {
		loss.Initial.Points, loss.Boundary.Points = loss.Initial.Points/2, loss.Boundary.Points/2
	}
	return loss
}

// cost estimates one iteration's seconds on a core. Shares of the budget are
// counted in it rather than by the clock, so that a seed always means the same.
func (a *attempt) cost() float64 {
	weights, rows := float64(a.net.Size()), 0.0
	for _, p := range a.parts {
		rows += float64(p.Points * len(p.residuals))
	}
	return 1e-9 * (rows*weights*(12+0.04*weights) + 0.025*weights*weights*weights)
}

// advance trains until the attempt passes, or has done this much work in all.
func (a *attempt) advance(work float64) {
	for !a.passed && a.work < work && a.going() {
		if a.objective == nil {
			a.start()
		}
		before, steps := a.objective.Loss(a.theta), 0
		for ; steps < roundSteps && !a.passed && a.going() && a.optimizer.Step(); steps++ {
			a.theta = a.optimizer.Theta
			a.steps++
			a.check()
		}
		a.work += float64(steps+1) * a.cost()
		if !a.passed && a.going() {
			a.review(before / a.optimizer.Loss)
		}
	}
}

func (a *attempt) start() {
	damping := 0.0
	if a.optimizer != nil {
		damping = a.optimizer.Damping
	}
	a.objective = objective(a.machine, true, a.learner)
	a.optimizer = train.NewGaussNewton(a.objective, a.theta)
	a.optimizer.Damping = damping
}

// check keeps the best network, and consults the whole judge when the quick one is content.
func (a *attempt) check() {
	candidate := a.piece(a.theta)
	relative, absolute := a.quick.measure(candidate.eval)
	if relative *= a.optimism; relative <= a.target {
		whole, _ := a.judge.measure(candidate.eval)
		a.passed, a.optimism, relative = whole <= a.target, max(1, a.optimism*whole/relative), whole
	}
	if relative < a.bestError || a.passed {
		a.best, a.bestError = candidate, relative
	}
	a.checkpoint(a.optimizer.Loss, absolute)
	a.progress.Loss(a.steps, a.optimizer.Loss)
	a.progress.Update(a.elapsed(), fmt.Sprintf("%s, error %.1e", a.Network, a.bestError))
}

// review acts on a round that divided the loss by gain. A loss that is higher
// between the points than on them asks for more points; slow progress, for more units.
func (a *attempt) review(gain float64) {
	survey := a.survey()
	overfit := a.unseenLoss(survey) / a.optimizer.Loss
	if tune("LOG", 0) > 0 {
		e, _ := a.quick.measure(a.piece(a.theta).eval)
		fmt.Printf("%5.2fs work %5.2f step %4d %-40s w=%.3g n=%d loss %.1e gain %.1f overfit %.1f damping %.0e err %.1e\n", a.elapsed()*a.Budget.Seconds(), a.work, a.steps, a.Network, a.window.Max, a.loss.Residual.Points, a.optimizer.Loss, gain, overfit, a.optimizer.Damping, e)
	}
	network, wasRefined := a.Network, a.refined
	a.refined = false
	switch {
	case !(overfit < tune("OVER", 2)):
		if a.refined = true; wasRefined && a.density < 20 && !(overfit < tune("OVER2", 4)) {
			a.density *= 1.3
		}
	case !(gain > tune("GAIN", 1.6)) && a.Options.Hidden == nil && a.net.Size() < maxSearchWeights:
		network.Hidden = slices.Clone(network.Hidden)
		for i, width := range network.Hidden {
			network.Hidden[i] = width + (width+3)/4
		}
	case gain > 1.2:
		return
	}
	a.rebuild(network, survey)
}

// rebuild carries the function over to a network at least as wide, on new points.
func (a *attempt) rebuild(network Network, survey survey) {
	m := a.model
	if !slices.Equal(network.Hidden, m.Hidden) {
		m = newModel(m.problem, network, m.window, a.learn)
	}
	if loss := a.withPoints(m, a.loss); loss != a.loss || m != a.model {
		old := a.learner
		a.learner = newLearner(m, loss, old.rng, old.before)
		a.theta = m.inherit(old.model, old.theta, old.rng)
		a.refine(survey)
		a.close()
		return
	}
	a.refine(survey)
	a.usePoints(a.objective)
}

// close releases the device. The attempt can still advance.
func (a *attempt) close() {
	if a.objective != nil {
		a.objective.Close()
		a.objective = nil
	}
}
