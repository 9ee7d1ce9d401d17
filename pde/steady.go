package pde

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A SteadyState is a state that is uniform in space and constant in time, with
// its stability to uniform disturbances. For others see [Dispersion].
type SteadyState struct {
	Values      []float64    // one for each species
	Eigenvalues []complex128 // of the reaction's Jacobian, by falling real part
	Stable      bool
	// Kind is "stable" or "unstable", followed for several species by "node" or
	// "spiral"; or "saddle"; or "marginal" if the linear terms do not decide.
	Kind  string
	names []string
}

func (s SteadyState) String() string {
	parts := make([]string, len(s.Values))
	for i, v := range s.Values {
		if parts[i] = fmt.Sprintf("%.6g", v); i < len(s.names) {
			parts[i] = s.names[i] + " = " + parts[i]
		}
	}
	return strings.Join(parts, ", ") + ": " + s.Kind
}

// kinetics is the reaction F in u_t = F(u) + terms with space derivatives.
type kinetics struct {
	p        *Problem
	rates    []expr.Expr
	jacobian []expr.Expr // by rows
}

// flatten returns e in a uniform state: with every space derivative 0. The
// result may depend only on the species.
func (p *Problem) flatten(e expr.Expr, species string) (expr.Expr, error) {
	e = e.Expand()
	flat := map[expr.Symbol]expr.Expr{}
	for _, q := range p.Free {
		flat[expr.Symbol{Name: q.Name, Kind: expr.Parameter}] = expr.Num(q.Value)
	}
	for _, s := range expr.Fields(e) {
		if !undifferentiated(s) {
			flat[s] = zero
		}
	}
	e = e.Substitute(flat)
	for _, s := range expr.Symbols(e) {
		if !s.IsField() {
			return e, InputErrorf("the equation of %s depends on %s, so this analysis does not apply; replace that term by a constant with Set", species, s)
		}
	}
	return e, nil
}

func newKinetics(p *Problem) (*kinetics, error) {
	if err := p.requireSingle(); err != nil {
		return nil, err
	}
	k := &kinetics{p: p}
	for _, s := range p.Species {
		rate, err := p.flatten(s.Rate, s.Name)
		if err != nil {
			return nil, err
		}
		k.rates = append(k.rates, rate)
		for _, other := range p.Species {
			k.jacobian = append(k.jacobian, rate.Diff(other.Symbol()))
		}
	}
	return k, nil
}

// Reactions returns the rate of each species in a uniform state, as a formula
// in the species alone.
func Reactions(p *Problem) ([]expr.Expr, error) {
	k, err := newKinetics(p)
	if err != nil {
		return nil, err
	}
	return k.rates, nil
}

// eval returns the values of exprs in each state.
func (k *kinetics) eval(exprs []expr.Expr, states ...[]float64) [][]float64 {
	columns := make([][]float64, len(k.rates))
	for _, state := range states {
		for i, v := range state {
			columns[i] = append(columns[i], v)
		}
	}
	rows := make([][]float64, len(states))
	for _, e := range exprs {
		for j, v := range e.Eval(len(states), func(s expr.Symbol) []float64 { return columns[k.p.Index(s.Name)] }) {
			rows[j] = append(rows[j], v)
		}
	}
	return rows
}

// scales returns the size of each species at the start, or failing that of the others.
func (k *kinetics) scales() []float64 {
	scales := make([]float64, len(k.rates))
	for i, s := range k.p.Species {
		scales[i] = numeric.Largest(sample(s.Initial, k.p.spacePoints()))
	}
	for i := range scales {
		scales[i] = cmp.Or(scales[i], slices.Max(scales), 1)
	}
	return scales
}

// maxStates is the number of steady states past which they are taken to be endless.
const maxStates = 40

// SteadyStates returns the uniform steady states in ascending order, whatever
// the boundary conditions. It runs Newton's method from 600 starts spread over
// 24 decades, so it may miss a state that attracts few of them. Ranges such
// as Axis{Name: "u", Min: 0, Max: 10} confine the search.
func SteadyStates(p *Problem, within ...Axis) ([]SteadyState, error) {
	k, err := newKinetics(p)
	if err != nil {
		return nil, err
	}
	ranges := make([]Axis, len(p.Species))
	for _, a := range within {
		i, err := p.find(a.Name)
		if err != nil {
			return nil, err
		}
		if err := a.requireRange(); err != nil {
			return nil, err
		}
		ranges[i] = a
	}
	scales := k.scales()
	var roots [][]float64
	for _, u := range k.newton(starts(scales, ranges), scales) {
		inside := true
		for i, a := range ranges {
			inside = inside && (a == Axis{} || a.Contains(u[i]))
		}
		if !inside || slices.ContainsFunc(roots, func(v []float64) bool { return near(u, v, scales, 1e-5) }) {
			continue
		}
		if u = k.tidy(u, scales); k.balanced(u, 1e-9) {
			roots = append(roots, u)
		}
		if len(roots) > maxStates {
			return nil, InputErrorf("there are more than %d uniform steady states, perhaps a continuum; give ranges to search, or pass a state of your own to Dispersion", maxStates)
		}
	}
	slices.SortFunc(roots, slices.Compare)
	states := make([]SteadyState, len(roots))
	for j, u := range roots {
		states[j] = k.classify(u, scales)
	}
	return states, nil
}

// starts returns the origin, then seeded random states, most of them positive.
func starts(scales []float64, ranges []Axis) [][]float64 {
	rng := rand.New(rand.NewPCG(1, 1))
	states := make([][]float64, 600)
	for j := range states {
		states[j] = make([]float64, len(scales))
		for i, a := range ranges {
			switch r := rng.Float64(); {
			case j == 0:
			case a != Axis{}:
				states[j][i] = a.Min + r*a.Length()
			case j%2 == 0:
				states[j][i] = scales[i] * (3*r - 1)
			default:
				decades := []float64{6, 24}[j/2%2]
				states[j][i] = math.Copysign(scales[i]*math.Pow(10, decades*(r-0.5)), rng.Float64()-0.25)
			}
		}
	}
	return states
}

// near reports whether u and v agree to a relative tolerance.
func near(u, v, scales []float64, tolerance float64) bool {
	for i := range u {
		if !(math.Abs(u[i]-v[i]) <= tolerance*(math.Abs(u[i])+1e-6*scales[i])) {
			return false
		}
	}
	return true
}

// newton iterates from all the states together, and returns where they settle.
// It allows for the slow convergence to a multiple root.
func (k *kinetics) newton(states [][]float64, scales []float64) (roots [][]float64) {
	const iterations = 200
	n := len(scales)
	for iteration := 1; len(states) > 0; iteration++ {
		rates, jacobians := k.eval(k.rates, states...), k.eval(k.jacobian, states...)
		var moving [][]float64
		for j, u := range states {
			if numeric.Largest(rates[j]) == 0 && numeric.AllFinite(rates[j]) {
				if numeric.Largest(jacobians[j]) > 0 || near(make([]float64, n), u, scales, 1e7) { // not an underflow far out
					roots = append(roots, u)
				}
				continue
			}
			if !numeric.AllFinite(rates[j]) || !numeric.AllFinite(jacobians[j]) {
				continue
			}
			next := newtonStep(u, rates[j], jacobians[j])
			if !near(u, next, scales, 1e-13) && iteration < iterations {
				moving = append(moving, next)
			} else if near(u, next, scales, 1e-7) {
				roots = append(roots, next)
			}
		}
		states = moving
	}
	return roots
}

// newtonStep returns u - J⁻¹F, by least squares if J is singular.
func newtonStep(u, f, jacobian []float64) []float64 {
	n := len(u)
	j, rates := mat.NewDense(n, n, jacobian), mat.NewVecDense(n, f)
	step := mat.NewVecDense(n, nil)
	var svd mat.SVD
	if step.SolveVec(j, rates) == mat.Condition(math.Inf(1)) && svd.Factorize(j, mat.SVDThin) {
		if step.Zero(); svd.Rank(1e-15) > 0 {
			svd.SolveVecTo(step, rates, svd.Rank(1e-15))
		}
	}
	step.SubVec(mat.NewVecDense(n, u), step)
	return step.RawVector().Data
}

// balanced reports whether each rate at u is within rounding, or a relative
// change in u, of zero. Newton's method also stalls where there is no root.
func (k *kinetics) balanced(u []float64, tolerance float64) bool {
	state, jacobian := Points{}, k.eval(k.jacobian, u)[0]
	for i, s := range k.p.Species {
		state[s.Name] = u[i : i+1]
	}
	for i, rate := range k.eval(k.rates, u)[0] {
		reach := roundingError(k.rates[i], state, 0)
		for j := range u {
			reach += tolerance * math.Abs(jacobian[i*len(u)+j]*u[j])
		}
		if rate != 0 && !(math.Abs(rate) <= reach) {
			return false
		}
	}
	return true
}

// tidy returns u with its negligible values at 0, unless the balance needs them.
func (k *kinetics) tidy(u, scales []float64) []float64 {
	v := slices.Clone(u)
	for i := range v {
		if math.Abs(v[i]) < 1e-14*scales[i] {
			v[i] = 0
		}
	}
	if k.balanced(v, 1e-9) {
		return v
	}
	return u
}

func (k *kinetics) classify(u, scales []float64) SteadyState {
	s := SteadyState{Values: u, Kind: "marginal"}
	// A real part is 0 if it is no more than its change over the root's uncertainty.
	nearby := slices.Clone(u)
	for i, species := range k.p.Species {
		s.names = append(s.names, species.Name)
		nearby[i] += 1e-7 * (math.Abs(u[i]) + 1e-6*scales[i])
	}
	jacobians := k.eval(k.jacobian, u, nearby)
	s.Eigenvalues = eigenvalues(len(u), jacobians[0])
	shifted := eigenvalues(len(u), jacobians[1])
	if s.Eigenvalues == nil || shifted == nil {
		return s
	}
	sign := func(i int) float64 {
		v := s.Eigenvalues[i]
		if math.Abs(real(v)) <= math.Abs(real(v-shifted[i]))+1e-12*cmplx.Abs(v) {
			return 0
		}
		return real(v)
	}
	switch {
	case sign(0) == 0:
		return s
	case sign(0) < 0:
		s.Stable, s.Kind = true, "stable"
	case sign(len(u)-1) < 0:
		s.Kind = "saddle"
		return s
	default:
		s.Kind = "unstable"
	}
	if imag(s.Eigenvalues[0]) != 0 {
		s.Kind += " spiral"
	} else if len(u) > 1 {
		s.Kind += " node"
	}
	return s
}

// eigenvalues returns those of a square matrix by falling real part, or nil if
// the matrix is not finite.
func eigenvalues(n int, matrix []float64) []complex128 {
	var eigen mat.Eigen
	if !numeric.AllFinite(matrix) || !eigen.Factorize(mat.NewDense(n, n, matrix), mat.EigenNone) {
		return nil
	}
	values := eigen.Values(nil)
	slices.SortStableFunc(values, func(a, b complex128) int { return cmp.Compare(real(b), real(a)) })
	return values
}
