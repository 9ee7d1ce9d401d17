package pinnlib

import (
	"maps"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// The limits on a recipe.
const (
	MaxLayers             = 64
	MaxWeights            = 1_000_000
	MaxGaussNewtonWeights = 10_000 // its matrices grow as the square
	MaxPoints             = 1_000_000
)

func (n Network) validate(p *pde.Problem) error {
	switch {
	case len(n.Hidden) == 0 || len(n.Hidden) > MaxLayers || slices.Min(n.Hidden) < 1 || slices.Max(n.Hidden) > MaxWeights:
		return pde.InputErrorf("a network needs 1 to %d hidden layers of at least one unit, and at most %d weights", MaxLayers, MaxWeights)
	case n.Activation != "" && train.Activations[n.Activation] == nil:
		return pde.InputErrorf("unknown activation %q: there are %v", n.Activation, slices.Sorted(maps.Keys(train.Activations)))
	case !slices.Contains([]Scaling{"", Centered, Unscaled, Doubled}, n.Inputs):
		return pde.InputErrorf("unknown input scaling %q: there are centered, unscaled and doubled", n.Inputs)
	case (n.Bounded || n.Ranges != nil) && len(n.Ranges) != len(p.Species):
		return pde.InputErrorf("the network has %d ranges for %d species", len(n.Ranges), len(p.Species))
	case slices.ContainsFunc(n.Ranges, func(r Range) bool { return !(r.Min < r.Max) }):
		return pde.InputErrorf("a range must have Min below Max: %v", n.Ranges)
	case slices.ContainsFunc(n.Corners, func(c Corner) bool { return c.Axis < 0 || c.Axis >= len(p.Space) || !(c.Diffusivity > 0) }):
		return pde.InputErrorf("a corner needs an axis of the problem and a positive diffusivity: %v", n.Corners)
	case n.Drift < 0 || n.Drift > 30:
		return pde.InputErrorf("a wave layer's drift takes 0 to 30 powers, not %d", n.Drift)
	case n.Wave && periodic(p):
		return pde.InputErrorf("a wave layer cannot be periodic: choose a network without one")
	case n.Wave && !n.LearnPowers && slices.ContainsFunc(p.Family, func(a pde.Axis) bool { return a.Min <= 0 }):
		return pde.InputErrorf("a wave layer takes the square root of the family's parameters, so they must be positive")
	}
	return nil
}

func periodic(p *pde.Problem) bool {
	return slices.ContainsFunc(p.Space, func(a pde.Axis) bool { return a.Periodic })
}

func (r *Recipe) validate(p *pde.Problem) error {
	if err := r.Network.validate(p); err != nil {
		return err
	}
	l, points := r.Loss, 0
	for _, t := range []Term{l.Residual, l.Initial, l.Boundary, l.Edges, l.Labels} {
		if t.Points < 0 || t.Points > MaxPoints || !usable(t.Weight) {
			return pde.InputErrorf("a loss term needs 0 to %d points and a weight that is not negative, not %d and %g", MaxPoints, t.Points, t.Weight)
		}
		if !slices.Contains([]Sampling{"", Uniform, LatinHypercube, Halton}, t.Sampling) {
			return pde.InputErrorf("unknown sampling %q: there are uniform, latin-hypercube and halton", t.Sampling)
		}
		points += t.Points
	}
	size := newModel(p, r.Network, p.Time, nil).net.Size()
	switch {
	case points == 0 && l.Data == nil:
		return pde.InputErrorf("the loss has no points")
	case size > MaxWeights:
		return pde.InputErrorf("the network has %d weights; the limit is %d", size, MaxWeights)
	case l.Labels.Points > 0 && !p.HasExact():
		return pde.InputErrorf("labels come from the exact solution, which this problem does not give")
	case l.Margins != nil && !r.Network.Bounded:
		return pde.InputErrorf("margins need a bounded network")
	case !usable(l.Lambda) || !usable(l.DataWeight):
		return pde.InputErrorf("lambda and the data's weight must not be negative")
	}
	for _, s := range r.Stages {
		switch {
		case !slices.Contains([]Optimizer{Adam, LBFGS, GaussNewton}, s.Optimizer):
			return pde.InputErrorf("unknown optimiser %q: there are adam, lbfgs and gauss-newton", s.Optimizer)
		case s.Steps < 0 || !usable(s.Rate) || !usable(s.Decay) || !usable(s.Epsilon):
			return pde.InputErrorf("a stage's steps, rate, decay and epsilon must not be negative")
		case s.Optimizer == GaussNewton && r.Float32:
			return pde.InputErrorf("Gauss-Newton squares the condition number, so it needs float64")
		case s.Optimizer == GaussNewton:
			if err := fitsGaussNewton(size, points); err != nil {
				return err
			}
		}
	}
	return l.Data.validate(p)
}

func fitsGaussNewton(weights, points int) error {
	const maxJacobian = 500_000_000
	if weights > MaxGaussNewtonWeights || weights*points > maxJacobian {
		return pde.InputErrorf("Gauss-Newton takes at most %d weights and %d weights times points, not %d weights on %d points: use a smaller network, or a recipe that trains by Adam",
			MaxGaussNewtonWeights, maxJacobian, weights, points)
	}
	return nil
}

func usable(v float64) bool { return v >= 0 && !math.IsInf(v, 0) }

func (d *Data) validate(p *pde.Problem) error {
	if d == nil {
		return nil
	}
	n := d.Points.Len()
	if n == 0 || n > MaxPoints || len(d.Values) != len(p.Species) {
		return pde.InputErrorf("data need 1 to %d points, and a slice of values (or nil) for each of the %d species", MaxPoints, len(p.Species))
	}
	for _, a := range p.Axes() {
		if len(d.Points[a.Name]) != n {
			return pde.InputErrorf("the data have %d values of %s, but %d of t", len(d.Points[a.Name]), a.Name, n)
		}
	}
	for s, values := range d.Values {
		if values != nil && len(values) != n {
			return pde.InputErrorf("the data have %d values of %s, but %d of t", len(values), p.Species[s].Name, n)
		}
	}
	return nil
}
