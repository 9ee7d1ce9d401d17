package pinnlib

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// reaction returns the part of a rate that remains where the state is uniform.
func reaction(s pde.Species) expr.Expr {
	rate := s.Rate.Expand()
	flat := map[expr.Symbol]expr.Expr{}
	for _, symbol := range expr.Symbols(rate) {
		if symbol.SpaceOrder() > 0 {
			flat[symbol] = num(0)
		}
	}
	return rate.Substitute(flat)
}

func secondDerivative(p *pde.Problem, s, axis int) expr.Symbol {
	along := p.Space[axis].Symbol()
	return p.Species[s].Symbol().Along(along).Along(along)
}

// overDomain returns e at points spread over the problem's axes, and over
// uniform states within the ranges.
func overDomain(p *pde.Problem, ranges []Range, e expr.Expr) []float64 {
	const n = 64
	axes := p.Axes()
	for s, species := range p.Species {
		axes = append(axes, pde.Axis{Name: species.Name, Min: ranges[s].Min, Max: ranges[s].Max})
	}
	points := pde.Points{}
	for k, column := range Halton.Sample(rand.New(rand.NewPCG(0, 0)), len(axes), n) {
		for i := range column {
			column[i] = axes[k].Min + column[i]*axes[k].Length()
		}
		points[axes[k].Name] = column
	}
	return e.Eval(n, func(s expr.Symbol) []float64 {
		if s.SpaceOrder() > 0 {
			return []float64{0}
		}
		return points.Column(s)
	})
}

// largestCoefficient returns the largest |∂e/∂s| over the domain.
func largestCoefficient(p *pde.Problem, ranges []Range, e expr.Expr, s expr.Symbol) float64 {
	return largest(overDomain(p, ranges, e.Diff(s)))
}

// largest returns the largest magnitude among the finite values.
func largest(values []float64) (size float64) {
	for _, v := range values {
		if finite(v) {
			size = max(size, math.Abs(v))
		}
	}
	return size
}

// ranges returns the network's ranges, or [-1, 1] for outputs used as they are.
func (m *model) ranges() []Range {
	if m.Ranges == nil {
		return slices.Repeat([]Range{{-1, 1}}, len(m.problem.Species))
	}
	return m.Ranges
}

// timeScale returns how long a residual of species s goes on adding to its
// error: a part of the window, or less if transport carries it out sooner.
func (m *model) timeScale(s int) float64 {
	p, species := m.typical, m.typical.Species[s]
	rate := 4 / m.window.Length()
	for axis, a := range p.Space {
		diffusivity := largestCoefficient(p, m.ranges(), species.Rate, secondDerivative(p, s, axis))
		speed := largestCoefficient(p, m.ranges(), species.Rate, species.Symbol().Along(a.Symbol()))
		// A narrow direction does not count: what is uniform across it does not decay.
		longest := max(a.Length(), p.Space[len(p.Space)-1-axis].Length())
		rate += 4*diffusivity/(longest*longest) + speed/longest
	}
	return 1 / rate
}

// lengthScale returns the distance over which an error in the slope of species s
// acts: a part of the axis, or less where the condition itself makes it steep.
func (m *model) lengthScale(s, axis, side int) float64 {
	r, slope := m.ranges()[s], m.typical.Species[s].Boundary[axis][side].Value
	return 1 / (4/m.typical.Space[axis].Length() + largest(overDomain(m.typical, m.ranges(), slope))/(r.Max-r.Min))
}

// barriers returns the uniform steady states next below and above the values of
// a lone species. By the maximum principle it stays between them.
func barriers(p *pde.Problem, values Range) (Range, bool) {
	if len(p.Species) > 1 {
		return Range{}, false
	}
	rate, size := reaction(p.Species[0]), values.Max-values.Min
	everywhere := func(u float64) []float64 { return overDomain(p, []Range{{u, u}}, rate) }
	typical := largest(overDomain(p, []Range{values}, rate))
	somewhere := map[expr.Symbol]expr.Expr{}
	for _, a := range p.Axes() {
		somewhere[a.Symbol()] = num(a.Min + 0.382*a.Length())
	}
	local := rate.Substitute(somewhere)
	f := func(us ...float64) []float64 { return local.Eval(len(us), func(expr.Symbol) []float64 { return us }) }
	next := func(from, direction float64) (float64, bool) {
		us := pde.Linspace(from-direction*1e-4*size, from+direction*size, 200)
		fs, root := f(us...), math.NaN()
		for i := 1; i < len(us) && math.IsNaN(root); i++ {
			switch near, far := us[i-1], us[i]; {
			case near*far <= 0 && f(0)[0] == 0: // exactly, and whatever its multiplicity
				root = 0
			case fs[i-1]*fs[i] <= 0:
				for range 60 {
					if middle := (near + far) / 2; f(middle)[0]*fs[i-1] > 0 {
						near = middle
					} else {
						far = middle
					}
				}
				root = far
			}
		}
		return root, !slices.ContainsFunc(everywhere(root), func(v float64) bool { return !(math.Abs(v) < 1e-12*typical) })
	}
	lower, below := next(values.Min, -1)
	upper, above := next(values.Max, 1)
	return Range{lower, upper}, below && above
}
