package pinnlib

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// A follower takes one seed through a recipe.
type follower struct {
	*learner
	record
	adam      *train.AdamState
	best      []float64 // the checkpoint nearest the reference, for an interruption
	bestError float64
	err       error
}

// A cohort is the seeds that follow a recipe together.
type cohort struct {
	*job
	quick   *judge
	members []*follower
	total   int // steps of all stages and members
}

// follow carries out the job's recipe for each seed.
func (j *job) follow(seeds []int64) ([]Outcome, error) {
	recipe := j.Recipe
	for s, r := range recipe.Network.Ranges {
		slack := 0.01 * (r.Max - r.Min)
		if reached := j.judge.ranges[s]; recipe.Network.Bounded && (reached.Min < r.Min-slack || reached.Max > r.Max+slack) {
			return nil, pde.InputErrorf("this recipe confines %s to [%g, %g], but it ranges from %.3g to %.3g: rescale it or choose another recipe",
				j.problem.Species[s].Name, r.Min, r.Max, reached.Min, reached.Max)
		}
	}
	m := newModel(j.problem, recipe.Network, j.problem.Time, nil)
	c := &cohort{job: j, quick: j.judge.sample()}
	for _, seed := range seeds {
		f := &follower{learner: newLearner(m, recipe.Loss, seeded(seed), nil), record: record{began: time.Now()}, bestError: math.Inf(1)}
		if from := j.From; from != nil {
			if len(from.pieces) > 1 || !from.pieces[0].Network.sameAs(m.Network) || len(from.pieces[0].Weights) != len(f.theta) {
				return nil, pde.InputErrorf("the loaded network (%s) is not this recipe's (%s)", from.report.Detail, m.Network)
			}
			f.theta, f.adam, f.steps, f.history = from.Weights(), from.adam, from.report.Steps, from.History()
		}
		f.best, c.members = f.theta, append(c.members, f)
		for _, stage := range recipe.Stages {
			c.total += stage.Steps
		}
	}
	for _, stage := range recipe.Stages {
		c.run(stage)
	}
	outcomes := make([]Outcome, len(seeds))
	for i, f := range c.members {
		if f.err != nil {
			outcomes[i].Err = f.err
			continue
		}
		if j.ctx.Err() != nil && !slices.Equal(f.best, f.theta) {
			f.theta, f.adam = f.best, nil
		}
		detail := cmp.Or(recipe.Name, "recipe") + ": " + m.Network.String()
		outcomes[i].Solution = j.conclude(&f.record, detail, "train for more steps, or leave out the recipe", m.piece(f.theta))
		outcomes[i].Solution.adam = f.adam
	}
	return outcomes, nil
}

func (c *cohort) run(stage Stage) {
	if stage.Refine {
		for _, f := range c.members {
			f.refine(f.survey())
		}
	}
	if stage.Optimizer == Adam {
		c.runAdam(stage)
		return
	}
	o := objective(c.machine, true, c.members[0].learner)
	defer o.Close()
	for _, f := range c.members {
		if f.err != nil || stage.Steps == 0 || c.ctx.Err() != nil {
			continue
		}
		f.usePoints(o)
		end := f.steps + stage.Steps
		more := func(theta []float64, loss float64) bool {
			f.theta, f.adam = theta, nil
			f.steps++
			going := f.steps < end && loss > stage.StopLoss && c.ctx.Err() == nil
			if f.steps%max(stage.Steps/200, 1) == 0 || !going {
				c.observe(f, loss)
			}
			return going
		}
		if stage.Optimizer == LBFGS {
			train.LBFGS(o, f.theta, more)
		} else {
			for gn := train.NewGaussNewton(o, f.theta); gn.Step() && more(gn.Theta, gn.Loss); {
			}
		}
	}
}

// runAdam trains all members at once, along a batch axis.
func (c *cohort) runAdam(stage Stage) {
	var learners []*learner
	var state train.AdamState
	for _, f := range c.members {
		learners, state.Theta = append(learners, f.learner), append(state.Theta, f.theta...)
		m, v := make([]float64, len(f.theta)), make([]float64, len(f.theta))
		if f.adam != nil && f.err == nil { // one that diverged has missed stages
			m, v, state.Step = f.adam.M, f.adam.V, f.adam.Step
		}
		state.M, state.V = append(state.M, m...), append(state.V, v...)
	}
	o := objective(c.machine, false, learners...)
	defer o.Close()
	run := train.Adam{Rate: cmp.Or(stage.Rate, 1e-3), Decay: cmp.Or(stage.Decay, 1), Epsilon: cmp.Or(stage.Epsilon, 1e-7)}.Start(o, state)
	defer run.Close()

	size, interval := len(learners[0].theta), min(max(stage.Steps/500*10, 10), 500)
	for done := 0; done < stage.Steps && c.ctx.Err() == nil; done += interval {
		losses, steps := run.Advance(c.ctx, min(interval, stage.Steps-done))
		state = run.State()
		for i, f := range c.members {
			own := func(all []float64) []float64 { return all[i*size : (i+1)*size] }
			f.theta, f.adam = own(state.Theta), &train.AdamState{M: own(state.M), V: own(state.V), Step: state.Step}
			f.steps += steps
			c.observe(f, losses[i])
		}
		if !slices.ContainsFunc(c.members, func(f *follower) bool { return f.err == nil }) {
			return
		}
	}
}

// observe records a checkpoint, or that the member has diverged.
func (c *cohort) observe(f *follower, loss float64) {
	relative, absolute := c.quick.measure(f.piece(f.theta).eval)
	if f.err == nil && !finite(loss+relative) {
		f.err = fmt.Errorf("%w by step %d: lower the learning rate, or scale the inputs", ErrDiverged, f.steps)
	}
	if relative < f.bestError {
		f.best, f.bestError = f.theta, relative
	}
	f.checkpoint(loss, absolute)
	done := 0
	for _, member := range c.members {
		done += member.steps
	}
	if c.From != nil {
		done -= len(c.members) * c.From.report.Steps
	}
	c.progress.Update(float64(done)/float64(c.total), fmt.Sprintf("step %d, loss %.1e, error %.1e", f.steps, loss, absolute))
	if f == c.members[0] {
		c.progress.Loss(f.steps, loss)
	}
}
