package pde

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

const (
	// The magnitudes between which states are sought. Their sixth powers are still floats.
	smallestState, largestState = 1e-50, 1e50
	// rootTolerance is the relative change in a state that may account for its rates.
	rootTolerance = 1e-12
	// newtonStarts is the number of starts in one region.
	newtonStarts = 300
)

// roots returns the zeros of the reaction in a region, or more than maxStates of them.
func (k *kinetics) roots(region expr.Box) (roots [][]float64) {
	const usual = 1e3 // the states of most problems are within this many of their scales
	add := func(starts [][]float64) {
		for _, u := range starts {
			if len(roots) > maxStates {
				return
			}
			u = k.newton(u)
			if u != nil && holds(region, u) && !slices.ContainsFunc(roots, func(v []float64) bool { return k.same(u, v) }) && k.genuine(u) {
				roots = append(roots, u)
			}
		}
	}
	pruner, origin := newPruner(k), make([]float64, len(region))
	search := func(centre []float64, radius func(i int) float64) {
		box := slices.Clone(region)
		for i, v := range centre {
			box[i] = expr.Between(max(region[i].Lo, v-radius(i)), min(region[i].Hi, v+radius(i)))
			if box[i].Width() < 0 {
				return
			}
		}
		add(pruner.survivors(box))
	}
	add([][]float64{origin})
	search(origin, func(i int) float64 { return usual * k.scales[i] })
	add(pruner.survivors(region))
	add(k.randomStarts(nil))
	add(k.randomStarts(roots))
	// A search that ran out of boxes may have left close neighbours unresolved.
	for j := 0; j < len(roots) && len(roots) <= maxStates; j++ {
		search(roots[j], func(i int) float64 { return cmp.Or(math.Abs(roots[j][i]), k.scales[i]) / 2 })
	}
	return roots
}

func holds(region expr.Box, u []float64) bool {
	for i, v := range u {
		if slack := rootTolerance * math.Abs(v); v < region[i].Lo-slack || v > region[i].Hi+slack {
			return false
		}
	}
	return true
}

// randomStarts returns seeded states, which serve where there are too many species
// for boxes to narrow the search. Each value is of about the size of its species at
// the start, or in one of the known roots. Most are positive.
func (k *kinetics) randomStarts(known [][]float64) [][]float64 {
	const decades, negative = 6, 0.25
	sizes := append([][]float64{k.scales}, known...)
	rng := rand.New(rand.NewPCG(1, 1))
	states := make([][]float64, 2*newtonStarts)
	for j := range states {
		for i := range k.scales {
			factor := 2 * rng.Float64()
			if j >= newtonStarts {
				factor = math.Pow(10, decades*(rng.Float64()-0.5))
			}
			states[j] = append(states[j], math.Copysign(sizes[rng.IntN(len(sizes))][i]*factor, rng.Float64()-negative))
		}
	}
	return states
}

// near reports whether u and v agree to a relative tolerance.
func near(u, v []float64, tolerance float64) bool {
	return slices.EqualFunc(u, v, func(a, b float64) bool { return math.Abs(a-b) <= tolerance*math.Abs(a) })
}

// newton returns the root that Newton's method reaches from u, or nil.
func (k *kinetics) newton(u []float64) []float64 {
	const iterations = 100 // enough for the linear convergence to a triple root
	for range iterations {
		rates, jacobian := k.reaction(u)
		if !numeric.AllFinite(rates) {
			return nil
		}
		if numeric.Largest(rates) == 0 || !numeric.AllFinite(jacobian) {
			break
		}
		before := u
		u = newtonStep(u, rates, jacobian)
		for i, v := range u {
			if math.Abs(v) < smallestState {
				u[i] = 0
			}
		}
		if near(u, before, rootTolerance/10) {
			break
		}
	}
	u = k.tidy(u)
	if !k.balanced(u, rootTolerance) {
		return nil
	}
	return u
}

// newtonStep returns u - J⁻¹F, by least squares if J is singular.
func newtonStep(u, f, jacobian []float64) []float64 {
	n := len(u)
	if n == 1 && jacobian[0] != 0 { // This saves a factorisation, which costs more than all the rest.
		return []float64{u[0] - f[0]/jacobian[0]}
	}
	j, rates := mat.NewDense(n, n, jacobian), mat.NewVecDense(n, f)
	step := mat.NewVecDense(n, nil)
	var svd mat.SVD
	if step.SolveVec(j, rates) == mat.Condition(math.Inf(1)) && svd.Factorize(j, mat.SVDThin) {
		step.Zero()
		if rank := svd.Rank(operationError); rank > 0 {
			svd.SolveVecTo(step, rates, rank)
		}
	}
	step.SubVec(mat.NewVecDense(n, u), step)
	return step.RawVector().Data
}

// tidy returns u with as many of its negligible values at 0 as leave it the same root.
func (k *kinetics) tidy(u []float64) []float64 {
	const negligible = 1e-6 // of the scale; above the uncertainty of a double root
	var sizes []float64
	for i, v := range u {
		if size := math.Abs(v) / k.scales[i]; v != 0 && size < negligible {
			sizes = append(sizes, size)
		}
	}
	slices.Sort(sizes)
	for _, limit := range slices.Backward(sizes) {
		v := slices.Clone(u)
		for i := range v {
			if math.Abs(v[i])/k.scales[i] <= limit {
				v[i] = 0
			}
		}
		if k.balanced(v, rootTolerance) && (!k.balanced(u, rootTolerance) || k.balancedBetween(u, v)) {
			return v
		}
	}
	return u
}

// balancedBetween reports whether the rates vanish at a point between u and v that
// is unlikely to be a third root.
func (k *kinetics) balancedBetween(u, v []float64) bool {
	between := make([]float64, len(u))
	for i := range u {
		between[i] = u[i] + (v[i]-u[i])/math.Phi
	}
	return k.balanced(between, rootTolerance)
}

// same reports whether u and v are one root, as far as rounding lets the rates tell.
func (k *kinetics) same(u, v []float64) bool {
	const widest = 1e-3 // the relative uncertainty of a root of multiplicity five
	return near(u, v, rootTolerance) || near(u, v, widest) && k.balancedBetween(u, v)
}

// genuine tells a root from a state where the rates only round or underflow to 0,
// as u/(1 + u) - 1 and u*exp(-u) do far out. There a root must be isolated:
// Newton's method returns to it.
func (k *kinetics) genuine(u []float64) bool {
	const (
		far   = 10   // in scales
		shift = 1e-5 // relative; well above the uncertainty of a double root
	)
	returns := func(shift float64) bool {
		v := slices.Clone(u)
		for i := range v {
			v[i] *= 1 + shift*math.Sqrt(float64(i+1))
		}
		return !k.balanced(v, rootTolerance) && near(u, k.newton(v), math.Abs(shift)/10)
	}
	usual := slices.EqualFunc(u, k.scales, func(v, scale float64) bool { return math.Abs(v) <= far*scale })
	return !k.underflows(u) && !k.pole(u) && (usual || k.determined(u) && (returns(shift) || returns(-shift)))
}

// pole reports whether a rate is far larger at u than beside it. Its slope is then so
// steep that any rate passes for balanced.
func (k *kinetics) pole(u []float64) bool {
	const shift, steep = 1e-6, 1e3 // relative; a pole within rootTolerance gives a ratio of 1e6
	v := slices.Clone(u)
	for i := range v {
		v[i] *= 1 + shift*math.Sqrt(float64(i+1))
	}
	here, beside := k.eval(k.rates, u), k.eval(k.rates, v)
	return !slices.EqualFunc(here, beside, func(a, b float64) bool { return b == 0 || !(math.Abs(a) > steep*math.Abs(b)) })
}

// underflows reports whether a rate is flat at u, and 0 only because an exponential
// is too small for a float.
func (k *kinetics) underflows(u []float64) bool {
	const smallestNormal = 0x1p-1022
	restore := expr.Rewriter(func(e expr.Expr, _ func(expr.Expr) expr.Expr) expr.Expr {
		if e.Op() == expr.Exp && k.eval([]expr.Expr{e}, u)[0] < smallestNormal {
			return one
		}
		return expr.Expr{}
	})
	_, jacobian := k.reaction(u)
	for i, rate := range k.rates {
		restored, slopes := restore(rate), jacobian[i*len(u):(i+1)*len(u)]
		if restored != rate && numeric.Largest(slopes) < smallestNormal && k.eval([]expr.Expr{restored}, u)[0] != 0 {
			return true
		}
	}
	return false
}

// determined reports whether the rates near u depend on each of its values by more
// than their rounding.
func (k *kinetics) determined(u []float64) bool {
	const shift = 1e-3 * math.Phi // relative; outside the uncertainty of a multiple root, and unlikely to reach another
	for i := range u {
		v := slices.Clone(u)
		v[i] *= 1 + shift
		if u[i] != 0 && k.balanced(v, 0) {
			return false
		}
	}
	return true
}
