package pde

import (
	"maps"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// ShownExpressions is the feature of a problem with named expressions among its results.
const ShownExpressions Feature = "shown expressions"

// A Shown is a named expression that a solution gives after its species.
type Shown struct {
	Name    string
	Formula expr.Expr
}

// Show returns the problem with some of its named expressions, such as
// P = T(0.11,t) or F = integral(w*u), among its [Problem.Outputs]. They are then evaluated,
// exported and charted as species are, and are accurate relative to their magnitude.
// It is the statement "show P" of the text. A name that is an output already stays as it is.
func (p *Problem) Show(names ...string) (*Problem, error) {
	statements, outputs := slices.Clone(p.statements), p.Outputs()
	for _, name := range names {
		name = PlainName(name)
		if !slices.Contains(outputs, name) {
			statements, outputs = append(statements, syntax.Statement{Kind: syntax.Show, Name: name}), append(outputs, name)
		}
	}
	if len(statements) == len(p.statements) {
		return p, nil
	}
	return p.rebuild(statements)
}

// Outputs returns the names of the values that [Solution.Eval] gives: the species, then what is shown.
func (p *Problem) Outputs() (names []string) {
	for _, s := range p.Species {
		names = append(names, s.Name)
	}
	for _, s := range p.Shown {
		names = append(names, s.Name)
	}
	return names
}

// VariesInSpace reports whether the i-th of the Outputs is other than a function of time alone.
func (p *Problem) VariesInSpace(i int) bool {
	if i < len(p.Species) {
		return !p.Species[i].Lumped
	}
	return len(p.Space) > 0 && slices.ContainsFunc(expr.Symbols(p.Shown[i-len(p.Species)].Formula), func(v expr.Symbol) bool {
		return v.Kind != expr.Parameter && v.Kind != expr.Global && v != expr.T
	})
}

// shown resolves the statements such as show heat.
func (b *builder) shown() {
	for _, s := range b.statements {
		if s.Kind != syntax.Show || slices.Contains(b.Outputs(), s.Name) {
			continue
		}
		d := b.definitions[s.Name]
		if d == nil {
			s.Failf("cannot show %s: the problem defines no such name%s; add a line such as %s = integral(u)",
				s.Name, syntax.Suggestion(s.Name, slices.Sorted(maps.Keys(b.definitions))), s.Name)
		}
		if len(b.Outputs()) == maxSpecies {
			s.Failf("there are more than %d species and shown expressions, which is the limit", maxSpecies)
		}
		e := b.defined(s.Name, d).Expand()
		if isVector(e) || slices.Contains(expr.Symbols(e), normal(0)) {
			s.Failf("cannot show %s, which holds a vector or an outward slope; name one component, as in q = -u_x", s.Name)
		}
		rates := map[expr.Symbol]expr.Expr{}
		for _, v := range expr.Fields(e) {
			if v.Order[expr.Time] > 0 {
				rates[v] = b.Species[b.Index(v.Name)].Rate
			}
		}
		e = e.Substitute(rates).Expand()
		b.refusePointMass(s.Position, e, "in what is shown")
		b.Shown = append(b.Shown, Shown{s.Name, e})
	}
	if len(b.Shown) > 0 {
		b.addFeature(ShownExpressions)
	}
}
