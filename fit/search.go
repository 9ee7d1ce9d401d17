package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// An optimum is the best trial so far, with what is known around it.
type optimum struct {
	trial
	jacobian  *mat.Dense // of the weighted predictions, by the coordinates
	gridError []float64  // how far a finer grid would move the coordinates
	uncertainty
	doubt string // why it may not be the answer
}

// leastSquares searches from the best of the guesses, then refines the grid
// until the solver's error no longer matters beside the standard errors.
func (m *model) leastSquares(ctx context.Context, hints ...[]float64) (*optimum, error) {
	if err := m.chooseGrid(ctx, m.start()); err != nil {
		return nil, err
	}
	best, err := m.scout(ctx, hints)
	if err != nil {
		return nil, err
	}
	for {
		if err := m.settle(ctx, best); err != nil {
			return nil, err
		}
		finer, check := m.grid, &trial{values: best.values}
		finer.Cells, finer.StepTol = 2*finer.Cells, max(finer.StepTol/2, 1e-10)
		if err := m.run(ctx, finer, check); err != nil {
			return nil, err
		}
		if check.err != nil {
			best.doubt = fmt.Sprintf("the estimates could not be checked on a finer grid (%v)", check.err)
			return best, m.assess(ctx, best)
		}
		unsettled := m.shifted(best, check.predicted)
		if unsettled != "" && time.Now().After(m.deadline) {
			best.doubt = cmp.Or(best.doubt, "a finer grid still changes "+unsettled+"; allow a larger budget")
		}
		if unsettled == "" || best.doubt != "" {
			return best, m.assess(ctx, best)
		}
		m.grid, best.trial = finer, *check
	}
}

// shifted names a parameter whose estimate would change noticeably with these
// predictions in place of the optimum's, or is "". It records the changes.
func (m *model) shifted(o *optimum, predicted []float64) string {
	inverse, _ := m.invert(o)
	o.gridError = m.response(o, inverse, m.difference(predicted, o.predicted, 1))
	variance := m.cost(o.predicted) / float64(len(predicted)-len(o.values))
	for j, dz := range o.gridError {
		if math.Abs(dz) > max(0.03*math.Sqrt(variance*inverse.At(j, j)), 1e-4) {
			return m.Params[j].Name
		}
	}
	return ""
}

func (m *model) cost(predicted []float64) float64 {
	r := m.residuals(predicted)
	return floats.Dot(r, r)
}

// scout returns the best among the guess, the hints, and the guess with one
// parameter about 10 times larger or smaller.
func (m *model) scout(ctx context.Context, hints [][]float64) (*optimum, error) {
	trials := []*trial{{values: m.start()}}
	for _, values := range hints {
		trials = append(trials, &trial{values: values})
	}
	for j, c := range m.coordinates {
		for _, dz := range []float64{-2.3, 2.3} {
			t := &trial{values: m.start()}
			t.values[j] = c.move(c.Start, dz)
			trials = append(trials, t)
		}
	}
	if err := m.run(ctx, m.grid, trials...); err != nil {
		return nil, err
	}
	if err := trials[0].err; err != nil {
		return nil, fmt.Errorf("at the starting guess: %w", err)
	}
	best, least := trials[0], 0.7*m.cost(trials[0].predicted) // the user's guess is preferred
	for _, t := range trials {
		if t.err == nil && m.cost(t.predicted) < least {
			best, least = t, m.cost(t.predicted)
		}
	}
	o := &optimum{trial: trial{values: best.values}}
	return o, cmp.Or(m.run(ctx, m.grid, &o.trial), o.err)
}

// settle descends to the optimum. With several species, it weights each by the
// noise that its residuals show and descends again, until the weights agree.
func (m *model) settle(ctx context.Context, o *optimum) error {
	for round := 1; ; round++ {
		if err := m.descend(ctx, o); err != nil {
			return err
		}
		weights := slices.Clone(m.weights)
		var ratios []float64
		for i, rms := range m.rms(o.predicted) {
			if !math.IsNaN(rms) {
				weights[i] = 1 / max(rms, 1e-4*m.sizes[i])
				ratios = append(ratios, weights[i]/m.weights[i])
			}
		}
		if slices.Max(ratios) < 1.02*slices.Min(ratios) || round == 8 || o.doubt != "" {
			return nil
		}
		m.weights = weights
	}
}

// rms returns the RMS residual of each species, or NaN if it is not observed.
func (m *model) rms(predicted []float64) []float64 {
	squares, counts := make([]float64, len(m.sizes)), make([]float64, len(m.sizes))
	for n, i := range m.species {
		r := m.Observations[n].Value - predicted[n]
		squares[i], counts[i] = squares[i]+r*r, counts[i]+1
	}
	for i := range squares {
		squares[i] = math.Sqrt(squares[i] / counts[i])
	}
	return squares
}

// descend is the Levenberg-Marquardt method, with parameters held at a bound
// that they press against. It leaves the Jacobian of the optimum in o.
func (m *model) descend(ctx context.Context, o *optimum) error {
	const iterations = 200
	damping := 1e-6
	for iteration := 1; ; iteration++ {
		if err := m.differentiate(ctx, o); err != nil {
			return err
		}
		cost := m.cost(o.predicted)
		m.progress.Update(0, fmt.Sprintf("%d cells, iteration %d", m.grid.Cells, iteration))
		// A gain of one variance is a step of one standard error.
		variance := cost / float64(len(o.predicted))
		dz, gain := m.step(o, 1e-12)
		if gain <= 1e-5*variance || floats.Norm(dz, math.Inf(1)) < 1e-7 {
			return nil
		}
		if iteration == iterations || time.Now().After(m.deadline) {
			o.doubt = "the search did not settle; start from a better guess, add bounds, or allow a larger budget"
			return nil
		}
		for ; ; damping *= 8 {
			dz, promise := m.step(o, damping)
			length := floats.Norm(dz, math.Inf(1))
			if length < 1e-7 || damping > 1e8 {
				if gain > 0.1*variance+m.resolution(o) {
					o.doubt = "the search stopped short of the optimum, where the problem cannot be solved or is not smooth; add bounds, or start from a better guess"
				}
				return nil
			}
			if length > 2 {
				continue
			}
			t := &trial{values: slices.Clone(o.values)}
			for j, c := range m.coordinates {
				t.values[j] = c.move(t.values[j], dz[j])
			}
			if err := m.run(ctx, m.grid, t); err != nil {
				return err
			}
			if t.err != nil {
				m.keepSigns(ctx, o.values, t.values)
			} else if fall := cost - m.cost(t.predicted); fall > 0 {
				if o.trial = *t; fall > promise/3 {
					damping = max(damping/10, 1e-12)
				} else { // large residuals make the steps overshoot
					damping *= 8
				}
				break
			}
		}
	}
}

// resolution returns the cost that the error of the time steps could account for.
func (m *model) resolution(o *optimum) float64 {
	floor := floats.Norm(m.difference(o.predicted, make([]float64, len(o.predicted)), 30*m.grid.StepTol), 2)
	return floor * floor
}

// keepSigns bounds each parameter, such as a diffusivity, whose change of sign
// alone makes the problem unsolvable.
func (m *model) keepSigns(ctx context.Context, from, to []float64) {
	for j := range from {
		if from[j]*to[j] >= 0 {
			continue
		}
		t, c := &trial{values: slices.Clone(from)}, &m.coordinates[j]
		t.values[j] = to[j]
		if m.run(ctx, m.grid, t) != nil || t.err == nil {
			continue
		}
		if limit := min(1e-4*c.unit, math.Abs(from[j])); from[j] > 0 {
			c.Min = limit
		} else {
			c.Max = -limit
		}
	}
}

// step returns the damped Gauss-Newton step, and the fall in cost that it promises.
func (m *model) step(o *optimum, damping float64) (dz []float64, gain float64) {
	k, residuals := len(o.values), m.residuals(o.predicted)
	var gradient mat.VecDense
	gradient.MulVec(o.jacobian.T(), mat.NewVecDense(len(residuals), residuals))
	var normal mat.SymDense
	normal.SymOuterK(1, o.jacobian.T())
	shift := damping*mat.Trace(&normal) + m.resolution(o)
	for j, c := range m.coordinates {
		if g := gradient.AtVec(j); o.values[j] <= c.Min && g < 0 || o.values[j] >= c.Max && g > 0 {
			for i := range k {
				normal.SetSym(i, j, 0)
			}
			gradient.SetVec(j, 0)
		}
		normal.SetSym(j, j, normal.At(j, j)+shift)
	}
	var cholesky mat.Cholesky
	step := mat.NewVecDense(k, nil)
	if cholesky.Factorize(&normal) {
		_ = cholesky.SolveVecTo(step, &gradient) // an ill-conditioned step is still tried
	}
	return step.RawVector().Data, mat.Dot(step, &gradient)
}

// differentiate sets the Jacobian by central differences, or by one-sided ones
// at a bound or where the problem cannot be solved.
func (m *model) differentiate(ctx context.Context, o *optimum) error {
	const step = 1e-3
	var trials []*trial
	for j, c := range m.coordinates {
		for _, dz := range []float64{-step, step} {
			t := &trial{values: slices.Clone(o.values)}
			t.values[j] = c.move(t.values[j], dz)
			trials = append(trials, t)
		}
	}
	if err := m.run(ctx, m.grid, trials...); err != nil {
		return err
	}
	o.jacobian = mat.NewDense(len(o.predicted), len(o.values), nil)
	for j, c := range m.coordinates {
		ends := slices.Clone(trials[2*j : 2*j+2])
		for side, t := range ends {
			if t.err != nil {
				ends[side] = &o.trial
			}
		}
		span := c.z(ends[1].values[j]) - c.z(ends[0].values[j])
		if err := cmp.Or(trials[2*j].err, trials[2*j+1].err); err != nil && span < step/1e3 {
			return fmt.Errorf("%s cannot be varied: %w", c.Name, err)
		}
		column := m.difference(ends[1].predicted, ends[0].predicted, 1/span)
		for n, observation := range m.Observations {
			// A jump in the initial state may pass a measurement, and that is no slope.
			before, after := o.predicted[n]-ends[0].predicted[n], ends[1].predicted[n]-o.predicted[n]
			if observation.T == m.Problem.Time.Min && math.Abs(after-before) > 0.1*m.sizes[m.species[n]] {
				column[n] = 0
			}
		}
		o.jacobian.SetCol(j, column)
	}
	return nil
}
