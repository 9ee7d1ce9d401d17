package pde

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A Relation is a problem linearised about a uniform steady state:
// u_t = J u + A u_x + D u_xx + B u_xxx + E u_xxxx. It gives the growth of small waves along x.
type Relation struct {
	n             int
	j, a, d, b, e []float64 // by rows
	low, high     float64   // the wavenumbers between which the terms balance
}

// Dispersion linearises p about a uniform steady state. A state of your own is
// written SteadyState{Values: ...}.
func Dispersion(p *Problem, state SteadyState) (*Relation, error) {
	k, err := newKinetics(p)
	if err != nil {
		return nil, err
	}
	u := state.Values
	if len(u) != len(p.Species) {
		return nil, InputErrorf("the state has %d values, and the problem has %d species", len(u), len(p.Species))
	}
	if slices.ContainsFunc(p.Species, func(s Species) bool { return s.Lumped }) || p.Moving() {
		return nil, InputErrorf("a dispersion relation needs waves in every species, on a fixed domain; it cannot take %s, or %s", LumpedUnknowns, MovingEnds)
	}
	var factors [maxOrder][]expr.Expr
	for _, s := range p.Species {
		for _, other := range p.Species {
			derivative := other.Symbol()
			for n := range factors {
				derivative = derivative.Along(expr.X)
				factor, err := p.flatten(s.Rate.Diff(derivative), s.Name)
				if err != nil {
					return nil, err
				}
				factors[n] = append(factors[n], factor)
			}
		}
	}
	r := &Relation{n: len(u), j: k.eval(k.jacobian, u), a: k.eval(factors[0], u), d: k.eval(factors[1], u), b: k.eval(factors[2], u), e: k.eval(factors[3], u)}
	if !numeric.AllFinite(slices.Concat(r.j, r.a, r.d, r.b, r.e)) {
		return nil, InputErrorf("the equations have no derivative at the state %v", u)
	}
	const typed = 1e-4 // a state typed to five digits will do
	if !k.balanced(u, typed) {
		return nil, InputErrorf("%v is not a steady state of this problem; take one from SteadyStates", u)
	}
	r.low = math.Pi / p.Space[0].Length()
	r.high = r.low
	for n, j := range r.j {
		for i := range r.d {
			for _, k := range []float64{math.Sqrt(math.Abs(j / r.d[i])), math.Abs(j / r.a[i]), math.Sqrt(math.Sqrt(math.Abs(j / r.e[i]))), math.Sqrt(math.Abs(r.d[n] / r.e[i]))} {
				if k > 0 && numeric.Finite(k) {
					r.low, r.high = min(r.low, k), max(r.high, k)
				}
			}
		}
	}
	return r, nil
}

// Growth returns the growth rate of a wave exp(ikx): the largest real part
// among the eigenvalues of J + ikA - k²D - ik³B + k⁴E.
func (r *Relation) Growth(k float64) float64 {
	// P + iQ has the real parts of the real matrix [P -Q; Q P].
	n := r.n
	m := make([]float64, 4*n*n)
	for e := range r.j {
		at, p, q := e/n*2*n+e%n, r.j[e]-k*k*(r.d[e]-k*k*r.e[e]), k*(r.a[e]-k*k*r.b[e])
		m[at], m[at+n], m[at+2*n*n], m[at+2*n*n+n] = p, -q, q, p
	}
	return leading(2*n, m)
}

func leading(n int, matrix []float64) float64 {
	if values := eigenvalues(n, matrix); values != nil {
		return real(values[0])
	}
	return math.NaN()
}

// Curve returns the growth rate at n wavenumbers from 0, over a range that
// shows the waves that grow.
func (r *Relation) Curve(n int) (k, growth []float64) {
	const beyond = 1.3 // times the end of the band, to show the decay past it
	end := r.high
	if b, ok := r.band(); ok && numeric.Finite(b.Max) {
		end = beyond * b.Max
	}
	k = Linspace(0, end, n)
	for _, v := range k {
		growth = append(growth, r.Growth(v))
	}
	return k, growth
}

// A Band is a range of wavenumbers that grow.
type Band struct {
	Min, Max float64 // Max is +Inf if diffusion does not damp short waves
	Fastest  float64 // the wavenumber that grows fastest
	Growth   float64 // its rate
}

// Wavelength returns the wavelength of the fastest wave, which a pattern roughly takes.
func (b Band) Wavelength() float64 { return 2 * math.Pi / b.Fastest }

// Growth rates, relative to the largest entry of J.
const (
	neutralGrowth   = 1e-12 // the rounding error of an eigenvalue that is 0, as that of a conserved mass is
	leastBandGrowth = 1e-10 // well above that
)

// Turing returns the band around the fastest wave, if the state is stable to
// uniform disturbances and unstable to some waves.
func (r *Relation) Turing() (Band, bool) {
	if r.Growth(0) > neutralGrowth*numeric.Largest(r.j) {
		return Band{}, false
	}
	return r.band()
}

// wavenumbers covers, in equal ratios, all scales on which the growth varies.
func (r *Relation) wavenumbers() []float64 {
	const margin, samples = 100, 600
	return Axis{Min: r.low / margin, Max: r.high * margin}.Spread(samples)
}

func (r *Relation) band() (Band, bool) {
	ks := r.wavenumbers()
	b := Band{Max: math.Inf(1)}
	b.Fastest, b.Growth = maximise(r.Growth, ks)
	if !(b.Growth > leastBandGrowth*numeric.Largest(r.j)) {
		return Band{}, false
	}
	edge := func(decays, grows float64) float64 {
		grows, _ = numeric.Bisect(grows, decays, func(k float64) bool { return r.Growth(k) > 0 })
		return grows
	}
	if i := slices.IndexFunc(ks, func(k float64) bool { return k > b.Fastest && r.Growth(k) < 0 }); i >= 0 {
		b.Max = edge(ks[i], b.Fastest)
	}
	slices.Reverse(ks)
	if i := slices.IndexFunc(ks, func(k float64) bool { return k < b.Fastest && r.Growth(k) < 0 }); i >= 0 {
		b.Min = edge(ks[i], b.Fastest)
	}
	return b, true
}

// maximise refines each local maximum of f among the samples, and returns the best.
func maximise(f func(float64) float64, samples []float64) (at, value float64) {
	values := make([]float64, len(samples))
	for i, x := range samples {
		values[i] = f(x)
	}
	value = math.Inf(-1)
	for i, v := range values {
		before, after := max(i-1, 0), min(i+1, len(values)-1)
		if v < values[before] || v < values[after] || i > 0 && v == values[before] {
			continue
		}
		a, b := samples[before], samples[after]
		const trisections = 50 // leave 1e-9 of the bracket, below which a maximum is flat to rounding
		for range trisections {
			if third := (b - a) / 3; f(a+third) < f(b-third) {
				a += third
			} else {
				b -= third
			}
		}
		if v := f(a); v > value {
			at, value = a, v
		}
	}
	return at, value
}

// SpreadingSpeed returns the speed, towards greater x, of a front that is pulled
// into the state by its leading edge: the least σ(λ)/λ, where σ is the growth
// rate of exp(-λx). For one species without advection that is 2 sqrt(D F'). It
// is the linear theory for fronts that do not oscillate; a pushed front is faster.
func (r *Relation) SpreadingSpeed() (float64, error) {
	if numeric.Largest(slices.Concat(r.b, r.e)) > 0 {
		return 0, InputErrorf("with %s a front may oscillate, so this theory gives no speed", HighOrder)
	}
	if !(r.Growth(0) > 0) {
		return 0, InputErrorf("the state is not unstable, so no front is pulled into it; the speed of a bistable front is not set by its leading edge")
	}
	m, rates := make([]float64, len(r.j)), r.wavenumbers()
	decay, slowest := maximise(func(lambda float64) float64 {
		for e := range m {
			m[e] = r.j[e] - lambda*r.a[e] + lambda*lambda*r.d[e]
		}
		return -leading(r.n, m) / lambda
	}, rates)
	if decay >= rates[len(rates)-2] {
		return 0, InputErrorf("what grows in this state does not diffuse there, so the linear theory gives no speed")
	}
	return -slowest, nil
}

// LinearSpeed returns the [Relation.SpreadingSpeed] into the state where every
// species is 0. For u_t = D*u_xx + F(u) it is 2 sqrt(D F'(0)). Compare it with
// [Front.Speed].
func LinearSpeed(p *Problem) (float64, error) {
	r, err := Dispersion(p, SteadyState{Values: make([]float64, len(p.Species))})
	if err != nil {
		return 0, err
	}
	return r.SpreadingSpeed()
}
