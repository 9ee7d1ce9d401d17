package stencil

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/internal/advice"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/pde"
	"gonum.org/v1/gonum/mat"
)

// Stability describes the plan's fixed step, at the initial state.
type Stability struct {
	MaxDt                          float64
	Stable                         bool
	Diffusion, Advection, Reaction float64
}

// Stability returns the limit of the step, and its textbook numbers.
func (s *Solver) Stability() (Stability, error) {
	sim, err := s.begin(context.Background(), s.plan, s.model.Phases)
	if err != nil {
		return Stability{}, err
	}
	result, spectrum, dt := Stability{MaxDt: math.Inf(1)}, sim.measure(), s.plan.Dt
	if spectrum.leastDiffusivity.Lo < 0 {
		result.MaxDt = 0
	} else if s.plan.Method.Explicit != nil {
		result.MaxDt = sim.stableStep(spectrum)
	}
	result.Stable = withinLimit(dt, result.MaxDt)
	for i, row := range sim.phase.Laws.Coupling {
		diffusion, advection := expr.Num(0), expr.Num(0)
		for k, a := range s.grid.Axes {
			diffusion = diffusion.Add(row[i].Diffusion(k).Div(expr.Num(a.H * a.H)))
			advection = advection.Add(row[i].Advection[k].Abs().Div(expr.Num(a.H)))
		}
		o := sim.system.newObserver(diffusion, advection, row[i].Reaction.Abs())
		o.update(0, sim.integration.U)
		for n, number := range []*float64{&result.Diffusion, &result.Advection, &result.Reaction} {
			*number = max(*number, dt*o.extremes(n).Hi)
		}
	}
	return result, nil
}

// limitRounding is the relative error of a computed limit on the step.
const limitRounding = 1e-9

func withinLimit(dt, limit float64) bool { return dt <= limit*(1+limitRounding) }

const (
	// An advected wave may gain advectedGain over the whole run, or over
	// fewestAdvectedSteps if that is longer.
	advectedGain, fewestAdvectedSteps = 10, 100
	// beyondStability is a value of |λ dt| outside the stability region of every explicit method here.
	beyondStability = 4
	// gainRounding is the rounding error of an amplification factor.
	gainRounding = 1e-13
)

// stableStep returns the largest step that amplifies no wave that the equations damp,
// by von Neumann's analysis, with the coefficients frozen at the two most demanding nodes.
func (s *simulation) stableStep(spectrum spectrum) float64 {
	limit, method := math.Inf(1), s.plan.Method.Explicit
	advected := s.solver.model.Any((*model.Laws).Upwinded)
	for _, place := range slices.Compact([]int{spectrum.radius.HiAt, spectrum.drift.HiAt}) {
		modes := s.modes(place)
		uniform := modes[:2*len(s.problem.Species)]
		// The growth of the uniform state belongs to the solution, so it is taken out of every mode.
		growth, fastest := 0.0, 0.0
		for _, lambda := range uniform {
			growth = max(growth, real(lambda))
		}
		for i := range modes {
			modes[i] -= complex(growth, 0)
			fastest = max(fastest, cmplx.Abs(modes[i]))
		}
		stable := func(dt float64) bool {
			gain := func(lambda complex128) float64 { return cmplx.Abs(method.Amplification(complex(dt, 0) * lambda)) }
			// Euler's method gains a little on any undamped oscillation. That is an
			// error, which falls with the step, rather than an instability.
			allowed := 1.0
			for _, lambda := range uniform {
				if dt*cmplx.Abs(lambda) < 1 {
					allowed = max(allowed, gain(lambda))
				}
			}
			if advected {
				allowed *= math.Pow(advectedGain, min(dt/s.problem.Time.Length(), 1.0/fewestAdvectedSteps))
			}
			return !slices.ContainsFunc(modes, func(lambda complex128) bool { return real(lambda) <= 0 && gain(lambda) > allowed+gainRounding })
		}
		if hi := beyondStability / fastest; numeric.Finite(hi) && !stable(hi) {
			lo, _ := numeric.Bisect(0, hi, stable)
			limit = min(limit, lo)
		}
	}
	return limit
}

// phases are the shares of π by which the waves that are tried turn from node to
// node. They crowd where long waves and where advection set the limit.
var phases = []float64{0, 0.01, 0.04, 0.1, 0.2, 0.3, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.8, 0.9, 1}

// modes returns the eigenvalues, with their conjugates, of the equations frozen at
// a place, for waves from the uniform one to the shortest.
func (s *simulation) modes(place int) (modes []complex128) {
	q, n := s.system.equations, len(s.problem.Species)
	// frozen returns a coefficient for each pair of species, by rows.
	frozen := func(coefficient func(i, j int) expr.Expr) []float64 {
		var exprs []expr.Expr
		for e := range n * n {
			exprs = append(exprs, coefficient(e/n, e%n))
		}
		o, values := s.system.newObserver(exprs...), make([]float64, n*n)
		o.update(s.integration.T, s.integration.U)
		for e := range values {
			if v := o.at(e, place); numeric.Finite(v) {
				values[e] = v
			}
		}
		return values
	}
	sums := []*mat.Dense{realForm(n, frozen(func(i, j int) expr.Expr { return q.laws.Coupling[i][j].Reaction }), make([]float64, n*n))}
	for k := range s.grid.Axes {
		a := &s.grid.Axes[k]
		first, second := central(a, q.order, 1), central(a, q.order, 2)
		diffusion := frozen(func(i, j int) expr.Expr { return q.laws.Coupling[i][j].Diffusion(k).Mul(q.stiffness(j, k)) })
		advection := frozen(func(i, j int) expr.Expr { return q.laws.Coupling[i][j].Advection[k] })
		dissipation := frozen(func(i, j int) expr.Expr {
			return q.laws.Speed(i, k).Mul(expr.Num(numeric.Indicator(i == j && q.laws.Upwinded(i, k)) * math.Abs(constantsOfOrder[q.order].upwinding) / a.H))
		})
		var next []*mat.Dense
		for _, share := range phases {
			theta, re, im := math.Pi*share, make([]float64, n*n), make([]float64, n*n)
			for e := range re {
				re[e] = -diffusion[e]*symbol(a, second, 2, theta)/symbol(a, second, 2, math.Pi) - dissipation[e]*math.Pow(2*math.Sin(theta/2), float64(q.order+2))
				im[e] = advection[e] * symbol(a, first, 1, theta)
			}
			for _, sum := range sums {
				m := realForm(n, re, im)
				m.Add(m, sum)
				next = append(next, m)
			}
		}
		sums = next
	}
	for _, m := range sums {
		var eigen mat.Eigen
		if eigen.Factorize(m, mat.EigenNone) {
			modes = append(modes, eigen.Values(nil)...)
		} else {
			modes = append(modes, make([]complex128, 2*n)...)
		}
	}
	return modes
}

// realForm writes the matrix A + iB as [A -B; B A].
func realForm(n int, a, b []float64) *mat.Dense {
	m := mat.NewDense(2*n, 2*n, nil)
	for e := range a {
		i, j := e/n, e%n
		m.Set(i, j, a[e])
		m.Set(n+i, n+j, a[e])
		m.Set(n+i, j, b[e])
		m.Set(i, n+j, -b[e])
	}
	return m
}

// unstable explains that the step is past the limit.
func (s *simulation) unstable(limit float64) error {
	when := ""
	if s.integration.T > 0 {
		when = fmt.Sprintf(" by t = %.5g", s.now())
	}
	unit := math.Pow(10, math.Floor(math.Log10(limit))-3) // The limit is rounded down, so that it can be used as printed.
	return pde.InputErrorf("the step dt = %g is unstable for %s on %v%s: the largest stable step is %.4g; use a smaller one, or %s to watch it blow up",
		s.plan.Dt, s.integration.Stepper, s.grid, when, math.Floor(limit*(1+limitRounding/10)/unit)*unit, advice.Either("Options.AllowUnstable", "--allow-unstable"))
}
