package pde

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// LumpedUnknowns is the feature of a problem with species that depend on time alone.
// A solution gives such a species the same value at every position.
const LumpedUnknowns Feature = "unknowns of time alone"

// findLumped marks the species that depend on time alone: those that take one
// argument, as in c(0) = 1, and all of them if the text knows no space.
func (b *builder) findLumped() {
	single, spread := map[string]bool{}, map[string]bool{}
	for _, s := range b.statements {
		if s.Kind == syntax.Equality && len(s.Terms[0].Args) == 1 && !slices.Contains(b.names, s.Terms[0].Args[0].Text) {
			single[s.Terms[0].Text] = true
		}
		for _, side := range s.Terms {
			side.Walk(func(t *syntax.Term) {
				_, partial := b.partial(t.Text)
				if v, species := b.speciesSymbol(t.Text); species && (v.SpaceOrder() > 0 || len(t.Args) > 1) {
					spread[v.Name] = true
				} else if len(t.Args) == 1 && (partial || vectorFunctions[t.Text] == 1) {
					spread[t.Args[0].Text] = true
				}
			})
		}
	}
	if len(spread) == 0 && !slices.Contains(b.ranged, b.names[0]) {
		b.names, b.space = nil, nil
	}
	for i, s := range b.Species {
		if !slices.Contains(b.ranged, expr.T.Name) { // Then u(0) is a place, and only WithoutTime tells such unknowns.
			single[s.Name] = b.parent.isLumped(s.Name)
		}
		if b.space == nil || single[s.Name] && !spread[s.Name] {
			b.Species[i].Lumped = true
			b.addFeature(LumpedUnknowns)
		}
	}
	if b.space != nil && b.firstField() < 0 {
		b.places[0].equation.Failf("no species varies along %s; write an initial state as %s(%[1]s,0) = ..., or remove the range of %[1]s", b.names[0], b.Species[0].Name)
	}
}

// firstField returns the place of the first species that varies in space, or -1.
func (p *Problem) firstField() int {
	return slices.IndexFunc(p.Species, func(s Species) bool { return !s.Lumped })
}

func (p *Problem) isLumped(name string) bool {
	i := p.Index(name)
	return i >= 0 && p.Species[i].Lumped
}

// lumped resolves an unknown of time alone, or its rate, with or without its argument.
// If the problem has space, then until the equations are solved both stand as Global symbols.
func (b *builder) lumped(t *syntax.Term, s expr.Symbol, in scope) expr.Expr {
	field := b.derivative(t.Position, s)
	if t.Kind == syntax.Call && len(t.Args) != 1 {
		t.Failf("%s depends on time alone; write %s or %s(t)", s.Name, t.Text, t.Text)
	}
	if t.Kind == syntax.Call {
		switch when := b.resolve(t.Args[0], scope{arguments: in.arguments}); {
		case when == expr.Var(expr.T):
		case when.Op() != expr.Constant && slices.Contains(expr.Symbols(when), expr.T):
			t.Args[0].Failf("%s", noDelays)
		case when.Op() != expr.Constant:
			failAtBracket(t)
		case b.sideAt(b.Time, when) != lower:
			t.Args[0].Failf("the initial state belongs at t = %g, where t starts, not at %v", b.Time.Min, when)
		case in.site == nil, in.equation, *in.site != everywhere && *in.site != b.start():
			t.Failf("%v may appear only in an initial condition; give that value a name, and use it in both places", t)
		default:
			*in.site = b.start()
			return field
		}
	}
	if b.space == nil {
		return field
	}
	b.functional(&syntax.Term{Position: t.Position, Kind: syntax.Name, Text: s.Name}, Functional{Kind: LumpedValue, Of: expr.Var(s.Base())})
	return expr.Var(global(s))
}

// global returns the symbol by which other species' formulas hold an unknown of time alone.
func global(s expr.Symbol) expr.Symbol {
	s.Kind = expr.Global
	return s
}

// rateStatement returns the place of the equation of an unknown of time alone: the statement
// with just its rate on the left, or else the first with its rate and no field's. Other
// statements, such as a condition at a moving end, may use that rate as a known value.
func (b *builder) rateStatement(name string) (at syntax.Position) {
	for _, s := range slices.Backward(b.statements) {
		if s.Kind != syntax.Equality {
			continue
		}
		if s.Terms[0].Text == name+"_t" {
			return s.Position
		}
		var own, other bool
		for _, side := range s.Terms {
			side.Walk(func(t *syntax.Term) {
				if v, species := b.speciesSymbol(t.Text); species && v.Order[expr.Time] > 0 {
					own, other = own || v.Name == name, other || !b.isLumped(v.Name)
				}
			})
		}
		if head, _, _ := s.Head(); own && !other && b.definitions[head] == nil {
			at = s.Position
		}
	}
	return at
}

// ownRates makes the rates that a statement is the equation of into unknowns.
func (b *builder) ownRates(e expr.Expr, s syntax.Statement) expr.Expr {
	for _, species := range b.Species {
		if rate := species.Symbol().Along(expr.T); species.Lumped && b.rateStatement(species.Name) == s.Position {
			e = e.Substitute(map[expr.Symbol]expr.Expr{global(rate): expr.Var(rate)})
		}
	}
	return e
}

// findLumpedRates writes the rate of each unknown of time alone without those of the
// others, and with them the velocities of the ends.
func (b *builder) findLumpedRates() {
	rates := map[expr.Symbol]expr.Expr{}
	for i, s := range b.Species {
		if !s.Lumped || b.space == nil {
			continue
		}
		at, symbol := b.places[i].equation, global(s.Symbol().Along(expr.T))
		if !s.Rate.Given() {
			at.Failf("%s has no equation of its own; add %s_t = ...", s.Name, s.Name)
		}
		rate := s.Rate.Substitute(rates)
		if slices.Contains(expr.Symbols(rate), symbol) {
			at.Failf("the equations of %s and another unknown each hold the other's rate; solve them for the rates", s.Name)
		}
		for _, v := range expr.Symbols(rate) {
			if v.Kind == expr.Field || v.Kind == expr.Convolved || v.Kind == expr.Coordinate && v != expr.T {
				at.Failf("%s depends on time alone, but its equation holds %s, which varies in space; take a value at a point, as in u(0,t), or integral(...) or mean(...), or else start it with %s = ...",
					s.Name, v, b.label(s.Name, b.start()))
			}
		}
		for other, e := range rates {
			rates[other] = e.Substitute(map[expr.Symbol]expr.Expr{symbol: rate})
		}
		rates[symbol] = rate
	}
	b.lumpedRates = rates
	for k := range b.Ends {
		for side, end := range b.Ends[k] {
			if end.Velocity.Given() {
				b.Ends[k][side].Velocity = end.Velocity.Substitute(rates)
			}
		}
	}
}

// closeLumped writes out the rates of the unknowns of time alone wherever they are used,
// and makes those unknowns plain fields in their own equations.
func (b *builder) closeLumped() {
	rates, fields := b.lumpedRates, map[expr.Symbol]expr.Expr{}
	if len(rates) == 0 {
		return
	}
	for v := range rates {
		fields[v.Base()] = expr.Var(expr.NewField(v.Name))
	}
	b.Rewrite(func(e expr.Expr) expr.Expr { return e.Substitute(rates) })
	for i, s := range b.Species {
		if s.Lumped {
			b.Species[i].Rate = s.Rate.Substitute(fields)
		}
		if s.Initial.Given() {
			b.Species[i].Initial = s.Initial.Substitute(rates)
		}
	}
}

// Rewrite applies a function to the rates, the boundary values, the shown expressions and
// the formulas of the functionals. It is for a solver's own copy of a problem.
func (p *Problem) Rewrite(rewrite func(expr.Expr) expr.Expr) {
	apply := func(e *expr.Expr) {
		if e.Given() {
			*e = rewrite(*e)
		}
	}
	p.Species, p.Shown, p.Functionals = slices.Clone(p.Species), slices.Clone(p.Shown), slices.Clone(p.Functionals)
	for i := range p.Species {
		s := &p.Species[i]
		for _, e := range []*expr.Expr{&s.Rate, &s.Rim.Value, &s.Rim.Flux[0], &s.Rim.Flux[1]} {
			apply(e)
		}
		for k := range s.Boundary {
			for side := range s.Boundary[k] {
				c := &s.Boundary[k][side]
				apply(&c.Value)
				apply(&c.Held)
				apply(&c.HeldValue)
			}
		}
	}
	for i := range p.Shown {
		apply(&p.Shown[i].Formula)
	}
	for i := range p.Functionals {
		apply(&p.Functionals[i].Of)
	}
}
