package fdm

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/pde"
)

// The gauges, which are formulas evaluated at the nodes now and then.
const (
	gaugeRadius   = iota // a bound on the eigenvalues of the Jacobian
	gaugeDrift           // speed² / diffusivity, which limits a central scheme's step
	gaugeLeast           // the least diffusivity
	gaugeGreatest        // the greatest
	gaugeGrowth          // the growth rate of each species; then the drive of each; then the bases
)

// gauges returns the formulas of the gauges on g.
//
// The drive of a species that starts at zero is the size of the terms that feed it,
// less as far as it decays within a duration. If they cancel, it is only their rounding.
func (l *laws) gauges(g *grid, duration float64) []expr.Expr {
	zero := expr.Num(0)
	// strength bounds the effect of species j on species i at any wavelength.
	strength := func(i, j int) expr.Expr {
		c := l.coupling[i][j]
		sum := abs(c.reaction)
		if i == j {
			sum = positivePart(c.reaction.Neg())
		}
		for k, a := range g.axes {
			sum = sum.Add(abs(c.diffusion[k]).Mul(l.stiffness(g, j, k))).Add(abs(c.advection[k]).Mul(expr.Num(advectionBound / a.h)))
		}
		if len(g.axes) == 2 {
			sum = sum.Add(abs(c.mixed).Mul(expr.Num(1 / (g.axes[0].h * g.axes[1].h))))
		}
		return sum
	}
	gauges := []expr.Expr{zero, zero, zero, zero}
	raise := func(gauge int, e expr.Expr) {
		if gauges[gauge].Is(0) {
			gauges[gauge] = e
		} else {
			gauges[gauge] = expr.Apply(expr.Max, gauges[gauge], e)
		}
	}
	var drives []expr.Expr
	for i, s := range l.species {
		radius, growth, drive := strength(i, i), l.coupling[i][i].reaction, zero
		for j, other := range l.species {
			if j != i && s.Initial.Is(0) && l.adaptive {
				drive = drive.Add(strength(i, j).Mul(abs(expr.Var(other.Symbol()))))
			}
			if j != i { // products, so that the units of the species cancel
				radius = radius.Add(sqrt(strength(i, j).Mul(strength(j, i))))
				growth = growth.Add(sqrt(positivePart(l.coupling[i][j].reaction.Mul(l.coupling[j][i].reaction))))
			}
		}
		raise(gaugeRadius, radius)
		drives = append(drives, drive.Div(expr.Num(1).Add(expr.Num(duration).Mul(abs(l.coupling[i][i].reaction)))))
		for k := range g.axes {
			d, speed := l.coupling[i][i].diffusion[k], l.speed(i, k)
			if !l.adaptive {
				raise(gaugeDrift, speed.Mul(speed).Div(abs(d).Add(expr.Num(1e-200))))
			}
			raise(gaugeGreatest, abs(d))
		}
		for _, d := range l.diffusivities(i, len(g.axes)) {
			raise(gaugeLeast, d.Neg())
		}
		if !l.adaptive {
			growth = zero // only the control of errors needs it
		}
		gauges = append(gauges, growth)
	}
	gauges[gaugeLeast] = gauges[gaugeLeast].Neg()
	return slices.Concat(gauges, drives, l.bases)
}

// advectionBound times speed/h bounds the eigenvalues of advection, with room
// for the steppers' shorter reach along the imaginary axis.
const advectionBound = 3

// stiffness returns the largest magnitude of the eigenvalues of the second
// derivative of species j along axis k. A side with a slope condition has a mode
// of its own, which is faster for one-sided stencils and for a Robin condition.
func (l *laws) stiffness(g *grid, j, k int) expr.Expr {
	a, s := g.axes[k], l.species[j]
	bound := a.response(a.central(g.order, 2), 2, math.Pi)
	if l.fluxAxes[k] {
		bound = math.Pow(a.response(a.staggered(g.order, 1, 0), 1, math.Pi), 2)
	}
	transfer, closure := expr.Num(0), 1.0
	for _, c := range s.Boundary[k] {
		if c.Kind == pde.Slope {
			transfer = expr.Apply(expr.Max, transfer, abs(c.Value.Diff(s.Symbol())))
			closure = []float64{1, 1.39, 1.70}[g.order/2-1]
		}
	}
	transfer = transfer.Mul(expr.Num(a.h * []float64{1, 1.5, 1.6}[g.order/2-1]))
	return expr.Num(bound / 2).Mul(expr.Num(2*closure - 1).Add(sqrt(expr.Num(1).Add(transfer.Mul(transfer)))))
}

// diffusivities returns formulas that are negative where species i diffuses
// backward: the least eigenvalue of each two-by-two block that it is part of.
func (l *laws) diffusivities(i, dimensions int) (least []expr.Expr) {
	eigenvalue := func(a, d, product expr.Expr) expr.Expr {
		half := a.Sub(d).Mul(expr.Num(0.5))
		return d.Add(half).Sub(sqrt(positivePart(half.Mul(half).Add(product))))
	}
	own := l.coupling[i][i]
	for k := range dimensions {
		alone := true
		for j := range l.species {
			if product := l.coupling[i][j].diffusion[k].Mul(l.coupling[j][i].diffusion[k]); j != i && !product.Is(0) {
				least, alone = append(least, eigenvalue(own.diffusion[k], l.coupling[j][j].diffusion[k], product)), false
			}
		}
		if alone && l.diffuses(i, k) {
			least = append(least, own.diffusion[k])
		}
	}
	if !own.mixed.Is(0) {
		least = append(least, eigenvalue(own.diffusion[0], own.diffusion[1], own.mixed.Mul(own.mixed).Mul(expr.Num(0.25))))
	}
	return least
}

// A reading is the range of a gauge over the nodes, and where it is reached.
type reading struct {
	lo, hi     float64
	loAt, hiAt int
}

// read evaluates the gauges. Values that are not finite, as on an axis of
// symmetry, are left out.
func (s *system) read(t float64, u []float64) []reading {
	if s.gauging == nil {
		var exprs []expr.Expr
		var into [][]float64
		s.gauged = make([][]float64, len(s.gauges))
		for i, e := range s.gauges {
			if e.Op() != expr.Constant {
				s.gauged[i] = make([]float64, s.size)
				exprs, into = append(exprs, e), append(into, s.gauged[i])
			}
		}
		s.gauging = s.newPass(-1, exprs)
		s.gauging.into = into
	}
	if s.complete(t, u); len(s.gauging.into) > 0 {
		s.gauging.run(t)
	}
	readings := make([]reading, len(s.gauges))
	for i, e := range s.gauges {
		if v, constant := e.Number(); constant {
			readings[i] = reading{v, v, s.first, s.first}
		} else {
			readings[i] = s.extremes(s.gauged[i])
		}
	}
	return readings
}

func (g *grid) extremes(field []float64) reading {
	r := reading{lo: math.Inf(1), hi: math.Inf(-1)}
	for j := range g.across(0).nodes {
		at := g.offset([2]int{0, j})
		for i, v := range g.row(field, j) {
			if v < r.lo && finite(v) {
				r.lo, r.loAt = v, at+i
			}
			if v > r.hi && finite(v) {
				r.hi, r.hiAt = v, at+i
			}
		}
	}
	if r.lo > r.hi {
		return reading{loAt: g.first, hiAt: g.first}
	}
	return r
}

// largest returns the largest magnitude at the nodes of a field.
func (g *grid) largest(field []float64) (m float64) {
	for j := range g.across(0).nodes {
		m = max(m, vector.MaxAbs(g.row(field, j)))
	}
	return m
}

// tailGrowth returns the fastest growth of species i, as last read, at nodes
// where its magnitude is under each of two levels but not zero.
func (s *system) tailGrowth(i int, u []float64, levels [2]float64) (rate [2]float64) {
	if v, constant := s.gauges[gaugeGrowth+i].Number(); constant {
		return [2]float64{v, v}
	}
	for j := range s.across(0).nodes {
		growth := s.row(s.gauged[gaugeGrowth+i], j)
		for n, v := range s.row(s.field(u, i), j) {
			for k, level := range levels {
				if g := growth[n]; g > rate[k] && math.Abs(v) < level && v != 0 && finite(g) {
					rate[k] = g
				}
			}
		}
	}
	return rate
}

// checkDiffusion refuses a problem whose diffusivity is negative whatever the
// state. One that depends on the state is watched during the run.
func (m *model) checkDiffusion() error {
	g := m.probe()
	for _, ph := range m.phases {
		for i, s := range m.Species {
			for _, d := range ph.diffusivities(i, len(m.Space)) {
				if v, constant := d.Number(); constant && v >= 0 || m.known.of(d)&onState != 0 {
					continue
				}
				times := []float64{ph.from}
				if m.known.of(d)&onTime != 0 {
					times = slices.Concat(pde.Linspace(ph.from, ph.to, 129), ph.marks)
					slices.Sort(times)
				}
				scale := 0.0
				at := func(t float64) reading { return g.extremes(g.sample(pin(d, expr.T, t), -1)) }
				for n, t := range times {
					r := at(t)
					if scale = max(scale, r.hi, -r.lo); r.lo >= -1e-9*scale {
						continue
					}
					for before := times[max(n-1, 0)]; t-before > 1e-9*m.Time.Length(); {
						if middle := before + (t-before)/2; at(middle).lo < 0 {
							t = middle
						} else {
							before = middle
						}
					}
					where := ""
					if m.known.of(d)&onSpace != 0 {
						where = " at " + g.place(r.loAt)
					}
					return m.backward(" of "+s.Name, t, where)
				}
			}
		}
	}
	return nil
}

func (m *model) backward(whose string, t float64, where string) error {
	remedy := "check the signs"
	if t > m.Time.Min+1e-8*m.Time.Length() {
		remedy += ", or end t before then"
	} else {
		t = m.Time.Min
	}
	return pde.InputErrorf("diffusion runs backward from t = %.5g: the diffusivity%s is negative%s, so the problem is ill-posed and no grid can converge; %s", t, whose, where, remedy)
}
