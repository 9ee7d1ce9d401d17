package galerkin

import (
	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/internal/ode"
	"github.com/rdlab-go/rdlab/internal/vector"
)

// A system is M u' = F(t, u), for the coefficients u of all species under some laws. Its
// states are fields on the grid, and its time counts from an origin. It is an [ode.System],
// and the [ode.Jacobian] and [ode.Corrector] of its own implicit steps.
type system struct {
	*Discretisation
	ode.Corrector // Newton's, for its choice of when to renew the factors
	origin        float64

	// F is linear times u, plus load, plus the integrals of the varying forms.
	linear   [][]matrix
	load     []float64
	varying  []*form
	uniforms *uniforms

	slopes      [][]matrix // of the varying forms
	factors     *factorisation
	u, f, spare []float64
	evaluations *int
}

func (d *Discretisation) newSystem(l *model.Laws) *system {
	s := &system{Discretisation: d, linear: d.newBlocks(), slopes: d.newBlocks(), load: d.newVector(), u: d.newVector(), f: d.newVector(), spare: d.newVector()}
	s.Corrector, s.uniforms = ode.NewNewton(s), d.newUniforms(l)
	s.add(&d.mesh.area, d.weakForms[l].area)
	s.add(&d.mesh.boundary, d.weakForms[l].boundary)
	return s
}

// add takes in the integrands over one rule.
func (s *system) add(r *rule, integrands []integrand) {
	if len(r.weights) == 0 { // A shape may fill a torus.
		return
	}
	linear, rest := splitLinear(integrands)
	s.newForm(r, s.uniforms.symbols, linear).addJacobian(s.linear, s.mass.pattern, s.uniforms.values, s.u)
	f := s.newForm(r, s.uniforms.symbols, rest)
	if constant(rest) {
		f.addValues(s.load, s.uniforms.values, s.u)
	} else {
		s.varying = append(s.varying, f)
	}
}

// take sets s.u to the coefficients of a state, and returns the values of the uniform symbols.
func (s *system) take(t float64, state []float64) []float64 {
	s.gather(s.u, state)
	return s.uniforms.at(max(s.origin+t, s.model.Problem.JustAfterStart()), s.u)
}

// force sets s.u to the coefficients of a state, and s.f to F.
func (s *system) force(t float64, state []float64) {
	*s.evaluations++
	uniform := s.take(t, state)
	copy(s.f, s.load)
	for i, blocks := range s.linear {
		for j, block := range blocks {
			block.addProduct(s.mesh.part(s.f, i), s.mesh.part(s.u, j))
		}
	}
	for _, f := range s.varying {
		f.addValues(s.f, uniform, s.u)
	}
}

// Combine implements [ode.System].
func (s *system) Combine(dst []float64, t float64, u []float64, c, keep float64, terms ...vector.Term) {
	ode.Func(func(dst []float64, t float64, u []float64) {
		s.force(t, u)
		s.divideByMass(s.f)
		s.scatter(dst, s.f)
	}).Combine(dst, t, u, c, keep, terms...)
}

// Constrain implements [ode.System]. The conditions are in the weak form, and fix nothing.
func (*system) Constrain(float64, []float64) {}

// ClearFixed implements [ode.System].
func (*system) ClearFixed([]float64) {}

// Update implements [ode.Jacobian]. It leaves out the dependence through integrals, which is dense.
func (s *system) Update(t float64, u []float64) {
	uniform := s.take(t, u)
	for _, blocks := range s.slopes {
		for _, block := range blocks {
			clear(block.values)
			clear(block.sums)
		}
	}
	for _, f := range s.varying {
		f.addJacobian(s.slopes, s.mass.pattern, uniform, s.u)
	}
}

// Factor implements [ode.Jacobian], by factoring M - γ ∂F/∂u.
func (s *system) Factor(gamma float64) {
	terms := func(i, j int) (terms []vector.Term) {
		if i == j {
			terms = append(terms, vector.Term{Weight: 1, Values: s.mass.values})
		}
		for _, block := range []matrix{s.linear[i][j], s.slopes[i][j]} {
			if block.values != nil {
				terms = append(terms, vector.Term{Weight: -gamma, Values: block.values})
			}
		}
		return terms
	}
	if s.factors == nil {
		coupled := make([][]bool, len(s.linear))
		for i := range coupled {
			for j := range coupled {
				coupled[i] = append(coupled[i], len(terms(i, j)) > 0)
			}
		}
		s.factors = newFactorisation(s.mesh, s.mass, coupled)
	}
	s.factors.factor(terms)
}

// Solve implements [ode.Jacobian].
func (s *system) Solve(b []float64) {
	clear(s.f)
	s.solve(b, b)
}

// solve sets dst to the solution whose right side is s.f plus M times a state.
func (s *system) solve(dst, state []float64) {
	s.gather(s.spare, state)
	for i := range s.linear {
		s.mass.addProduct(s.mesh.part(s.f, i), s.mesh.part(s.spare, i))
	}
	s.factors.solve(s.f)
	s.scatter(dst, s.f)
}

// Correct is Newton's step for M (u - ψ) = γ F, which needs no solve with M.
func (s *system) Correct(_ *ode.Integration, stage ode.Stage, u, change []float64) error {
	s.force(stage.T, u)
	vector.Sum(s.f, 0, vector.Term{Weight: stage.Gamma, Values: s.f})
	vector.Sum(change, 0, vector.Term{Weight: 1, Values: stage.Psi}, vector.Term{Weight: -1, Values: u})
	s.solve(change, change)
	vector.Sum(u, 0, vector.Term{Weight: 1, Values: u}, vector.Term{Weight: 1, Values: change})
	return nil
}
