package search

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/model"
	"github.com/rdlab-go/rdlab/pinnlib/internal/optimize"
)

const (
	// inverseWidth is wider than a search starts with, since this network does not grow.
	inverseWidth = 14
	// inverseSteps is the most iterations at each weight of the data.
	inverseSteps = 2 * roundSteps
)

// dataWeights lets the data lead at first, which finds the parameters from far
// away. It then weighs them less and less, so that the network comes to obey the
// equation and the estimates approach those of least squares.
var dataWeights = []float64{1, 0.01, 1e-3, 1e-4}

// Invert trains the parameters of a family along with a network, to match data. The
// task's problem is the family's member at the first guesses, and its judge gives
// only the species' ranges. The result is a network for the member that was found,
// and has no assessment.
func Invert(ctx context.Context, task Task, family *pde.Problem, data *model.Data) (Result, error) {
	s := newSearch(ctx, task)
	ranges := typicalRanges(task.Judge)
	for species, values := range data.Values {
		for _, v := range values {
			if r := &ranges[species]; !math.IsNaN(v) {
				r.Min, r.Max = min(r.Min, v), max(r.Max, v)
			}
		}
	}
	network := task.Constraints.Apply(model.Network{
		Hidden: threeLayers(inverseWidth), Bypass: true, Ranges: ranges, Corners: model.FindCorners(task.Problem, ranges),
	})
	m := model.NewInverse(family, task.Problem, network)
	loss := withPoints(m, model.Loss{Dimensionless: true, Data: data}, PointsPerWeight)
	loss.Initial.Points *= 2 // Measured initial states are rough.
	l := model.NewLearner(m, loss, s.seeds, nil)
	for stage, weight := range dataWeights {
		if !s.mayStep() {
			break
		}
		if stage > 0 {
			l.Refine(l.Survey())
		}
		l.SetDataWeight(weight)
		s.fitData(l)
	}
	if len(s.log.History) == 0 || ctx.Err() != nil {
		return Result{}, cmp.Or(ctx.Err(), fmt.Errorf("%w: no step lowered the loss", optimize.ErrDiverged))
	}
	params, weights := m.Learned(l.Theta)
	member, err := family.WithParams(params...)
	if err != nil {
		return Result{}, err
	}
	return Result{Pieces: model.Pieces{{Model: model.New(member, network, member.Time), Weights: weights}}, Log: s.log}, nil
}

// fitData takes the iterations of one weight of the data.
func (s *search) fitData(l *model.Learner) {
	o := l.Objective(s.task.Machine)
	defer o.Close()
	optimize.GaussNewton{}.Minimize(s.ctx, o, optimize.State{Theta: l.Theta}, inverseSteps, func(it optimize.Iterate) bool {
		l.Theta = it.Theta
		s.log.Steps++
		s.log.Checkpoint(it.Loss[0], 0)
		params, _ := l.Model.Learned(it.Theta)
		s.task.Progress.Loss(s.log.Steps, it.Loss[0])
		s.task.Progress.Update(float64(s.log.Steps)/float64(len(dataWeights)*inverseSteps), fmt.Sprint(params))
		return s.mayStep()
	})
}
