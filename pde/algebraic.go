package pde

import (
	"cmp"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// AlgebraicSpecies is the feature of an evolution in which some species has no time derivative.
const AlgebraicSpecies Feature = "an equation with no time derivative"

func isRate(s expr.Symbol) bool { return s.Order[expr.Time] > 0 }

// stateBalances gives each algebraic species one of the equations that have no time
// derivative, and returns the other equations.
func (b *builder) stateBalances(laws []law) (rates []law) {
	// An equation belongs best to the species that it differentiates most.
	unknowns := func(l law) []expr.Symbol {
		held := slices.DeleteFunc(expr.Fields(l.residual.Expand()), func(s expr.Symbol) bool { return !b.isAlgebraic(s) })
		slices.SortStableFunc(held, func(u, v expr.Symbol) int { return v.SpaceOrder() - u.SpaceOrder() })
		return held
	}
	var balances []law
	for _, l := range laws {
		if slices.ContainsFunc(expr.Fields(l.residual), isRate) || len(unknowns(l)) == 0 {
			rates = append(rates, l)
		} else {
			balances = append(balances, l)
		}
	}
	slices.SortStableFunc(balances, func(l, m law) int { return unknowns(m)[0].SpaceOrder() - unknowns(l)[0].SpaceOrder() })
	var options [][]int
	for _, l := range balances {
		options = append(options, b.speciesOf(unknowns(l)))
	}
	for n, i := range match(options) {
		l := balances[n]
		if i < 0 {
			l.Failf("%s already has an equation; there must be one for each species", b.Species[options[n][0]].Name)
		}
		b.Species[i].Rate, b.places[i].equation = b.oriented(l.residual, b.Species[i].Symbol()), l.Position
		if !b.Steady() {
			b.addFeature(AlgebraicSpecies)
		}
	}
	return rates
}

func (p *Problem) isAlgebraic(s expr.Symbol) bool {
	i := p.Index(s.Name)
	return i >= 0 && p.Species[i].Algebraic
}

// speciesOf returns the places of the species of some symbols, without repeats.
func (b *builder) speciesOf(symbols []expr.Symbol) (places []int) {
	for _, s := range symbols {
		if i := b.Index(s.Name); i >= 0 && !slices.Contains(places, i) {
			places = append(places, i)
		}
	}
	return places
}

// match gives as many rows as it can one of their options each, and no two the same,
// by augmenting paths. Earlier rows and options are preferred. A row that is left out gets -1.
func match(options [][]int) []int {
	chosen := slices.Repeat([]int{-1}, len(options))
	var place func(row int, tried map[int]bool) bool
	place = func(row int, tried map[int]bool) bool {
		if n := slices.IndexFunc(options[row], func(option int) bool { return !slices.Contains(chosen, option) }); n >= 0 {
			chosen[row] = options[row][n]
			return true
		}
		for _, option := range options[row] {
			if tried[option] {
				continue
			}
			tried[option] = true
			if place(slices.Index(chosen, option), tried) {
				chosen[row] = option
				return true
			}
		}
		return false
	}
	for row := range options {
		place(row, map[int]bool{})
	}
	return chosen
}

// oriented returns a residual or its negative, whichever as a rate of u would damp short waves.
func (b *builder) oriented(residual expr.Expr, u expr.Symbol) expr.Expr {
	e, top := residual.Expand(), u
	for _, v := range expr.Fields(e) {
		if v.Base() == u && v.SpaceOrder() > top.SpaceOrder() && v.SpaceOrder()%2 == 0 {
			top = v
		}
	}
	if damps := b.isPositive(e.Diff(top)) == (top.SpaceOrder() == 2); !damps {
		return residual.Neg()
	}
	return residual
}

// isPositive reports whether a coefficient is so at most points, for a positive state.
func (b *builder) isPositive(e expr.Expr) bool {
	const probes = 9
	points, positive := b.scatter(probes), 0
	for _, v := range expr.Fields(e) {
		points[v.Name] = Linspace(0.1, 0.9, probes)
	}
	for _, v := range b.sample(e, points) {
		positive += cmp.Compare(v, 0)
	}
	return positive > 0
}
