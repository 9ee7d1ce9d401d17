package fdm

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/rdlab-go/rdlab/internal/advice"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
	"gonum.org/v1/gonum/mat"
)

// Stability describes a fixed step on a grid, at the initial state.
type Stability struct {
	// MaxDt is the largest stable step, by von Neumann's analysis of all the
	// terms together. It is +Inf for Crank-Nicolson.
	MaxDt float64
	// Stable reports whether the chosen step is within MaxDt.
	Stable bool
	// The textbook numbers of the chosen step, each at its largest: D dt/h² and
	// |a| dt/h, summed over the axes, and dt |∂f/∂u|.
	Diffusion, Advection, Reaction float64
}

// StabilityOf returns the limits of the scheme, cells, order and step in o.
func StabilityOf(p *pde.Problem, o Options) (Stability, error) {
	o, err := o.resolve(p)
	if err != nil {
		return Stability{}, err
	}
	if !o.Scheme.fixed() || len(p.Family) > 0 {
		return Stability{}, pde.InputErrorf("stability limits need Cells, a Scheme with fixed steps (euler, rk4 or crank-nicolson), and a problem that is not a family")
	}
	m, err := newModel(p, true)
	if err != nil {
		return Stability{}, err
	}
	c, err := m.begin(plan{cells: [2]int{o.Cells, o.Cells}, order: o.Order, scheme: o.Scheme, dt: o.Dt})
	if err != nil {
		return Stability{}, err
	}
	s := Stability{MaxDt: math.Inf(1)}
	readings := c.read(c.t, c.u)
	if b := o.Scheme.tableau(); b != nil {
		s.MaxDt = c.stableStep(b, readings)
	}
	if readings[gaugeLeast].lo < 0 {
		s.MaxDt = 0
	}
	s.Stable = o.Dt <= s.MaxDt*(1+1e-9)
	for i := range p.Species {
		own, diffusion, advection := c.phase.coupling[i][i], expr.Num(0), expr.Num(0)
		for k, a := range c.axes {
			diffusion = diffusion.Add(own.diffusion[k].Mul(expr.Num(o.Dt / (a.h * a.h))))
			advection = advection.Add(abs(own.advection[k]).Mul(expr.Num(o.Dt / a.h)))
		}
		largest := func(e expr.Expr) float64 {
			return c.extremes(append(make([]float64, c.first), c.evaluate(e, c.first, c.end)...)).hi
		}
		s.Diffusion, s.Advection = max(s.Diffusion, largest(diffusion)), max(s.Advection, largest(advection))
		s.Reaction = max(s.Reaction, o.Dt*largest(abs(own.reaction)))
	}
	return s, nil
}

// evaluate returns e, for the current state, at the places from lo up to hi.
func (c *march) evaluate(e expr.Expr, lo, hi int) []float64 {
	return e.Eval(hi-lo, func(v expr.Symbol) []float64 {
		column := make([]float64, hi-lo)
		switch {
		case v == expr.T:
			return []float64{c.t}
		case !v.IsField():
			k := slices.IndexFunc(c.axes, func(a axis) bool { return a.Name == v.Name })
			for i := range column {
				column[i] = c.coordinate(lo+i, k)
			}
		case v.Order[0]+v.Order[1] == 0:
			copy(column, c.arrays[c.array[v.Name]][lo:])
		default:
			o := c.operand(v, -1)
			o.stencil(column, c.arrays[o.array], lo, o.pairs)
		}
		return column
	})
}

// stableStep returns the largest step with which b amplifies no wave that the
// equations damp, with the coefficients frozen at the two most demanding nodes.
func (c *march) stableStep(b *tableau, readings []reading) float64 {
	limit := math.Inf(1)
	advected := c.model.any((*laws).upwinded)
	for _, node := range slices.Compact([]int{readings[gaugeRadius].hiAt, readings[gaugeDrift].hiAt}) {
		modes := c.modes(node)
		uniform := modes[:len(c.species)*2]
		growth := 0.0 // is true, so it is taken out
		for _, lambda := range uniform {
			growth = max(growth, real(lambda))
		}
		stable := func(dt float64) bool {
			factor := func(lambda complex128) (size, gain float64) {
				z := complex(dt*(real(lambda)-growth), dt*imag(lambda))
				return cmplx.Abs(z), cmplx.Abs(b.amplification(z))
			}
			// Euler's method gains a little on any undamped oscillation. That is an
			// error, which falls with the step, rather than an instability.
			allowed := 1.0
			for _, lambda := range uniform {
				if size, gain := factor(lambda); size < 1 {
					allowed = max(allowed, gain)
				}
			}
			if advected {
				allowed *= math.Pow(10, min(dt/c.model.Time.Length(), 0.01))
			}
			return !slices.ContainsFunc(modes, func(lambda complex128) bool {
				_, gain := factor(lambda)
				return real(lambda) <= growth && gain > allowed+1e-13
			})
		}
		hi := 0.0
		for _, lambda := range modes {
			hi = max(hi, cmplx.Abs(lambda-complex(growth, 0)))
		}
		lo := 0.0
		if hi = 4 / hi; !finite(hi) || stable(hi) {
			continue
		}
		for range 60 {
			if middle := (lo + hi) / 2; stable(middle) {
				lo = middle
			} else {
				hi = middle
			}
		}
		limit = min(limit, lo)
	}
	return limit
}

// modes returns the eigenvalues, with their conjugates, of the equations frozen
// at a node, for waves from the uniform one to the shortest.
func (c *march) modes(node int) (modes []complex128) {
	l, n := c.phase.laws, len(c.species)
	value := func(e expr.Expr) float64 {
		v, constant := e.Number()
		if !constant {
			v = c.evaluate(e, node, node+1)[0]
		}
		if !finite(v) {
			return 0
		}
		return v
	}
	// The matrix A + iB is written as [A -B; B A]. There is one for the reaction,
	// and one for each axis and wave.
	embed := func(entry func(i, j int) complex128) *mat.Dense {
		m := mat.NewDense(2*n, 2*n, nil)
		for i := range n {
			for j := range n {
				v := entry(i, j)
				m.Set(i, j, real(v))
				m.Set(n+i, n+j, real(v))
				m.Set(n+i, j, imag(v))
				m.Set(i, n+j, -imag(v))
			}
		}
		return m
	}
	sums := []*mat.Dense{embed(func(i, j int) complex128 { return complex(value(l.coupling[i][j].reaction), 0) })}
	for k, a := range c.axes {
		first, second := a.central(c.grid.order, 1), a.central(c.grid.order, 2)
		coefficients := make([][3]float64, n*n)
		for i := range n {
			for j := range n {
				v := &coefficients[i*n+j]
				v[0] = value(l.coupling[i][j].diffusion[k].Mul(l.stiffness(c.grid, j, k))) / a.response(second, 2, math.Pi)
				if v[1] = value(l.coupling[i][j].advection[k]); i == j && l.upwinded(i, k) {
					v[2] = value(l.speed(i, k)) * math.Abs(upwinding[c.grid.order/2-1]) / a.h
				}
			}
		}
		var next []*mat.Dense
		for _, share := range []float64{0, 0.01, 0.04, 0.1, 0.2, 0.3, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.8, 0.9, 1} {
			theta := math.Pi * share
			wave := embed(func(i, j int) complex128 {
				v := coefficients[i*n+j]
				damping := v[0]*a.response(second, 2, theta) + v[2]*math.Pow(2*math.Sin(theta/2), float64(c.grid.order+2))
				return complex(-damping, v[1]*a.response(first, 1, theta))
			})
			for _, sum := range sums {
				var m mat.Dense
				m.Add(sum, wave)
				next = append(next, &m)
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

// unstable explains that the step is past the limit.
func (c *march) unstable(limit float64) error {
	when := ""
	if c.t > c.model.Time.Min {
		when = fmt.Sprintf(" by t = %.5g", c.t)
	}
	unit := math.Pow(10, math.Floor(math.Log10(limit))-3) // rounded down, so that it can be used as printed
	return pde.InputErrorf("the step dt = %g is unstable for %s on %v%s: the largest stable step is %.4g; use a smaller one, or %s to watch it blow up",
		c.dt, c.scheme.label(), c.grid, when, math.Floor(limit*(1+1e-10)/unit)*unit, advice.Either("AllowUnstable", "--allow-unstable"))
}
