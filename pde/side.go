package pde

import (
	"cmp"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// CoupledConditions is the feature of a problem in which a condition ties the values of
// species together, or holds the slope of a species that has no slope of its own there.
const CoupledConditions Feature = "conditions that couple the values or slopes of species"

// HasConstraints reports whether some species is algebraic, or some condition is a Constraint.
func (p *Problem) HasConstraints() bool {
	return slices.ContainsFunc(p.Species, func(s Species) bool {
		return s.Algebraic || slices.ContainsFunc(s.conditions(), func(c Condition) bool { return c.Kind == Constraint })
	})
}

// stateSide reads the laws of a side as one system, and gives each to one species. As many as
// can be are solved for a value or a slope.
func (b *builder) stateSide(k, side int, laws []law) {
	laws = b.onSideAlone(k, laws)
	x, owners := expr.Axis(k), b.owners(laws, k, side)
	var values, slopes []law
	var valued, sloped []expr.Symbol
	for n, l := range laws {
		if order(l.residual) == 0 && owners[n] >= 0 {
			valued = append(valued, b.Species[owners[n]].Symbol())
		}
	}
	explicit := !slices.ContainsFunc(laws, func(l law) bool {
		return order(l.residual) == 0 && slices.ContainsFunc(expr.Fields(l.residual), func(v expr.Symbol) bool { return !slices.Contains(valued, v) })
	})
	for n, l := range laws {
		i, held := owners[n], expr.Fields(l.residual)
		if order(l.residual) == 0 && (explicit || len(held) == 1) {
			values = append(values, l)
			continue
		}
		own := b.Species[i].Symbol()
		if p, paired := b.pairOf(i, k); paired {
			l.unknown = b.Species[p.other(i)].Symbol().Along(x)
			if slices.Contains(valued, l.unknown.Base()) && slices.Contains(held, l.unknown) && (i == p.first || !slices.Contains(held, own.Along(x))) {
				b.impose(i, k, side, l, Condition{Kind: OtherSlope, Value: l.isolate(l.residual), Of: p.other(i)})
				continue
			}
		}
		if slices.Contains(held, own.Along(x)) {
			slopes, sloped = append(slopes, l), append(sloped, own.Along(x))
			continue
		}
		b.impose(i, k, side, l, Condition{Kind: Constraint, Value: b.oriented(l.residual, own)})
		b.addFeature(CoupledConditions)
	}
	const remedy = "write it as in u(0,t) = ... or u_x(0,t) = ..."
	for _, l := range b.solve(values, undifferentiated, "boundary value", remedy) {
		b.impose(b.Index(l.unknown.Name), k, side, l, Condition{Kind: Dirichlet, Value: l.value})
	}
	for _, l := range b.solve(slopes, func(v expr.Symbol) bool { return slices.Contains(sloped, v) }, "slope", remedy) {
		b.impose(b.Index(l.unknown.Name), k, side, l, Condition{Kind: Slope, Value: l.value})
		if order(l.value) > 0 {
			b.addFeature(CoupledConditions)
		}
	}
}

// impose gives species i the condition that a law states.
func (b *builder) impose(i, k, side int, l law, c Condition) {
	s, at := &b.Species[i], &b.places[i].boundary[k][side]
	if p, paired := b.pairOf(i, k); paired && s.Boundary[k][side].Kind != Free {
		l.Failf("%s has too many conditions on this side, or this one repeats that of line %d; remove one", b.Species[p.first].Name, at.Line)
	} else if s.Boundary[k][side].Kind != Free {
		l.Failf("%s already has a condition on this side, on line %d; remove one of the two", s.Name, at.Line)
	}
	s.Boundary[k][side], *at = c, l.Position
}

// onSideAlone returns the laws of a side of axis k in values and in slopes across it. It
// takes a derivative along the side from a law that gives the value or the slope outright.
func (b *builder) onSideAlone(k int, laws []law) (kept []law) {
	axis := b.Space[k]
	for _, l := range laws {
		if axis.Periodic {
			l.Failf("%s is periodic, so it takes no boundary condition; remove one of the two", axis.Name)
		}
		for _, v := range expr.Fields(l.residual) {
			across := v.Base()
			across.Order[k] = min(v.Order[k], 1)
			if v == across {
				continue
			}
			n := slices.IndexFunc(laws, func(m law) bool { return slices.Equal(expr.Fields(m.residual), []expr.Symbol{across}) })
			if _, paired := b.pairOf(b.Index(v.Name), k); n < 0 || !paired || v.Order[k] > 1 || isRate(v) {
				l.Failf("a condition on this side may use %s and %s_%s, but not %s", v.Name, v.Name, axis.Name, b.Spell(v))
			}
			known := law{Position: laws[n].Position, unknown: across}.isolate(laws[n].residual)
			for _, along := range v.Directions() {
				if along != axis.Symbol() {
					known = known.Total(along)
				}
			}
			l.residual = l.residual.Substitute(map[expr.Symbol]expr.Expr{v: known})
		}
		if !l.residual.Is(0) { // D*u_x(0,t) = 0 says nothing when D is 0
			kept = append(kept, l)
		}
	}
	return kept
}

// owners returns, for each condition on a side of axis k, the species that it is about,
// or -1. That is one which needs a condition and has no other, if that can be: one whose
// slope it holds, or else the other member of that one's pair, or else one whose value it holds.
func (b *builder) owners(laws []law, k, side int) []int {
	candidates := make([][]int, len(laws))
	for n, l := range laws {
		fields := expr.Fields(l.residual)
		if l.unknown.IsField() {
			fields = []expr.Symbol{l.unknown}
		}
		places := b.speciesOf(slices.DeleteFunc(slices.Clone(fields), func(s expr.Symbol) bool { return s.Order[k] == 0 }))
		for _, i := range places {
			if p, paired := b.pairOf(i, k); paired {
				places = append(places, p.other(i))
			}
		}
		// A value in which the condition is linear has one solution, and so comes first.
		curved := func(v expr.Symbol) float64 { return numeric.Indicator(!l.residual.Diff(v).Diff(v).Is(0)) }
		slices.SortStableFunc(fields, func(u, v expr.Symbol) int { return cmp.Compare(curved(u), curved(v)) })
		candidates[n] = b.neediest(append(places, b.speciesOf(fields)...), k, side)
	}
	owners := match(candidates)
	for n, i := range owners {
		if i < 0 && candidates[n] != nil {
			owners[n] = candidates[n][0]
		}
	}
	return owners
}

// neediest orders some species by their need of a condition on a side, and leaves out those that take none, unless all do.
func (b *builder) neediest(species []int, k, side int) []int {
	if len(species) == 0 || slices.Min(species) == slices.Max(species) {
		return species
	}
	rates, needs := make([]expr.Expr, len(b.Species)), map[int]need{}
	for i, s := range b.Species {
		rates[i] = cmp.Or(s.Rate, zero).Expand()
	}
	for _, i := range species {
		needs[i], _ = b.need(rates, i, k, side)
	}
	slices.SortStableFunc(species, func(i, j int) int { return cmp.Compare(needs[j], needs[i]) })
	if n := slices.IndexFunc(species, func(i int) bool { return needs[i] == refused }); n > 0 {
		return species[:n]
	}
	return species
}
