package pde

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// A link is a statement such as u(-1,t) = u(1,t): a value or a derivative is the same at both ends of an axis.
type link struct {
	syntax.Position
	symbol expr.Symbol
	axis   int
}

// takeLinks makes each axis periodic whose ends are linked in the value and the slope
// of a species, and returns the other laws.
func (b *builder) takeLinks(laws []syntax.Statement) (others []syntax.Statement) {
	var links []link
	for _, s := range laws {
		links = append(links, b.linkOf(s))
	}
	for _, l := range links {
		if l.symbol.IsField() && isLinked(links, l.symbol.Base(), l.axis) && isLinked(links, l.symbol.Base().Along(expr.Axis(l.axis)), l.axis) {
			b.Space[l.axis].Periodic = true
		}
	}
	for n, l := range links {
		if l.symbol.IsField() && b.Space[l.axis].Periodic {
			b.links = append(b.links, l)
		} else {
			others = append(others, laws[n])
		}
	}
	return others
}

func isLinked(links []link, s expr.Symbol, axis int) bool {
	return slices.ContainsFunc(links, func(l link) bool { return l.symbol == s && l.axis == axis })
}

// linkOf returns the link that a statement is, or the zero link.
func (b *builder) linkOf(s syntax.Statement) (l link) {
	left, right, axes := s.Terms[0], s.Terms[1], b.coordinates()
	symbol, species := b.speciesSymbol(left.Text)
	if !species || left.Text != right.Text || len(left.Args) != len(axes) || len(right.Args) != len(axes) {
		return link{}
	}
	for k, a := range axes {
		if left.Args[k].Text == a.Name && right.Args[k].Text == a.Name {
			continue
		}
		first, second := b.sideAt(a, b.resolve(left.Args[k], scope{})), b.sideAt(a, b.resolve(right.Args[k], scope{}))
		if l.symbol.IsField() || a == b.Time || a.curvature > 0 || min(first, second) != lower || max(first, second) != upper {
			return link{}
		}
		l = link{s.Position, symbol, k}
	}
	return l
}

// requireLinks refuses links that leave out a species which needs conditions, as a periodic axis is so for all.
func (b *builder) requireLinks(rates []expr.Expr) {
	for _, l := range b.links {
		name := b.names[l.axis]
		if slices.ContainsFunc(b.statements, func(s syntax.Statement) bool { return s.Kind == syntax.Periodic && s.Name == name }) {
			continue
		}
		for _, s := range b.Species {
			slope := s.Symbol().Along(expr.Axis(l.axis))
			order := orderAlong(s.Name, l.axis, rates...)
			if order > 0 && !isLinked(b.links, s.Symbol(), l.axis) || order > 1 && !isLinked(b.links, slope, l.axis) {
				l.Failf("the ends of %s are linked for %s, but not in both the value and the slope of %s; write periodic %s for all species", name, l.symbol.Name, s.Name, name)
			}
		}
	}
}

// orderAlong returns the highest order to which some formulas differentiate a species along axis k.
func orderAlong(species string, k int, exprs ...expr.Expr) (highest int) {
	for _, e := range exprs {
		for _, v := range expr.Fields(e.Expand()) {
			if v.Name == species {
				highest = max(highest, int(v.Order[k]))
			}
		}
	}
	return highest
}
