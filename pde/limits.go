package pde

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// JustAfterStart returns the first time at which a singular formula has its limit.
func (p *Problem) JustAfterStart() float64 { return justInside(p.Time.Min, p.Time.Max) }

// justInside returns the nearest value to end, towards other, at which a formula
// can be evaluated.
func justInside(end, other float64) float64 {
	const nearest = 1e-60 // of the length; its fifth power does not underflow
	if v := end + nearest*(other-end); v != end {
		return v
	}
	return math.Nextafter(end, other)
}

// sampleLimits is sample, with the limit in place of a value such as 0/0.
func (p *Problem) sampleLimits(e expr.Expr, points Points) []float64 {
	ranges := map[expr.Symbol]expr.Interval{}
	for _, a := range p.Axes() {
		ranges[a.Symbol()] = expr.Between(a.Min, a.Max)
	}
	return e.EvalLimits(points.Len(), p.columnsOrZero(points), ranges)
}

// pin moves a formula to a site. One that has no value there, such as sin(x*t)/x
// at x = 0, becomes its limit from inside the domain.
func (p *Problem) pin(e expr.Expr, at site) expr.Expr {
	if end := p.movingEnd(at).Position; end.Given() {
		return e.Substitute(map[expr.Symbol]expr.Expr{at.axis.Symbol(): end})
	}
	if pinned, regular := substituteRegular(e, at.axis.Symbol(), at.value()); regular {
		return pinned
	}
	return p.limitAt(e.Expand(), at)
}

// substituteRegular fixes s at v, and reports whether that involves no division
// by zero and no infinite or undefined number, outside branches that are not taken.
func substituteRegular(e expr.Expr, s expr.Symbol, v float64) (_ expr.Expr, regular bool) {
	type result struct {
		e        expr.Expr
		singular bool
	}
	r := expr.Fold(func(e expr.Expr, parts []result) result {
		if e.Op() == expr.Variable && e.Symbol() == s {
			return result{e: expr.Num(v)}
		}
		args, singular := e.Args(), false
		for k, part := range parts {
			args[k], singular = part.e, singular || part.singular
		}
		if e.Op() == expr.If && args[0].Op() == expr.Constant && !parts[0].singular {
			return parts[1+int(numeric.Indicator(args[0].Is(0)))]
		}
		pinned := e.WithArgs(args)
		c, constant := pinned.Number()
		return result{pinned, singular || constant && !numeric.Finite(c) || e.Op() == expr.Div && args[1].Is(0)}
	}, e)[0]
	return r.e, !r.singular
}

// limitAt returns a formula for the limit of e at a site.
// It is e just inside the domain or, where cancellation ruins that, a polynomial
// extrapolation from farther in: whichever is nearest to the limit at some points.
// Where there is no limit, the formula is a constant that is not finite.
func (p *Problem) limitAt(e expr.Expr, at site) expr.Expr {
	const (
		probes = 8
		nodes  = 6     // of an extrapolation
		exact  = 1e-13 // a relative error that needs no better formula
		usable = 1e-6  // the accuracy of [expr.Expr.Limit]
	)
	s, end, inward := at.axis.Symbol(), at.value(), at.opposite().value()-at.value()
	points := p.scatter(probes)
	for _, field := range expr.State(e) {
		points[field.Name] = Linspace(1/math.Phi, 1, probes) // any state
	}
	size := numeric.Largest(p.sample(e, points))
	points[at.axis.Name] = slices.Repeat([]float64{end}, probes)
	want := p.sample(e, points)
	for j, v := range want {
		if !numeric.Finite(v) {
			want[j] = e.Limit(func(s expr.Symbol) float64 { return p.valueAt(points, s, j) }, map[expr.Symbol]float64{s: inward / 64})
		}
		if !numeric.Finite(want[j]) {
			return expr.Num(v)
		}
	}
	if slices.Equal(expr.Symbols(e), []expr.Symbol{s}) {
		return expr.Num(want[0])
	}
	size = max(size, numeric.Largest(want))
	best, least := expr.Num(math.NaN()), usable*size
	try := func(f expr.Expr) {
		worst := 0.0
		for j, v := range p.sample(f, points) {
			worst = max(worst, math.Abs(v-want[j]))
		}
		if worst <= least {
			best, least = f, worst
		}
	}
	try(e.At(s, justInside(end, at.opposite().value())))
	for step := inward / (4 * nodes); math.Abs(step/inward) > usable && least > exact*size; step /= 4 {
		places, sum := Linspace(end+step, end+nodes*step, nodes), zero
		for k, weight := range numeric.Lagrange(nil, places, end, 0) {
			sum = sum.Add(expr.Num(weight).Mul(e.At(s, places[k])))
		}
		try(sum)
	}
	return best
}

// fillRoundedZeros gives the initial states and the known values their limits where
// rounding turns a 0/0 into a pole, as in sin(pi*x)/(1 - x) at x = 1. Sampling takes
// only the limits of what is NaN. The places tried are the ends and middle of each axis.
func (b *builder) fillRoundedZeros() {
	fill := func(e expr.Expr) expr.Expr {
		var denominators []expr.Expr
		expr.Visit(func(e expr.Expr) bool {
			if e.Op() == expr.Div {
				denominators = append(denominators, e.Args()[1])
			}
			return true
		}, e)
		filled := e
		for _, a := range b.coordinates() {
			half := a
			half.Min += a.Length() / 2
			for _, at := range []site{{a, lower}, {a, upper}, {half, lower}} {
				vanishes := func(d expr.Expr) bool { return d.At(a.Symbol(), at.value()).Is(0) }
				if !slices.ContainsFunc(denominators, vanishes) || !math.IsInf(b.sample(e.At(a.Symbol(), at.value()), b.scatter(1))[0], 0) {
					continue
				}
				limit := b.limitAt(e, at)
				if numeric.AllFinite(b.sample(limit, b.scatter(1))) {
					filled = at.choose(limit, filled)
				}
			}
		}
		return filled
	}
	for i := range b.Species {
		s := &b.Species[i]
		s.Initial, s.Exact = fill(s.Initial), fill(s.Exact)
		for k := range b.Space {
			for side, c := range s.Boundary[k] {
				s.Boundary[k][side].Value = fill(c.Value)
			}
		}
	}
}
