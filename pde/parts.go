package pde

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// MixedSide is the feature of a problem that gives a species its value on a part
// of a side, and its slope on the rest.
const MixedSide Feature = "a side with a value on one part and a slope on another"

// A part is a condition on some of a side of axis k.
type part struct {
	law
	where   expr.Expr
	k, side int
}

// pickedLaws returns the conditions whose place takes in all of a side of axis k.
// It sets aside those on a part of it, for [builder.overlayParts].
func (b *builder) pickedLaws(k, side int) (whole []law) {
	at := site{b.Space[k], side}
	var parts []part
	for _, l := range b.placed {
		if !l.where.Given() {
			continue
		}
		where := b.placeOnSide(l.where, at)
		if state := expr.State(where); len(state) > 0 {
			l.Failf("the place of a condition cannot depend on %s; name a moving end as in on x == L, or put an if(...) in the condition", state[0].Name)
		}
		somewhere, throughout := b.holds(where)
		if !somewhere {
			continue
		}
		l.used = true
		here := law{Position: l.Position, residual: b.placedOn(l, at)}
		if throughout {
			whole = append(whole, here)
		} else {
			parts = append(parts, part{here, where, k, side})
		}
	}
	for n, p := range parts {
		covered := p.where
		for _, earlier := range parts[:n] {
			if b.owner(earlier) != b.owner(p) {
				continue
			}
			if overlap, _ := b.holds(p.where.Mul(earlier.where)); overlap {
				p.Failf("this place overlaps that of the condition on line %d; make one of them smaller", earlier.Line)
			}
			covered = covered.Max(earlier.where)
		}
		_, completes := b.holds(covered)
		if completes && !slices.Contains(b.owners(whole, k, side), b.owner(p)) { // The other parts will lie over this one.
			whole = append(whole, p.law)
		} else {
			b.parts = append(b.parts, p)
		}
	}
	return whole
}

func (b *builder) owner(p part) int { return b.owners([]law{p.law}, p.k, p.side)[0] }

// placeOnSide returns 1 where a place lies on a side, and 0 elsewhere on it. Numbers that
// differ by rounding are equal, and single points of the side do not count.
func (b *builder) placeOnSide(where expr.Expr, at site) expr.Expr {
	return truthOf(expr.Rewriter(func(e expr.Expr, rewrite func(expr.Expr) expr.Expr) expr.Expr {
		if e == expr.Var(at.axis.Symbol()) {
			return b.position(at)
		}
		if op := e.Op(); op != expr.Equal && op != expr.Less && op != expr.LessEqual {
			return expr.Expr{}
		}
		gap := e.Args()[0].Sub(e.Args()[1])
		step := gap.Diff(at.axis.Symbol()).Mul(expr.Num(samePlace * at.axis.Length()))
		v, constant := rewrite(gap).Number()
		if slack, _ := rewrite(step).Number(); constant && math.Abs(v) <= math.Abs(slack) {
			return expr.Apply(e.Op(), zero, zero)
		}
		if test := expr.Apply(expr.Equal, rewrite(gap), zero); e.Op() == expr.Equal && !constant && (len(expr.State(test)) > 0 || b.switchesAtPoints(test)) {
			return zero
		}
		return expr.Expr{}
	})(where))
}

// holds reports whether a formula that is 0 or 1 is 1 in some region, and throughout.
func (b *builder) holds(where expr.Expr) (somewhere, throughout bool) {
	const effort = 1 << 15
	// The centres of the boxes of a survey are round numbers, where two places may touch.
	survey, points := expr.Enclose(where, symbolsOf(b.Axes())...).Survey(boxOf(b.Axes()), effort), b.scatter(checkPoints)
	for _, s := range survey.Samples {
		for k, a := range b.Axes() {
			points[a.Name] = append(points[a.Name], s.At[k]+samePlace*math.Sqrt(primes[k])*(a.Min+a.Length()/math.Phi-s.At[k]))
		}
	}
	values := b.sample(where, points)
	return numeric.Largest(values) > 0, !slices.Contains(values, 0)
}

// mergeParts joins each condition on a part of a side to the law for the whole, if both give
// a slope or both a value, so that the conditions of other species follow it.
func (b *builder) mergeParts(laws []law, k, side int) {
	owners := b.owners(laws, k, side)
	b.parts = slices.DeleteFunc(b.parts, func(p part) bool {
		if p.k != k || p.side != side || b.owner(p) < 0 {
			return false
		}
		s, whole := b.Species[b.owner(p)], slices.Index(owners, b.owner(p))
		hasSlope := func(l law) bool { return slices.Contains(expr.Fields(l.residual), s.Symbol().Along(expr.Axis(k))) }
		if whole >= 0 && !slices.Contains(owners[whole+1:], owners[whole]) && hasSlope(laws[whole]) == hasSlope(p.law) {
			laws[whole].residual = expr.Apply(expr.If, p.where, p.residual, laws[whole].residual)
			return true
		}
		for n, l := range laws {
			held := expr.Fields(l.residual)
			isValue := !slices.ContainsFunc(held, func(v expr.Symbol) bool { return !undifferentiated(v) })
			if n != whole && (hasSlope(l) || isValue && slices.Contains(held, s.Symbol())) {
				p.Failf("%s cannot change between a value and a slope along this side, as the condition on line %d depends on it; write a slope with a large factor, as in %s_n = 1e3*(1 - %s)", s.Name, l.Line, s.Name, s.Name)
			}
		}
		return false
	})
}

// overlayParts lays the remaining conditions on parts of the sides over those on the whole.
func (b *builder) overlayParts() {
	for _, p := range b.parts {
		i := b.owner(p)
		if i < 0 {
			continue
		}
		s := &b.Species[i]
		c, value, slope := &s.Boundary[p.k][p.side], s.Symbol(), s.Symbol().Along(expr.Axis(p.k))
		if c.Kind != Dirichlet && c.Kind != Slope {
			p.Failf("%s has no value or slope on the rest of this side, so it takes none on a part", s.Name)
		}
		p.unknown = value
		if slices.Contains(expr.Fields(p.residual), slope) {
			p.unknown = slope
		}
		p.value = p.isolate(p.residual)
		p.forbid(func(v expr.Symbol) bool { return p.unknown == value || !undifferentiated(v) }, "on a part of a side, give a value in terms of the coordinates, or a slope in terms of values")
		over := func(there, elsewhere expr.Expr) expr.Expr {
			return expr.Apply(expr.If, p.where, there, cmp.Or(elsewhere, there))
		}
		switch {
		case p.unknown == value && c.Kind == Dirichlet:
			c.Value = over(p.value, c.Value)
		case p.unknown == value:
			c.Held, c.HeldValue = over(one, cmp.Or(c.Held, zero)), over(p.value, c.HeldValue)
		case c.Kind == Dirichlet:
			*c = Condition{Kind: Slope, Value: p.value, Held: over(zero, one), HeldValue: c.Value}
		case c.Held.Given():
			c.Value, c.Held = over(p.value, c.Value), over(zero, c.Held)
		default:
			c.Value = over(p.value, c.Value)
		}
		if c.Held.Given() {
			b.addFeature(MixedSide)
			b.requireStill(p.Position, c.Held)
		}
	}
}

// requireStill refuses a junction between a value and a slope that moves, though it may come and go.
func (b *builder) requireStill(at syntax.Position, held expr.Expr) {
	known := expr.Dependences{}
	expr.Visit(func(e expr.Expr) bool {
		if e.Op().IsStep() && e.Op() != expr.Equal && known.Any(e, expr.OnSpace) && (known.Any(e, expr.OnTime) || b.Moving()) {
			at.Failf("the place where a value meets a slope cannot move, nor can the domain round it; write one condition with a large factor there, as in u_n = if(x < t, 1e3*(1 - u), 0)")
		}
		return true
	}, held)
}
