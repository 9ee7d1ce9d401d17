package pinnlib

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// An attempt trains one kind of network by Gauss-Newton, in rounds, adding points
// and units as it needs them.
type attempt struct {
	*search
	*learner
	first    Network // what a restart goes back to
	deadline float64 // as a fraction of the budget

	judge, quick *judge
	optimism     float64 // by how much the quick judge was last seen to fall short
	target       float64

	objective *train.Objective
	optimizer *train.GaussNewton
	density   float64 // interior points for each weight
	cold      bool    // the weights are random, and want a warm-up
	refined   bool    // by the last review

	best             *piece
	bestError        float64
	latestError      float64
	gain             float64 // what the last round divided the loss by
	passed           bool
	rounds, restarts int
	age              int     // rounds since the last start
	idle, milestone  float64 // the work since the error fell to half of this
}

const (
	pointsPerWeight = 3
	// maxSearchWeights is where a larger network no longer repays its cost.
	maxSearchWeights = 2500
	roundSteps       = 20
	// astray is an error that says nothing good about a network.
	astray = 0.02
)

// newAttempt starts from a piece's network, and from its weights if it has any.
func (s *search) newAttempt(start *piece, window pde.Axis, before *piece) *attempt {
	a := &attempt{
		search: s, first: start.Network, deadline: trainingShare, judge: s.judge.within(window), optimism: 1,
		density: pointsPerWeight, bestError: math.Inf(1), milestone: math.Inf(1),
		// The margin leaves room for the initial time, which the estimate leaves out.
		target: 0.8 * max(s.Tol-s.judge.doubt, s.judge.doubt/2),
	}
	a.quick = a.judge.sample()
	m := newModel(s.problem, start.Network, window, nil)
	a.learner = newLearner(m, withPoints(m, s.lossFor(m.Network), a.density), rand.New(rand.NewPCG(s.seeds.Uint64(), 0)), before)
	if a.cold = len(start.Weights) != len(a.theta); !a.cold {
		a.theta = start.Weights
	}
	return a
}

// withPoints sizes the loss's terms for the model.
func withPoints(m *model, loss Loss, density float64) Loss {
	interior := density * float64(m.net.Size()) / math.Sqrt(float64(m.net.Outputs))
	// A face has one dimension fewer, and its points stand closer.
	dimensions := float64(len(m.axes()))
	face := 4 / dimensions * math.Pow(interior, (dimensions-1)/dimensions)
	loss.Residual.Points, loss.Initial.Points = int(interior), int(2*face)
	loss.Boundary.Points = int(face) * 2 * len(m.problem.Space)
	return loss
}

// cost estimates an iteration's seconds. Choices are made by it rather than by
// the clock, so that a seed means the same on a busy machine.
func (a *attempt) cost() float64 {
	weights, rows := float64(a.net.Size()), 0.0
	for _, p := range a.parts {
		rows += float64(p.Points * len(p.residuals))
	}
	return 1e-9 * (rows*weights*(16+0.025*weights) + 0.025*weights*weights*weights)
}

func (a *attempt) going() bool { return a.search.going() && a.elapsed() < a.deadline }

// round takes some iterations and reviews them. It returns their cost.
func (a *attempt) round() (work float64) {
	if a.cold && !a.Network.Wave {
		a.warmUp()
	}
	if a.objective == nil {
		previous := a.optimizer
		a.objective = objective(a.machine, true, a.learner)
		if a.optimizer = train.NewGaussNewton(a.objective, a.theta); previous != nil {
			a.optimizer.Damping = previous.Damping
		}
	}
	before := a.objective.Loss(a.theta)
	a.optimizer.Loss = before
	if a.age == 0 {
		a.check()
	}
	steps := 0
	for ; steps < roundSteps && !a.passed && a.going(); steps++ {
		began := a.elapsed()
		if !a.optimizer.Step() {
			break
		}
		a.theta, a.pace = a.optimizer.Theta, a.elapsed()-began
		a.steps++
		a.check()
	}
	a.rounds, a.age, work = a.rounds+1, a.age+1, max(float64(steps), roundSteps/4)*a.cost()
	if a.idle += work; a.bestError < a.milestone/2 {
		a.idle, a.milestone = 0, a.bestError
	}
	if a.gain = before / a.optimizer.Loss; !a.passed && a.going() {
		if a.lost() {
			a.restart()
		} else {
			a.review()
		}
	}
	return work
}

// check keeps the best network, and consults the whole judge when the quick one is content.
func (a *attempt) check() {
	candidate := a.piece(a.theta)
	relative, absolute := a.quick.measure(candidate.eval)
	if relative *= a.optimism; relative <= a.target {
		whole, _ := a.judge.measure(candidate.eval)
		a.passed, a.optimism, relative = whole <= a.target, max(1, a.optimism*whole/relative), whole
	}
	if a.latestError = relative; relative < a.bestError || a.passed {
		a.best, a.bestError = candidate, relative
	}
	a.checkpoint(a.optimizer.Loss, absolute)
	a.progress.Loss(a.steps, a.optimizer.Loss)
	a.progress.Update(a.elapsed(), fmt.Sprintf("%s, error %.1e", a.Network, a.bestError))
}

// lost reports whether more of the same is pointless: the answer is wrong though
// the loss is small, stuck or not finite, or a wave has had time to find its direction.
func (a *attempt) lost() bool {
	deceived := !(a.optimizer.Loss > 1e-6*a.latestError*a.latestError)
	stuck := a.gain < 1.1 && a.latestError > 5*astray
	return !(a.latestError < astray) && ((deceived || stuck) && a.age >= 2 || a.Network.Wave && a.age >= 3)
}

// restart draws new weights. The best network and the wasted work are remembered.
func (a *attempt) restart() {
	a.close()
	m := newModel(a.model.problem, a.first, a.window, nil)
	a.learner = newLearner(m, withPoints(m, a.loss, a.density), a.rng, a.before)
	a.optimizer, a.age, a.restarts = nil, 0, a.restarts+1
	a.cold = a.restarts%2 == 0 // every other start goes without, for variety
}

// warmUp fits the initial and boundary values with next to no regard for the
// equation. The network then sets out from plausible values, and is less likely
// to be caught beyond a pole of the equation or on a trivial solution.
func (a *attempt) warmUp() {
	gentle := *a.learner
	gentle.parts = slices.Clone(a.parts)
	gentle.parts[0].Weight = 1e-4
	o := objective(a.machine, true, &gentle)
	defer o.Close()
	optimizer := train.NewGaussNewton(o, a.theta)
	for step := 0; step < roundSteps/2 && a.going() && optimizer.Step(); step++ {
		a.theta = optimizer.Theta
		a.steps++
	}
	a.cold = false
}

// review acts on the last round. A loss that is higher
// between the points than on them asks for better points, and then for more;
// slow progress asks for more units.
func (a *attempt) review() {
	survey := a.survey()
	overfit := a.unseenLoss(survey) / a.optimizer.Loss
	network, wasRefined := a.Network, a.refined
	a.refined = !(overfit < 2)
	switch {
	case a.refined:
		if wasRefined && a.density < 20 && !(overfit < 4) {
			a.density *= 1.3
		}
	case !(a.gain > 1.4) && a.mayGrow():
		network.Hidden = slices.Clone(network.Hidden)
		for i, width := range network.Hidden {
			network.Hidden[i] = width + (width+3)/4
		}
	case a.gain > 1.2:
		return
	}
	a.rebuild(network, survey)
}

// mayGrow reports whether more units could help. One widening is enough to show
// that they do not, for a network that is still quite wrong.
func (a *attempt) mayGrow() bool {
	hopeless := a.latestError > 5*astray && !slices.Equal(a.first.Hidden, a.Network.Hidden)
	return a.Options.Hidden == nil && a.net.Size() < maxSearchWeights && !hopeless
}

// rebuild carries the function over to a network at least as wide, on new points.
func (a *attempt) rebuild(network Network, survey survey) {
	old, m := a.learner, a.model
	if !slices.Equal(network.Hidden, m.Hidden) {
		m = newModel(m.problem, network, m.window, nil)
	}
	if loss := withPoints(m, a.loss, a.density); loss != a.loss {
		a.close()
		a.learner = newLearner(m, loss, old.rng, old.before)
		a.theta = m.inherit(old.model, old.theta, old.rng)
	}
	if a.refine(survey); a.objective != nil {
		a.usePoints(a.objective)
	}
}

// close releases the device. The attempt can still go on.
func (a *attempt) close() {
	if a.objective != nil {
		a.objective.Close()
		a.objective = nil
	}
}

// summary says what the attempt did.
func (a *attempt) summary() string {
	text := fmt.Sprintf("%s on %d points reached %.1e", a.Network, a.loss.Residual.Points, a.bestError)
	if !slices.Equal(a.first.Hidden, a.Network.Hidden) {
		text += ", having grown from " + a.first.shape()
	}
	if a.restarts > 0 {
		text += fmt.Sprintf(", in %d starts", a.restarts+1)
	}
	return text + "."
}
