package pde

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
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
		parts[i] = fmt.Sprintf("%.6g", v)
		if i < len(s.names) {
			parts[i] = s.names[i] + " = " + parts[i]
		}
	}
	return strings.Join(parts, ", ") + ": " + s.Kind
}

// maxStates is the number of steady states past which they are taken to be endless.
const maxStates = 40

// SteadyStates returns the uniform steady states in ascending order, whatever
// the boundary conditions. It looks at 0 and at magnitudes from 1e-50 to 1e50, unless
// ranges such as Axis{Name: "u", Min: 0, Max: 10} confine it.
//
// Interval arithmetic discards the regions that hold no state, and Newton's method
// starts from what is left. With many species much may be left, and it starts from a sample.
func SteadyStates(p *Problem, within ...Axis) ([]SteadyState, error) {
	k, err := newKinetics(p)
	if err != nil {
		return nil, err
	}
	region := expr.Box(slices.Repeat([]expr.Interval{expr.Between(-largestState, largestState)}, len(p.Species)))
	for _, a := range within {
		i, err := p.find(a.Name)
		if err != nil {
			return nil, err
		}
		if err := a.requireRange(); err != nil {
			return nil, err
		}
		region[i] = expr.Between(a.Min, a.Max)
	}
	roots := k.roots(region)
	if len(roots) > maxStates {
		return nil, InputErrorf("there are more than %d uniform steady states, perhaps a continuum; give ranges to search, or pass a state of your own to Dispersion", maxStates)
	}
	slices.SortFunc(roots, slices.Compare)
	states := make([]SteadyState, len(roots))
	for j, u := range roots {
		states[j] = k.classify(u)
	}
	return states, nil
}

// perturbedJacobian returns the Jacobian at a root u, changed by as much as the
// uncertainty of the root and rounding allow.
func (k *kinetics) perturbedJacobian(u []float64) []float64 {
	const (
		multiplicity = 4    // a Newton step is this much short of a root of that multiplicity
		mostShift    = 1e-4 // relative; the uncertainty of such a root
	)
	rates, jacobian := k.reaction(u)
	for i, e := range k.rates {
		_, rounding := e.Rounded(k.state(u), operationError)
		rates[i] = multiplicity*math.Abs(rates[i]) + rounding
	}
	nearby := newtonStep(u, rates, jacobian)
	for i, v := range u {
		nearby[i] = v + min(math.Abs(nearby[i]-v)+operationError*math.Abs(v), mostShift*math.Abs(v))
	}
	rng := rand.New(rand.NewPCG(1, 1)) // rounding errors in proportion would keep a singular matrix so
	for i, e := range k.jacobian {
		v, rounding := e.Rounded(k.state(nearby), operationError)
		jacobian[i] = v + (rounding+operationError*math.Abs(v))*(1+rng.Float64())
	}
	return jacobian
}

func (k *kinetics) classify(u []float64) SteadyState {
	const leastDamping = 1e-12 // a real part below this share of its eigenvalue is rounding
	s := SteadyState{Values: u, Kind: "marginal", Eigenvalues: eigenvalues(len(u), k.eval(k.jacobian, u))}
	for _, species := range k.species {
		s.names = append(s.names, species.Name)
	}
	if s.Eigenvalues == nil {
		return s
	}
	perturbed := eigenvalues(len(u), k.perturbedJacobian(u))
	if perturbed == nil {
		return s
	}
	// A real part is 0 if it is no more than its change under the perturbation.
	growth := func(i int) float64 {
		v := s.Eigenvalues[i]
		if math.Abs(real(v)) <= math.Abs(real(v-perturbed[i]))+leastDamping*cmplx.Abs(v) {
			return 0
		}
		return real(v)
	}
	switch {
	case growth(0) == 0:
		return s
	case growth(0) < 0:
		s.Stable, s.Kind = true, "stable"
	case growth(len(u)-1) < 0:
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
