package pinnlib

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// Learn estimates parameters from data, by training them along with a network.
// They must be p's family: their ranges are the bounds, and guesses gives their
// starting values. The problem of the result has them at the learned values.
//
// The result is unchecked, because it also follows the noise in the data. Of the
// options, Learn uses Budget, Seed, Hidden, Backend and Workers. A rough initial
// state biases a diffusivity low; see [pde.Problem.SmoothData].
func Learn(ctx context.Context, p *pde.Problem, data Data, guesses []pde.Param, options Options) (solution *Solution, err error) {
	for _, a := range p.Family {
		i := slices.IndexFunc(guesses, func(g pde.Param) bool { return g.Name == a.Name })
		if i < 0 || !(a.Min < guesses[i].Value && guesses[i].Value < a.Max) {
			return nil, pde.InputErrorf("%s needs a starting value strictly between %g and %g", a.Name, a.Min, a.Max)
		}
	}
	if len(guesses) != len(p.Family) || len(guesses) == 0 {
		return nil, pde.InputErrorf("each parameter to learn needs one guess, and a range in the problem such as D in [1, 100]")
	}
	guessed, err := p.WithParams(guesses...)
	if err != nil {
		return nil, err
	}
	if err := data.validate(guessed); err != nil {
		return nil, err
	}
	options = Options{Budget: options.Budget, Seed: options.Seed, Hidden: options.Hidden, Backend: options.Backend, Workers: options.Workers}
	err = withJob(ctx, guessed, options, func(j *job) error {
		j.Tol = 0
		if j.judge, err = gridJudge(ctx, guessed, 1e-3, j.Budget/10, 1, 20); err != nil {
			return err
		}
		solution, err = j.newSearch(j.Seed).learn(p, &data, guesses)
		return err
	})
	return solution, err
}

// learn lets the data lead at first, which finds the parameters from far away.
// It then weighs them less and less, so that the network comes to obey the
// equation and the estimates approach those of least squares.
func (s *search) learn(p *pde.Problem, data *Data, guesses []pde.Param) (*Solution, error) {
	ranges := s.judge.typicalRanges()
	for species, values := range data.Values {
		for _, v := range values {
			if r := &ranges[species]; !math.IsNaN(v) {
				*r = Range{min(r.Min, v), max(r.Max, v)}
			}
		}
	}
	network := s.constrain(Network{Hidden: []int{14, 14, 14}, Bypass: true, Ranges: ranges, Corners: findCorners(s.problem, ranges)})
	m := newModel(p, network, p.Time, guesses)
	m.typical = s.problem
	loss := withPoints(m, Loss{Dimensionless: true, Data: data}, pointsPerWeight)
	loss.Initial.Points *= 2 // measured initial states are rough
	l := newLearner(m, loss, s.seeds, nil)
	for round, weight := range []float64{1, 0.01, 1e-3, 1e-4} {
		if round > 0 {
			l.refine(l.survey())
		}
		l.loss.DataWeight = weight
		o := objective(s.machine, true, l)
		gn := train.NewGaussNewton(o, l.theta)
		for step := 0; step < 2*roundSteps && s.going() && gn.Step(); step++ {
			s.steps++
			s.checkpoint(gn.Loss, 0)
			s.progress.Loss(s.steps, gn.Loss)
			s.progress.Update(float64(s.steps)/(8*roundSteps), fmt.Sprint(m.learned(gn.Theta)))
		}
		l.theta = gn.Theta
		o.Close()
	}
	if len(s.history) == 0 || s.ctx.Err() != nil {
		return nil, cmp.Or(s.ctx.Err(), fmt.Errorf("%w: no step lowered the loss", ErrDiverged))
	}
	var err error
	if s.problem, err = p.WithParams(m.learned(l.theta)...); err != nil {
		return nil, err
	}
	weights := l.theta[:len(l.theta)-len(guesses)]
	return s.conclude(&s.record, network.String()+", Gauss-Newton, with data", "", newModel(s.problem, network, p.Time, nil).piece(weights)), nil
}

// learned returns the unknown parameters' values at the weights theta.
func (m *model) learned(theta []float64) (params []pde.Param) {
	scalars := map[expr.Symbol]expr.Expr{}
	for k, v := range theta[len(theta)-len(m.scalars):] {
		scalars[train.Scalar(k)] = num(v)
	}
	for _, a := range m.problem.Family {
		value, _ := m.unknowns[a.Symbol()].Substitute(scalars).Number()
		params = append(params, pde.Param{Name: a.Name, Value: value})
	}
	return params
}
