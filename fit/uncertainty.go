package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// uncertainty is what the noise in the data does to the estimates.
type uncertainty struct {
	covariance *mat.SymDense // of the values
	noise      []float64     // the standard deviation of a measurement of each species
	freedom    float64       // the degrees of freedom in the noise's estimate
	blind      [][]int       // groups of parameters with a combination that has no effect
}

// invert returns the pseudo-inverse of JᵀJ, and the parameters in each
// direction that it leaves out because the predictions do not change along it.
func (m *model) invert(o *optimum) (inverse *mat.SymDense, blind [][]int) {
	k := len(o.values)
	inverse = mat.NewSymDense(k, nil)
	var normal mat.SymDense
	normal.SymOuterK(1, o.jacobian.T())
	// With columns of equal length, a small eigenvalue means collinearity.
	lengths := make([]float64, k)
	for j := range lengths {
		if lengths[j] = math.Sqrt(normal.At(j, j)); normal.At(j, j) <= m.resolution(o) {
			lengths[j] = math.Inf(1)
		}
	}
	for i := range k {
		for j := i; j < k; j++ {
			normal.SetSym(i, j, normal.At(i, j)/lengths[i]/lengths[j])
		}
		if math.IsInf(lengths[i], 1) {
			normal.SetSym(i, i, 1)
			blind = append(blind, []int{i})
		}
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(&normal, true)
	eigen.VectorsTo(&vectors)
	for e, value := range eigen.Values(nil) {
		v := mat.Col(nil, e, &vectors)
		if value > 1e-8 {
			inverse.SymRankOne(inverse, 1/value, mat.NewVecDense(k, floats.DivTo(v, v, lengths)))
			continue
		}
		var group []int
		for j := range v {
			if math.Abs(v[j]) > 0.01 {
				group = append(group, j)
			}
		}
		blind = append(blind, group)
	}
	return inverse, blind
}

// response returns how far the coordinates move when the weighted observations
// change by d: (JᵀJ)⁻¹Jᵀd.
func (m *model) response(o *optimum, inverse *mat.SymDense, d []float64) []float64 {
	var gradient, dz mat.VecDense
	gradient.MulVec(o.jacobian.T(), mat.NewVecDense(len(d), d))
	dz.MulVec(inverse, &gradient)
	return dz.RawVector().Data
}

// maxProbes limits the solves that follow the noise of the initial state.
const maxProbes = 128

// probes returns shifts of the knots whose outer products sum to the covariance
// of their means for unit noise: exactly, with one for each knot, or else on
// average, with each knot in one probe under a random sign.
func (m *model) probes() [][]float64 {
	rng := rand.New(rand.NewPCG(1, 1))
	var probes [][]float64
	for rest, start := m.initial, 0; len(rest) > 0; {
		count := slices.IndexFunc(rest, func(k knot) bool { return k.species != rest[0].species })
		if count < 0 {
			count = len(rest)
		}
		group := make([][]float64, min(count, maxProbes))
		for g := range group {
			group[g] = make([]float64, len(m.initial))
		}
		for n, k := range rest[:count] {
			shift := 1 / math.Sqrt(float64(k.replicates))
			if count > maxProbes && rng.IntN(2) == 0 {
				shift = -shift
			}
			group[n%len(group)][start+n] = shift
		}
		probes, rest, start = append(probes, group...), rest[count:], start+count
	}
	return probes
}

// assess finds the uncertainty by linearising. With J and S the derivatives of
// the weighted predictions by the parameters and by the knots, and A = (JᵀJ)⁻¹,
// noise ε in the observations and ε₀ in the knots moves the estimates by
// AJᵀ(ε - Sε₀), and leaves the residuals (I - JAJᵀ)(ε - Sε₀). The second gives
// the size of the noise, and then the first gives the covariance.
func (m *model) assess(ctx context.Context, o *optimum) error {
	const nudge = 4e-3 // of a species' size
	m.progress.Update(0, "standard errors")
	var trials []*trial
	var sources []int // the species of each probe
	for _, probe := range m.probes() {
		i := m.initial[slices.IndexFunc(probe, func(v float64) bool { return v != 0 })].species
		floats.Scale(nudge*m.sizes[i], probe)
		trials, sources = append(trials, &trial{values: o.values, shifts: probe}), append(sources, i)
	}
	// The errors need only two digits, so longer time steps will do.
	rough, base := m.grid, &trial{values: o.values}
	if rough.StepTol = nudge / 1000; trials != nil {
		if err := cmp.Or(m.run(ctx, rough, append(trials, base)...), base.err); err != nil {
			return err
		}
	}
	inverse, blind := m.invert(o)
	k, species := len(o.values), len(m.sizes)

	// squares[i] has the expectation Σ expected[i,j] noise[j]².
	squares, expected := make([]float64, species), mat.NewDense(species, species, nil)
	add := func(i, j int, v float64) { expected.Set(i, j, expected.At(i, j)+v/(m.weights[i]*m.weights[i])) }
	spread := make([]*mat.SymDense, species) // of the coordinates, for unit noise in a species
	for i := range spread {
		spread[i] = mat.NewSymDense(k, nil)
	}
	var influence mat.VecDense
	for n, i := range m.species {
		r, w := m.Observations[n].Value-o.predicted[n], m.weights[i]
		influence.MulVec(inverse, o.jacobian.RowView(n))
		spread[i].SymRankOne(spread[i], w*w, &influence)
		add(i, i, w*w*(1-mat.Dot(&influence, o.jacobian.RowView(n))))
		squares[i] += r * r
	}
	freedom := float64(len(m.species) - k)
	for _, knot := range m.initial {
		squares[knot.species] += knot.scatter
		expected.Set(knot.species, knot.species, expected.At(knot.species, knot.species)+float64(knot.replicates-1))
		freedom += float64(knot.replicates - 1)
	}
	var absorbed mat.VecDense
	for c, t := range trials {
		if t.err != nil {
			return fmt.Errorf("with the initial data slightly changed: %w", t.err)
		}
		s := m.difference(t.predicted, base.predicted, 1/(nudge*m.sizes[sources[c]]))
		dz := mat.NewVecDense(k, m.response(o, inverse, s))
		spread[sources[c]].SymRankOne(spread[sources[c]], 1, dz)
		absorbed.MulVec(o.jacobian, dz)
		for n, i := range m.species {
			add(i, sources[c], math.Pow(s[n]-absorbed.AtVec(n), 2))
		}
	}

	o.uncertainty = uncertainty{covariance: mat.NewSymDense(k, nil), noise: m.noiseLevels(squares, expected), freedom: freedom, blind: blind}
	for a := range k {
		for b := a; b < k; b++ {
			sum := 0.0
			if o.gridError != nil {
				sum = o.gridError[a] * o.gridError[b]
			}
			for i, sigma := range o.noise {
				sum += sigma * sigma * spread[i].At(a, b)
			}
			o.covariance.SetSym(a, b, sum*m.coordinates[a].scale(o.values[a])*m.coordinates[b].scale(o.values[b]))
		}
	}
	return nil
}

// noiseLevels solves squares = expected·noise² by a multiplicative iteration,
// which keeps each variance positive. A species that is measured only at the
// start takes the largest relative noise of the others.
func (m *model) noiseLevels(squares []float64, expected *mat.Dense) []float64 {
	variances := make([]float64, len(squares))
	for i := range variances {
		variances[i] = m.sizes[i] * m.sizes[i]
	}
	for range 50 {
		relative := 0.0
		for i := range variances {
			if total := floats.Dot(expected.RawRowView(i), variances); total > 0 {
				variances[i] *= squares[i] / total
				relative = max(relative, variances[i]/(m.sizes[i]*m.sizes[i]))
			}
		}
		for i := range variances {
			if expected.At(i, i) == 0 {
				variances[i] = relative * m.sizes[i] * m.sizes[i]
			}
		}
	}
	for i, v := range variances {
		variances[i] = math.Sqrt(v)
	}
	return variances
}
