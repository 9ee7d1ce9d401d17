package pde

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A need says whether a side takes a condition.
type need uint8

const (
	refused need = iota
	optional
	required
)

// complete fills in from the exact solution what the text leaves out, and
// refuses missing and surplus conditions.
func (b *builder) complete() {
	b.deriveAuxiliaries()
	b.orientFirstOrder()
	rates := make([]expr.Expr, len(b.Species))
	for i := range b.Species {
		s, at := &b.Species[i], &b.places[i]
		if !s.Rate.Given() {
			at.equation.Failf("%s has no equation of its own; add %s_t = ...", s.Name, s.Name)
		}
		if b.Steady() && s.Algebraic {
			b.flowFromCondition(i)
		}
		rates[i] = s.Rate.Expand()
		if b.Steady() {
			b.startFromGuess(i)
		} else if s.Algebraic {
			b.guessStart(i)
		}
		if s.Initial.Given() {
			continue
		}
		if !s.Exact.Given() {
			at.equation.Failf("%s has no initial state; add %s = ...", s.Name, b.label(s.Name, b.start()))
		}
		b.requireBoundedStart(i)
		s.Initial, at.initial = b.pin(s.Exact, b.start()), at.exact
	}
	b.settleStart()
	b.requireLinks(rates)
	if b.Shaped() {
		b.completeRims(rates)
		return
	}
	for k, axis := range b.Space {
		if axis.Periodic {
			continue
		}
		for side := range 2 {
			b.countConditions(k, side)
			for i := range b.Species {
				b.completeSide(rates, i, k, side)
			}
		}
	}
}

// label writes name at a site as the text would: u(0,t).
func (b *builder) label(name string, at site) string {
	var args []string
	for _, a := range b.coordinates() {
		args = append(args, a.Name)
		if a == at.axis {
			args[len(args)-1] = b.ranges[a.Name].Terms[at.side].String()
		}
	}
	return name + "(" + strings.Join(args, ",") + ")"
}

func (b *builder) completeSide(rates []expr.Expr, i, k, side int) {
	s, axis := &b.Species[i], b.Space[k]
	c, at := &s.Boundary[k][side], site{axis, side}
	if at.isCentre() {
		b.completeCentre(rates, i, k)
		return
	}
	slope := s.Symbol().Along(axis.Symbol())
	need, reason := b.need(rates, i, k, side)
	switch {
	case c.Kind == Free && need == required && s.Exact.Given():
		*c = Condition{Kind: Dirichlet, Value: b.pin(s.Exact, at)}
		b.places[i].boundary[k][side] = b.places[i].exact
	case c.Kind == Free && need == required:
		b.places[i].equation.Failf("%s %s, so it needs a boundary condition there; add %s = ..., or %s = 0, or no flux, or periodic %s",
			s.Name, reason, b.label(s.Name, at), b.label(b.Spell(slope), at), axis.Name)
	case c.Kind == Free, need != refused:
	case b.written[slope.Along(axis.Symbol())]:
		*c = Condition{}
		b.Notes = append(b.Notes, fmt.Sprintf("the diffusion of %s is zero, so the condition on %s is not used", s.Name, b.label(s.Name, at)))
	default:
		b.places[i].boundary[k][side].Failf("%s %s, so it takes no boundary condition there; remove this one", s.Name, reason)
	}
}

// need decides from the expanded rates whether species i takes a condition on
// a side, and says why.
func (b *builder) need(rates []expr.Expr, i, k, side int) (need, string) {
	axis := b.Space[k]
	where := fmt.Sprintf("at %s = %v", axis.Name, b.ranges[axis.Name].Terms[side])
	// uses reports whether the rate of species i holds a derivative of species j.
	uses := func(i, j, order int) bool {
		s := b.Species[j].Symbol()
		for range order {
			s = s.Along(axis.Symbol())
		}
		return slices.Contains(b.symbolsOf(rates[i]), s)
	}
	if p, paired := b.pairOf(i, k); paired {
		return b.needInPair(p, i, k, side), "has a derivative above second order " + where
	} else if b.Species[i].Auxiliary() {
		return refused, "is auxiliary " + where
	}
	if uses(i, i, 2) {
		return required, "diffuses " + where
	}
	coupled := false
	for j, other := range b.Species {
		switch {
		case j == i:
		case uses(j, i, 2) && !uses(j, j, 2) && (uses(i, j, 0) || uses(i, j, 2)):
			return required, fmt.Sprintf("forms a wave with %s %s", other.Name, where)
		case uses(j, i, 1) && uses(i, j, 1) && !uses(j, j, 2) && !uses(i, i, 1) && !uses(j, j, 1) && other.Boundary[k][side].Kind == Free:
			return required, fmt.Sprintf("forms a wave with %s %s", other.Name, where)
		case uses(j, i, 2), uses(j, i, 1) && uses(i, j, 1):
			coupled = true
		}
	}
	if at := (site{axis, side}); b.movingEnd(at).Position.Given() && !coupled && !b.Species[i].Lumped {
		return b.needAtMovingEnd(rates[i], i, at)
	}
	if !uses(i, i, 1) && !coupled {
		return refused, fmt.Sprintf("has no derivative along %s in its equation %s", axis.Name, where)
	}
	inflow, outflow, fixed := b.flow(rates[i], i, k, side)
	switch {
	case inflow && (fixed || !coupled):
		return required, "flows in " + where
	case coupled, !fixed && !outflow:
		return optional, ""
	}
	return refused, "does not diffuse and does not flow in " + where
}

func (b *builder) symbolsOf(e expr.Expr) []expr.Symbol {
	if b.symbols[e] == nil {
		b.symbols[e] = expr.Symbols(e)
	}
	return b.symbols[e]
}

// flow samples the velocity of an advected species on a side. Unless that is
// fixed, it depends on the state, which is taken from the stated conditions.
func (b *builder) flow(rate expr.Expr, i, k, side int) (inflow, outflow, fixed bool) {
	axis := b.Space[k]
	inward := rate.Diff(b.Species[i].Symbol().Along(axis.Symbol())).Mul(expr.Num(float64(2*side - 1)))
	fixed = len(expr.State(inward)) == 0
	inward = b.withStartingFunctionals(inward)
	inward, _ = b.inState(inward, func(s Species) expr.Expr {
		if c := s.Boundary[k][side]; c.Kind == Dirichlet {
			return b.withStartingFunctionals(c.Value)
		} else if s.Exact.Given() {
			return s.Exact
		}
		return s.Initial
	})
	points := b.scatter(checkPoints)
	size := numeric.Largest(b.sample(inward, points))
	for _, v := range b.sample(b.pin(inward, site{axis, side}), points) {
		inflow, outflow = inflow || v > typedError*size, outflow || v < -typedError*size
	}
	return inflow, outflow, fixed
}

// requireBoundedStart refuses an exact solution that grows without bound as the
// time nears its start, as that from a point mass does.
func (b *builder) requireBoundedStart(i int) {
	const soon = 1e-12 // of the time range, but far later than JustAfterStart
	const growth = 2   // A bounded solution hardly changes between two times so close.
	e := b.Species[i].Exact
	if _, regular := substituteRegular(e, expr.T, b.Time.Min); regular {
		return
	}
	size := func(t float64) float64 { return numeric.Largest(b.sample(e.At(expr.T, t), b.spacePoints())) }
	if size(b.JustAfterStart()) > growth*size(b.Time.Min+soon*b.Time.Length())+numeric.Largest(b.sample(e, b.scatter(checkPoints))) {
		b.places[i].exact.Failf("the exact solution is unbounded at t = %g; start later, as in t in [0.01, 1]", b.Time.Min)
	}
}
