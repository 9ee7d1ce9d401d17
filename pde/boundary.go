package pde

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// A placedLaw is a condition that is written with `on`. Its residual may hold the normal.
type placedLaw struct {
	law
	where expr.Expr // not 0 where it holds; not given for `on boundary`
	used  bool
	side  bool // it is stated for a side of a shape's rectangle
}

// outwardSuffix makes u_n the outward slope of u.
const outwardSuffix = "n"

// normalComponent tags the symbol of a component of the outward normal.
type normalComponent int

// normal returns the symbol of the outward normal's component along axis k.
func normal(k int) expr.Symbol { return expr.Symbol{Name: "the normal", Tag: normalComponent(k)} }

// outwardSlope reads a name such as u_n, or returns the zero Expr.
func (b *builder) outwardSlope(t *syntax.Term) (sum expr.Expr) {
	base, ok := strings.CutSuffix(t.Text, "_"+outwardSuffix)
	var e expr.Expr
	switch d := b.definitions[base]; {
	case !ok || b.known(t.Text, scope{}):
		return expr.Expr{}
	case b.Index(base) >= 0:
		e = expr.Var(expr.NewField(base))
	case d != nil && len(expr.Fields(b.defined(base, d))) > 0:
		e = b.defined(base, d)
	default:
		return expr.Expr{}
	}
	sum = zero
	for k, c := range b.space {
		sum = sum.Add(expr.Var(normal(k)).Mul(b.along(t, c, e)))
	}
	return sum
}

// onSide returns a formula on a side of the domain.
func (b *builder) onSide(at syntax.Position, e expr.Expr, on site) expr.Expr {
	with := map[expr.Symbol]expr.Expr{}
	for k, a := range b.Space {
		with[normal(k)] = zero
		if a == on.axis {
			with[normal(k)] = expr.Num(float64(2*on.side - 1))
		}
	}
	if !slices.Contains(b.Space, on.axis) && slices.Contains(expr.Symbols(e), normal(0)) {
		at.Failf("an outward slope belongs on the boundary; say where, as in u_n = 0 on boundary")
	}
	if on == everywhere {
		return e
	}
	if on != b.start() {
		b.refusePointMass(at, e, "in a boundary condition")
	}
	return b.pin(b.onOwnSide(e.Expand().Substitute(with), on), on)
}

// placedOn returns the residual of a condition on one side.
func (b *builder) placedOn(l *placedLaw, at site) expr.Expr {
	return b.inPairs(law{Position: l.Position, residual: b.onSide(l.Position, l.residual, at)}, at)
}

// placedLaws resolves the conditions that are written with `on`.
func (b *builder) placedLaws() (laws []*placedLaw) {
	for _, s := range b.statements {
		if s.Kind != syntax.Placed {
			continue
		}
		if len(laws) == maxPlaced {
			s.Failf("more than %d conditions are written with on, which is the limit", maxPlaced)
		}
		b.noteFrozenNoise(s)
		l := &placedLaw{law: law{Position: s.Position, residual: b.scalar(s.Terms[0], scope{}).Sub(b.scalar(s.Terms[1], scope{})).Expand()}}
		if len(expr.Fields(l.residual)) == 0 && !l.residual.Is(0) {
			s.Failf("this condition holds no species; write it as in u = 0 on boundary")
		}
		if place := s.Terms[2]; place.Text != syntax.WholeBoundary {
			noPlace := func() {
				place.Failf("%v picks no part of the boundary; write a comparison, as in on x == 0, or on boundary", place)
			}
			if place.Kind == syntax.Name && !b.known(place.Text, scope{}) {
				noPlace()
			}
			l.where = b.scalar(place.Replaced(syntax.WholeBoundary, syntax.Numeral(1)), scope{}).Expand()
			if fields := expr.Fields(l.where); len(fields) > 0 {
				place.Failf("the place of a condition cannot depend on %s; put an if(...) in the condition instead", fields[0].Name)
			}
			if b.Free != nil && slices.ContainsFunc(expr.Symbols(l.where), func(v expr.Symbol) bool { return slices.Contains(b.freeNames(), v.Name) }) {
				place.Failf("it decides where this condition holds")
			}
			if !isPiecewise(l.where) {
				noPlace()
			}
		}
		laws = append(laws, l)
	}
	return laws
}

// spreadLaws adds to the laws of each side those that are stated for many: by their
// place, then `on boundary`, then `no flux`. Each of the last two holds for the
// species of which nothing else is said there.
func (b *builder) spreadLaws(laws map[site][]law) {
	b.placed = b.placedLaws()
	noFlux := slices.IndexFunc(b.statements, func(s syntax.Statement) bool { return s.Kind == syntax.NoFlux })
	rates := make([]expr.Expr, len(b.Species))
	for i := 0; i < len(rates) && (noFlux >= 0 || b.placed != nil); i++ {
		rates[i] = cmp.Or(b.Species[i].Rate, zero).Expand()
	}
	for k, axis := range b.Space {
		for side := range 2 {
			at := site{axis, side}
			if axis.Periodic || at.isCentre() || noFlux < 0 && b.placed == nil {
				continue
			}
			laws[at] = append(laws[at], b.pickedLaws(k, side)...)
			// fill adds those of some laws that bear on a species which lacks a condition.
			fill := func(defaults []law, least need) (added []law) {
				said := b.owners(laws[at], k, side)
				for n, i := range b.owners(defaults, k, side) {
					if i < 0 || slices.Contains(said, i) {
						continue
					}
					if need, _ := b.need(rates, i, k, side); need >= least {
						added = append(added, defaults[n])
					}
				}
				laws[at] = append(laws[at], added...)
				return added
			}
			var general []law
			for _, l := range b.placed {
				if !l.where.Given() {
					general = append(general, law{Position: l.Position, residual: b.placedOn(l, at)})
				}
			}
			for _, added := range fill(general, optional) {
				b.placed[slices.IndexFunc(b.placed, func(l *placedLaw) bool { return l.Position == added.Position })].used = true
			}
			if noFlux >= 0 {
				fill(b.noFluxLaws(b.statements[noFlux].Position, k, side), required)
			}
			b.mergeParts(laws[at], k, side)
		}
	}
}

// requirePlacesUsed refuses a condition whose place is nowhere on the boundary, and
// notes an `on boundary` that has nothing left to say.
func (b *builder) requirePlacesUsed() {
	for _, l := range b.placed {
		switch {
		case l.used:
		case l.where.Given():
			l.Failf("this place is no part of the boundary, or only single points of it; the sides are where a coordinate is at an end of its range, unless it is periodic")
		default:
			b.notef("the condition on line %d is not used, as no side needs another", l.Line)
		}
	}
}
