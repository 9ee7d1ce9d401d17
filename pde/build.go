package pde

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A builder gives statements their meaning.
type builder struct {
	*Problem
	parent      *Problem // from which it is derived, or an empty one
	definitions map[string]*definition
	ranges      map[string]*statement
	tables      map[string]*statement
	written     map[expr.Symbol]bool // derivatives in the text, even if a zero factor removes them
	tests       map[expr.Expr]*term  // the conditions in formulas, as written

	symbols           map[expr.Expr][]expr.Symbol // of the rates
	places            []places                    // for each species
	operations, depth int
	noises            uint64
}

// places holds where a species' equation and conditions are stated.
type places struct {
	equation, initial, exact position
	boundary                 [expr.MaxAxes][2]position
}

// build makes the problem that the statements describe.
// What it shares with the parent is not worked out or checked again.
func build(statements []statement, parent *Problem) *Problem {
	b := newBuilder(statements, parent)
	b.formulate()
	b.check()
	b.notePointTests()
	return b.Problem
}

func newBuilder(statements []statement, parent *Problem) *builder {
	return &builder{
		parent:      parent,
		Problem:     &Problem{statements: statements, used: map[string]bool{}},
		definitions: map[string]*definition{},
		ranges:      map[string]*statement{},
		tables:      map[string]*statement{},
		tests:       map[expr.Expr]*term{},
		written:     map[expr.Symbol]bool{},
		symbols:     map[expr.Expr][]expr.Symbol{},
	}
}

// formulate turns the statements into a domain, equations and conditions.
func (b *builder) formulate() {
	b.findSpecies()
	laws := b.declare()
	b.domain()
	b.settings()
	b.state(laws)
	b.fillData()
	b.exactSolutions()
	b.parameters()
	b.complete()
}

// head returns the name that an equality would define, with its parameters if
// it has the form of a function.
func (s statement) head() (name string, params []string, ok bool) {
	if s.kind != equality {
		return "", nil, false
	}
	left := s.terms[0]
	for _, a := range left.args {
		if a.kind != nameTerm {
			return "", nil, false
		}
		params = append(params, a.text)
	}
	return left.text, params, left.kind == nameTerm || left.kind == callTerm && params != nil
}

// findSpecies lists the names that have a time derivative. In k_t = 2, k is no
// species unless the text treats it as one elsewhere.
func (b *builder) findSpecies() {
	var rates []*term
	defined, conditioned, mentioned := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, s := range b.statements {
		if name, params, _ := s.head(); params == nil {
			defined[name] = true
		}
		defined[s.name] = defined[s.name] || s.kind == interval
		conditioned[s.name] = conditioned[s.name] || s.kind == exact
	}
	for _, s := range b.statements {
		for i, side := range s.terms {
			side.walk(func(t *term) {
				base, suffix := splitSuffix(t.text)
				if suffix == "t" || suffix == "tt" {
					rates = append(rates, t)
				}
				if len(t.args) > 1 && t.kind == callTerm {
					conditioned[base], conditioned[t.text] = true, true
				}
				if !defined[t.text] {
					mentioned[base], mentioned[t.text] = true, true
				}
				b.used[t.text] = b.used[t.text] || s.kind != equality || i > 0 || t != side
			})
		}
	}
	for _, s := range b.statements { // an unused v_t = u is an equation that lacks its start
		if name, _, ok := s.head(); ok && !b.used[name] && s.terms[1].kind != numberTerm {
			base, _ := splitSuffix(name)
			mentioned[base] = true
		}
	}
	for _, t := range rates {
		name, _ := splitSuffix(t.text)
		if b.Index(name) >= 0 || !conditioned[name] && (defined[name] || !mentioned[name]) {
			continue
		}
		if isCoordinate(name) {
			t.failf("%s is a coordinate; give the species another name", name)
		}
		if len(b.Species) == maxSpecies {
			t.failf("there are more than %d species, which is the limit", maxSpecies)
		}
		b.Species = append(b.Species, Species{Name: name})
		b.places = append(b.places, places{equation: t.position})
	}
	if len(b.Species) == 0 {
		var at position
		if len(b.statements) > 0 {
			at = b.statements[0].position
		}
		at.failf("there is no equation with an initial state; write them as in u_t = u_xx and u(x,0) = sin(x)")
	}
}

func isCoordinate(name string) bool { return name == "x" || name == "y" || name == "t" }

// declare records the names, and returns the equations and conditions.
func (b *builder) declare() (laws []statement) {
	lines := map[string]int{}
	claim := func(s statement, name string) {
		if line, twice := lines[name]; twice {
			s.failf("%s is already given on line %d; remove one of the two", name, line)
		}
		lines[name] = s.line
	}
	for _, s := range b.statements {
		name, params, defines := s.head()
		symbol, species := b.speciesSymbol(name)
		switch {
		case s.kind == interval:
			if _, species := b.speciesSymbol(s.name); species {
				s.failf("%s is a species, and only coordinates and parameters take a range", s.name)
			}
			claim(s, s.name)
			b.ranges[s.name] = &s
		case s.kind == table:
			claim(s, "data "+s.name)
			b.tables[s.name] = &s
		case s.kind == exact:
			claim(s, "exact "+s.name)
		case s.kind == setting:
			claim(s, "the setting "+s.name)
		case s.kind != equality:
		case defines && species && params == nil && symbol.Order[expr.Time] == 0 && symbol.SpaceOrder() == 0:
			s.failf("%s is a species; write %s(x,0) = ... for its initial state, or exact %s = ... for its solution", name, name, name)
		case !defines, species, len(params) > 1 && !b.isFunction(name):
			laws = append(laws, s)
		case name == "x" || name == "t":
			s.failf("%s is a coordinate; give it a range, as in %s in [0, 1]", name, name)
		default:
			claim(s, name)
			b.definitions[name] = &definition{position: s.position, params: params, body: s.terms[1]}
		}
	}
	return laws
}

// isFunction tells f(x,t) = ..., a definition, from J(L,t) = ..., a condition
// on a named flux.
func (b *builder) isFunction(name string) bool {
	return b.used[name] && !slices.ContainsFunc(b.statements, func(s statement) bool {
		other, params, _ := s.head()
		return other == name && params == nil
	})
}

func (b *builder) domain() {
	axis := func(name string) Axis {
		s := b.ranges[name]
		if s == nil {
			b.places[0].equation.failf("%s has no range; add one, as in %s in [0, 1] (the coordinates are always x, y and t)", name, name)
		}
		a := Axis{Name: name, Min: b.number(s.terms[0], "the start of a range"), Max: b.number(s.terms[1], "the end of a range")}
		if !(a.Length() > 1e-12*max(math.Abs(a.Min), math.Abs(a.Max))) || !numeric.Finite(a.Length()) {
			s.failf("the range of %s, from %g to %g, is empty or cannot be resolved; put the smaller end first", name, a.Min, a.Max)
		}
		return a
	}
	space := []Axis{axis("x")}
	if b.ranges["y"] != nil {
		space = append(space, axis("y"))
	}
	b.Time, b.Space = axis("t"), space
	for _, s := range b.statements {
		switch i := slices.IndexFunc(b.Space, func(a Axis) bool { return a.Name == s.name }); {
		case s.kind == periodic && i < 0:
			s.failf("only x, or y if it has a range, can be periodic")
		case s.kind == periodic:
			b.Space[i].Periodic = true
		case s.kind != interval, isCoordinate(s.name):
		case !b.used[s.name]:
			s.failf("%s has a range but is never used; the coordinates are x, y and t", s.name)
		case len(b.Family) == maxFamily:
			s.failf("more than %d parameters have a range, which is the limit", maxFamily)
		default:
			b.Family = append(b.Family, axis(s.name))
		}
	}
}

// setting returns the solver default that s gives, as in "cells 64". The form
// "cells = 64" counts too, unless a formula uses the name.
func (p *Problem) setting(s statement) (name string, value *term) {
	if s.kind == setting {
		return s.name, s.terms[0]
	}
	if name, params, ok := s.head(); ok && params == nil && slices.Contains(settings, name) && !p.used[name] {
		return name, s.terms[1]
	}
	return "", nil
}

func (b *builder) settings() {
	for _, s := range b.statements {
		name, t := b.setting(s)
		if t == nil {
			continue
		}
		v := b.number(t, name)
		switch whole := v == math.Floor(v); {
		case name == "tol" && v > 0 && v < 1:
			b.Tol = v
		case name == "tol":
			t.failf("tol must lie between 0 and 1, as in tol 1e-4")
		case name == "cells" && whole && v >= 2 && v <= math.MaxInt32:
			b.Cells = int(v)
		case name == "cells":
			t.failf("cells must be a whole number from 2 to %d, as in cells 256", math.MaxInt32)
		case whole && v >= 0 && v <= maxSeed:
			b.Seed = uint64(v)
		default:
			t.failf("seed must be a whole number from 0 to 2^53, as in seed 1")
		}
	}
}

// maxSeed is the largest seed that problem text holds exactly.
const maxSeed = 1 << 53

func (b *builder) exactSolutions() {
	for _, s := range b.statements {
		i := b.Index(s.name)
		switch {
		case s.kind != exact && s.kind != table:
		case i < 0:
			s.failf("%s is not a species; it needs an equation, as in %s_t = ...", s.name, s.name)
		case s.kind == table && !slices.Contains(b.Measured(), s.name):
			s.failf("the data of %s is never used; write %s(x,0) = data", s.name, s.name)
		case s.kind == exact:
			b.Species[i].Exact, b.places[i].exact = b.resolve(s.terms[0], scope{}), s.position
		}
	}
	// One exact solution may be written in terms of others, as in exact v = 1 - u.
	for round := range len(b.Species) + 1 {
		for i, s := range b.Species {
			if !s.Exact.Given() || len(expr.Fields(s.Exact)) == 0 {
				continue
			}
			e, ok := b.onExact(s.Exact)
			if !ok || round == len(b.Species) || expr.Size(e) > MaxOperations {
				b.places[i].exact.failf("the exact solution depends on %s; write it in terms of x and t", expr.Fields(s.Exact)[0])
			}
			b.Species[i].Exact = e
		}
	}
}

// parameters resolves every definition, so that none hides a mistake, and lists
// those that are numbers.
func (b *builder) parameters() {
	for _, s := range b.statements {
		name, params, _ := s.head()
		d := b.definitions[name]
		if _, t := b.setting(s); d == nil || params != nil || t != nil {
			continue
		}
		if v, ok := b.defined(name, d).Number(); ok {
			if !numeric.Finite(v) {
				s.failf("%s is %v; check for a division by zero, or a root or logarithm of a negative number", name, v)
			}
			b.Params = append(b.Params, Param{name, v})
		}
	}
}
