package spectral

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/pde"
)

// A series converges fast only if the solution goes on smoothly past each end of an
// axis: periodically, or as its mirror image, even or odd. It does if the initial
// state does, and the equation maps such continuations to such. Both are tested at
// scattered points.
const (
	probes = 256
	// probeDepth is how far past an end formulas are compared, as a share of the axis: a cell of a coarse grid.
	probeDepth = 1.0 / 64
	// The greatest mismatch there, relative to a formula's variation. That of the equation
	// lasts, and must be below usual tolerances. Diffusion smooths that of the
	// initial state away, and Tail reports it meanwhile.
	equationMismatch, initialMismatch = 1e-6, 1e-3
	// roundingMismatch is the relative error of each operation that is forgiven, as where terms cancel.
	roundingMismatch = 1e3 * numeric.Epsilon
)

// chooseSeries sets each species' parities and lift from its boundary conditions,
// and writes the formulas for the series that is left.
func (m *model) chooseSeries(p *pde.Problem) error {
	series := map[expr.Symbol]expr.Expr{}
	for i, u := range p.Species {
		if err := m.readWalls(&m.species[i], u); err != nil {
			return err
		}
	}
	for _, u := range slices.Concat(m.species, m.auxiliaries) {
		for _, v := range expr.Fields(u.rest) {
			lift := m.species[m.index[v.Base()]].lift
			for _, along := range v.Directions() {
				lift = lift.Diff(along)
			}
			series[v] = expr.Var(v).Add(lift)
		}
	}
	for i := range m.species {
		u := &m.species[i]
		u.rest, u.initial = u.rest.Substitute(series), u.initial.Sub(u.lift)
		// The lift is straight, so of the linear terms only the decay acts on it.
		if len(u.linear) > 0 && u.linear[0].order == (term{}).order {
			u.rest = u.rest.Add(expr.Num(u.linear[0].coefficient).Mul(u.lift))
		}
	}
	for i, w := range m.auxiliaries {
		m.auxiliaries[i].rest = w.rest.Substitute(series)
	}
	points := m.scatter()
	for k, a := range m.space {
		err := m.checkContinuation(k, points)
		if err == nil {
			continue
		}
		// A species that takes no condition was tried as even, but may follow odd ones.
		retry := false
		for i, u := range p.Species {
			if !a.Periodic && u.Boundary[k][0].Kind == pde.Free {
				m.species[i].odd[k], retry = true, true
			}
		}
		if !retry || m.checkContinuation(k, points) != nil {
			return err
		}
	}
	return nil
}

// readWalls sets the parities and the lift of s from the conditions of u.
func (m *model) readWalls(s *species, u pde.Species) error {
	s.lift = expr.Num(0)
	fixed := false
	for k, a := range m.space {
		if a.Periodic {
			continue
		}
		low, high := u.Boundary[k][0], u.Boundary[k][1]
		_, damping := s.damping()
		switch {
		case low.Kind != high.Kind:
			return fmt.Errorf("%s has different kinds of condition at the two ends of %s", u.Name, a.Name)
		case !u.Auxiliary() && (low.Kind == pde.Free) != (damping[k] == 0):
			return fmt.Errorf("the conditions of %s at the ends of %s do not belong to a diffusion of its own", u.Name, a.Name)
		case low.Kind == pde.Free, low.Kind == pde.Slope && low.Value.Is(0) && high.Value.Is(0):
		case low.Kind == pde.Dirichlet && low.Value.Op() == expr.Constant && high.Value.Op() == expr.Constant:
			along := expr.Var(expr.Axis(k)).Sub(expr.Num(a.Min)).Div(expr.Num(a.Length()))
			lift := low.Value.Add(high.Value.Sub(low.Value).Mul(along))
			if fixed && lift != s.lift {
				return fmt.Errorf("the fixed values of %s disagree at a corner", u.Name)
			}
			s.odd[k], s.lift, fixed = true, lift, true
		default:
			return fmt.Errorf("the conditions of %s at the ends of %s are neither zero slopes nor constant values", u.Name, a.Name)
		}
	}
	return nil
}

// checkContinuation tests the initial states and the equations at both ends of axis k.
func (m *model) checkContinuation(k int, points map[expr.Symbol][]float64) error {
	a := m.space[k]
	for _, u := range slices.Concat(m.species, m.auxiliaries) {
		how := "periodically"
		switch {
		case u.odd[k]:
			how = "as its negative mirror image"
		case !a.Periodic:
			how = "as its mirror image"
		}
		for _, c := range []struct {
			what    string
			formula expr.Expr
			most    float64
		}{{"initial state", u.initial, initialMismatch}, {"equation", u.rest, equationMismatch}} {
			if !m.continues(c.formula, k, u.odd[k], points, c.most) {
				return fmt.Errorf("the %s of %s does not go on smoothly past the ends of %s %s, so its series would converge slowly", c.what, u.name, a.Name, how)
			}
		}
	}
	return nil
}

// scatter returns columns of random points in space and time, with states of the size of the initial one.
func (m *model) scatter() map[expr.Symbol][]float64 {
	rng, points := rand.New(rand.NewPCG(1, 1)), map[expr.Symbol][]float64{}
	draw := func(v expr.Symbol, low, width float64) {
		points[v] = make([]float64, probes)
		for i := range probes {
			points[v][i] = low + width*rng.Float64()
		}
	}
	draw(expr.T, m.time.Min, m.time.Length())
	for k, a := range m.space {
		draw(expr.Axis(k), a.Min, a.Length())
	}
	sizes := make([]float64, len(m.species))
	for i, u := range m.species {
		sizes[i] = numeric.Largest(u.initial.Eval(probes, func(v expr.Symbol) []float64 { return points[v] }))
		if sizes[i] == 0 {
			sizes[i] = 1
		}
	}
	for _, u := range slices.Concat(m.species, m.auxiliaries) {
		for _, v := range expr.Fields(u.rest) {
			size := sizes[m.index[v.Base()]]
			for k, a := range m.space {
				size /= math.Pow(a.Length()*probeDepth, float64(v.Order[k]))
			}
			draw(v, 0, size)
		}
	}
	return points
}

// continues reports whether e, past each end of axis k, is the continuation that a
// series gives it, when each species is. The mismatch may be most times its variation.
func (m *model) continues(e expr.Expr, k int, odd bool, points map[expr.Symbol][]float64, most float64) bool {
	a, symbols := m.space[k], expr.Symbols(e)
	// Each column holds the scattered points, the same moved near an end, and their images past one.
	columns := map[expr.Symbol][]float64{}
	for _, v := range symbols {
		columns[v] = slices.Repeat(points[v], 3)
		near, image := columns[v][probes:], columns[v][2*probes:]
		for i, value := range points[v] {
			switch {
			case v == expr.Axis(k):
				depth, end, opposite := (value-a.Min)*probeDepth, a.Min, a.Max
				if i%2 == 1 {
					depth, end, opposite = -depth, opposite, end
				}
				near[i], image[i] = end+depth, end-depth
				if a.Periodic {
					image[i] = opposite + depth
				}
			case v.IsField() && !a.Periodic && m.species[m.index[v.Base()]].odd[k] != (v.Order[k]%2 == 1):
				image[i] = -value
			}
		}
	}
	values := e.Eval(3*probes, func(v expr.Symbol) []float64 { return columns[v] })
	inside := slices.DeleteFunc(slices.Clone(values[:2*probes]), func(v float64) bool { return !numeric.Finite(v) })
	if len(inside) == 0 {
		return false
	}
	allowed := most * (slices.Max(inside) - slices.Min(inside))
	sign := 1 - 2*numeric.Indicator(odd)
	for i, near := range values[probes : 2*probes] {
		mismatch := math.Abs(values[2*probes+i] - sign*near)
		if !numeric.Finite(near) || mismatch <= allowed {
			continue
		}
		_, rounding := e.Rounded(func(v expr.Symbol) float64 { return columns[v][probes+i] }, roundingMismatch)
		allowed = max(allowed, rounding)
		if !(mismatch <= allowed) {
			return false
		}
	}
	return true
}
