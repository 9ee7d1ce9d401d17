package pde

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

const (
	noiseInTime = "noise in time is not supported, as a stochastic equation has no one solution to converge to; noise() is a random field in space, for an initial state or a coefficient"
	noDelays    = "delays are not supported; approximate one by a chain of species, as in v_t = (u - v)/tau, or use the time t"
)

// remedies says what to write for names that have a meaning elsewhere, in lower case.
var remedies = []struct{ names, remedy string }{
	{"rand randn random randu uniform normal rnd runif rnorm", "write noise() for a random field with mean 0 and RMS 1, as in u(x,0) = 1 + 0.01*noise()"},
	{"dw dwt w_t db_t db wiener whitenoise white_noise", noiseInTime},
	{"inf infinity infty oo", "numbers and domains must be finite; for an unbounded domain, put the end far from where the solution changes"},
}

// functionRemedies are those that apply only to a call.
var functionRemedies = []struct{ names, remedy string }{
	{"h theta step unitstep heav heavi heavyside hstep", "for the unit step write heaviside(x), or a comparison such as (x > 0)"},
	{"dirac diracdelta dirac_delta", "for a point mass write delta(x - a)"},
	{"where ifelse iif piecewise", "write a choice as if(c, a, b)"},
	{"diff derivative deriv partial", "write derivatives as u_t, u_xx or dx(...)"},
	{"del2 nabla2 lapl laplacien", "write the Laplacian as lap(u)"},
	{"gradient nabla divergence", "write grad(u) and div(...)"},
	{"int integrate trapz quad sum", "write integral(f) for an integral over the domain"},
	{"dt", "a time derivative is that of a species; expand it, as in u*v_t + v*u_t"},
	{"conj re im real imag", syntax.ComplexRemedy},
	{"delay lag", noDelays},
}

// failWithRemedy fails if the undefined name of t is in a list.
func failWithRemedy(t *syntax.Term, list []struct{ names, remedy string }) {
	for _, r := range list {
		if slices.Contains(strings.Fields(r.names), strings.ToLower(t.Text)) {
			t.Failf("%s is not defined; %s", t.Text, r.remedy)
		}
	}
}

// differential matches the parts of a quotient such as d2u/dx2.
var differential = regexp.MustCompile(`^d\d?(.+?)\d?$`)

// failUndefined reports a name with no meaning, and what was probably meant.
func (b *builder) failUndefined(t *syntax.Term, in scope) {
	switch {
	case t.Text == "t":
		failWithoutTime(t.Position)
	case t.Text == "y":
		t.Failf("y has no range; for two dimensions add y in [0, 1]")
	case t.Text == "x":
		t.Failf("x has no range; add one, as in x in [0, 1], or use the coordinates %s", strings.Join(append(slices.Clip(b.names), expr.T.Name), ", "))
	case t.Text == "e":
		t.Failf("e is not defined; give it a value, or write exp(1)")
	case t.Text == "i", t.Text == "j", t.Text == "I":
		t.Failf("%s is not defined; give it a value, unless it is the imaginary unit: %s", t.Text, syntax.ComplexRemedy)
	case isFunctionName(t.Text) && t.Text != "delta":
		t.Failf("%s is a function; write %s(...), with any power after the bracket", t.Text, t.Text)
	}
	b.refuseAbsentAxis(t)
	failWithRemedy(t, remedies)
	names := slices.Sorted(maps.Keys(b.definitions))
	for _, s := range b.Species {
		if t.Text == "Delta"+s.Name {
			t.Failf("write the Laplacian as lap(%s)", s.Name)
		}
		if m := differential.FindStringSubmatch(t.Text); m != nil && !b.known("d", in) && (m[1] == s.Name || slices.Contains(b.ranged, m[1])) {
			t.Failf("%s is not defined; write derivatives as %s_t and %s_xx, or as whole quotients such as d%s/dt and d2%s/dx2", t.Text, s.Name, s.Name, s.Name, s.Name)
		}
		suffix, found := strings.CutPrefix(t.Text, s.Name)
		if _, derivative := b.speciesSymbol(s.Name + "_" + suffix); found && derivative {
			t.Failf("%s is not defined; for the derivative write %s_%s", t.Text, s.Name, suffix)
		}
		names = append(names, s.Name, s.Name+"_t", s.Name+"_x", s.Name+"_xx")
	}
	if factors := b.factors(t.Text, in); factors != nil {
		t.Failf("%s is not defined; for a product write %s", t.Text, strings.Join(factors, "*"))
	}
	if syntax.IsUnit(t.Text) && strings.Contains(t.Source, "/"+t.Text) {
		t.Failf("%s is not defined; give it a value, unless it is a unit: %s", t.Text, syntax.UnitRemedy)
	}
	t.Failf("%s is not defined%s; give it a value, as in %s = 1", t.Text, syntax.Suggestion(t.Text, append(names, "pi", "x", "t")), t.Text)
}

// factors cuts a name such as pix into a few that have a meaning, or returns nil.
func (b *builder) factors(name string, in scope) []string {
	const longest = 16 // bounds the search
	for n := len(name); n > 0 && len(name) <= longest; n-- {
		if first := name[:n]; first != "pi" && !b.known(first, in) {
			continue
		}
		if n == len(name) {
			return []string{name}
		}
		if rest := b.factors(name[n:], in); rest != nil {
			return append([]string{name[:n]}, rest...)
		}
	}
	return nil
}

// failUnknownFunction reports a call of a name with no meaning, and what was probably meant.
func (b *builder) failUnknownFunction(t *syntax.Term, in scope) {
	b.refuseAbsentAxis(t)
	failWithRemedy(t, remedies)
	failWithRemedy(t, functionRemedies)
	if slices.Contains([]string{"xi", "eta", "zeta", "W"}, t.Text) && hasTime(t) {
		t.Failf("%s is not defined; define it as a formula, since %s", t.Text, noiseInTime)
	}
	for _, f := range expr.FunctionNames() {
		if before, found := strings.CutSuffix(t.Text, f); found && b.factors(before, in) != nil {
			t.Failf("%s is not defined; for a product write %s*%s(...)", t.Text, strings.Join(b.factors(before, in), "*"), f)
		}
	}
	if factors := b.factors(t.Text, in); factors != nil && len(t.Args) == 1 {
		t.Failf("%s is not defined; for a product write %s*(...)", t.Text, strings.Join(factors, "*"))
	}
	suggestion := syntax.Suggestion(t.Text, slices.Concat(expr.FunctionNames(), slices.Sorted(maps.Keys(vectorFunctions)), []string{"noise", "delta"}))
	switch base, _ := b.split(t.Text); {
	case suggestion != "":
		t.Failf("unknown function %s%s; if it is one of your own, define it", t.Text, suggestion)
	case len(t.Args) > 1:
		t.Failf("%s is neither a function nor a species; a species needs an equation, as in %s_t = ...", t.Text, base)
	}
	t.Failf("unknown function %s; define it, as in %s(s) = s^2, or data %s(s) = [0, 1], [1, 2]", t.Text, t.Text, t.Text)
}

// refuseDelay fails if the one argument of a species has the form t - tau.
func refuseDelay(call *syntax.Term) {
	if a := call.Args[0]; a.Op == syntax.Subtract && a.Args[0].Text == expr.T.Name {
		a.Failf("%s (for a product write %s*(%v))", noDelays, call.Text, a)
	}
}

// hasTime reports whether t is among the arguments of a call.
func hasTime(call *syntax.Term) bool {
	return slices.ContainsFunc(call.Args, func(a *syntax.Term) bool { return a.Kind == syntax.Name && a.Text == expr.T.Name })
}

// checkLabels refuses an argument that is named, as in u(x,t=0), but is not in that name's place.
func (b *builder) checkLabels(t *syntax.Term) {
	for i, a := range t.Args {
		if a.Label == "" {
			continue
		}
		names := axisNames(b.coordinates())
		base, _ := b.split(t.Text)
		switch d := b.definitions[t.Text]; {
		case d != nil && d.params != nil:
			names = d.params
		case b.isLumped(base):
			names = []string{expr.T.Name}
		case d == nil && isFunctionName(t.Text):
			a.Failf("the arguments of %s have no names; for a comparison write ==", t.Text)
		}
		if len(names) != len(t.Args) || names[i] != a.Label {
			a.Failf("%s takes the arguments (%s), all of them and in that order", t.Text, strings.Join(names, ","))
		}
	}
}
