package pde

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A definition is a parameter, a named expression or a function.
type definition struct {
	position
	params  []string
	body    *term
	value   expr.Expr // once known
	running bool      // being resolved, so meeting it again is a cycle
}

// A scope is the context in which a term is resolved.
type scope struct {
	arguments map[string]expr.Expr // of the enclosing function
	site      *site                // collects the statement's site; nil in a definition
	species   string               // whose measurements `data` stands for
}

// resolve turns a term into a formula, with names and functions written out.
func (b *builder) resolve(t *term, in scope) expr.Expr {
	b.spend(t.position, 1)
	switch {
	case t.kind == numberTerm:
		return expr.Num(t.value)
	case t.kind == nameTerm:
		return b.name(t, in)
	case t.kind == callTerm:
		return b.call(t, in)
	case t.text == "not":
		e := expr.Apply(expr.Equal, b.resolve(t.args[0], in), zero)
		b.tests[e] = t
		return e
	case len(t.args) == 1:
		return b.resolve(t.args[0], in).Neg()
	case t.text == "^" && t.args[0].kind == nameTerm && t.args[0].text == "e" && !b.known("e", in):
		return expr.Apply(expr.Exp, b.resolve(t.args[1], in))
	}
	left, right := b.resolve(t.args[0], in), b.resolve(t.args[1], in)
	e := operate(t.text, left, right)
	switch {
	case t.text == "!=":
		b.tests[expr.Apply(expr.Equal, left, right)] = t
	case t.level() <= compareLevel:
		b.tests[e] = t
	}
	return e
}

func (b *builder) spend(at position, operations int) {
	if b.operations += operations; b.operations > 2*MaxOperations { // operands count too
		at.failf("written out, the formulas have more than %d operations, which is the limit", MaxOperations)
	}
}

// known reports whether the text gives name a meaning.
func (b *builder) known(name string, in scope) bool {
	_, species := b.speciesSymbol(name)
	return species || in.arguments[name].Given() || b.definitions[name] != nil || b.ranges[name] != nil
}

func (b *builder) name(t *term, in scope) expr.Expr {
	if e := in.arguments[t.text]; e.Given() {
		return e
	}
	if s, ok := b.speciesSymbol(t.text); ok {
		return b.derivative(t.position, s)
	}
	if d := b.definitions[t.text]; d != nil {
		return b.defined(t.text, d)
	}
	_, function := functions[t.text]
	switch {
	case b.ranges[t.text] != nil:
		return expr.Var(Axis{Name: t.text}.Symbol())
	case t.text == "pi":
		return expr.Num(math.Pi)
	case t.text == "data":
		return b.data(t.position, in.species)
	case t.text == "y":
		t.failf("y has no range; for two dimensions add y in [0, 1]")
	case slices.Contains([]string{"inf", "infinity", "infty", "oo"}, strings.ToLower(t.text)):
		t.failf("numbers and domains must be finite; for an unbounded domain, put the end far from where the solution changes")
	case t.text == "e":
		t.failf("e is not defined; give it a value, or write exp(1)")
	case function, t.text == "noise", t.text == "lap":
		t.failf("%s is a function; write %s(...), with any power after the bracket", t.text, t.text)
	}
	for _, s := range b.Species {
		switch before, found := strings.CutSuffix(t.text, s.Name); {
		case found && before == "Delta":
			t.failf("write the Laplacian as lap(%s)", s.Name)
		case found && before == "d", t.text == "dt":
			t.failf("write derivatives as %s_t and %s_xx", s.Name, s.Name)
		case found && b.known(before, in):
			t.failf("%s is not defined; for a product write %s*%s", t.text, before, s.Name)
		}
		for _, suffix := range []string{"x", "xx", "y", "yy"} {
			derivative := s.Name + "_" + suffix
			if t.text == s.Name+suffix {
				t.failf("%s is not defined; for the derivative write %s", t.text, derivative)
			}
			if before, found := strings.CutSuffix(t.text, derivative); found && b.known(before, in) {
				t.failf("%s is not defined; for a product write %s*%s", t.text, before, derivative)
			}
		}
	}
	names := slices.Sorted(maps.Keys(b.definitions))
	for _, s := range b.Species {
		names = append(names, s.Name, s.Name+"_t", s.Name+"_x", s.Name+"_xx")
	}
	t.failf("%s is not defined%s; give it a value, as in %s = 1", t.text, suggestion(t.text, append(names, "pi", "x", "t")), t.text)
	return expr.Expr{}
}

// speciesSymbol reads name as a species with an optional derivative suffix.
func (b *builder) speciesSymbol(name string) (expr.Symbol, bool) {
	if b.Index(name) >= 0 {
		return expr.NewField(name), true
	}
	base, suffix := splitSuffix(name)
	count := func(c string) uint8 { return uint8(min(strings.Count(suffix, c), 9)) }
	s := expr.NewField(base)
	s.Order[0], s.Order[1], s.Order[expr.Time] = count("x"), count("y"), count("t")
	return s, suffix != "" && b.Index(base) >= 0
}

// splitSuffix splits u_xx into u and xx. Other names have no suffix.
func splitSuffix(name string) (base, suffix string) {
	i := strings.LastIndex(name, "_")
	if i <= 0 || i == len(name)-1 || strings.Trim(name[i+1:], "xyt") != "" {
		return name, ""
	}
	return name[:i], name[i+1:]
}

// derivative returns s as a formula, if it is of an order that can be solved.
func (b *builder) derivative(at position, s expr.Symbol) expr.Expr {
	switch {
	case s.Order[1] > 0 && b.ranges["y"] == nil:
		at.failf("%s needs a second dimension; add y in [0, 1]", s)
	case s.Order[expr.Time] > 1:
		at.failf("%s is of second order in time; use two species, as in %s_t = v and v_t = ...", s, s.Name)
	case s.Order[expr.Time] > 0 && s.SpaceOrder() > 0:
		at.failf("%s mixes space and time derivatives, which is not supported", s)
	case s.SpaceOrder() > 2:
		at.failf("%s is above second order in space, which is the limit", s)
	}
	b.written[s] = true
	return expr.Var(s)
}

// defined returns the value of a name. A function's bare name stands for it
// with its own parameters as arguments: D is D(x).
func (b *builder) defined(name string, d *definition) expr.Expr {
	if slices.Contains(b.freeNames(), name) {
		return expr.Var(expr.Symbol{Name: name, Kind: expr.Parameter})
	}
	if !d.value.Given() {
		d.value = b.enter(name, d, scope{})
	}
	return d.value
}

func (b *builder) enter(name string, d *definition, in scope) expr.Expr {
	if d.running {
		d.failf("%s is defined in terms of itself; give it a value", name)
	}
	if b.depth++; b.depth > MaxNesting {
		d.failf("names are defined by other names more than %d deep, which is the limit", MaxNesting)
	}
	d.running = true
	e := b.resolve(d.body, in)
	d.running = false
	b.depth--
	return e
}

func (b *builder) call(t *term, in scope) expr.Expr {
	if s, ok := b.speciesSymbol(t.text); ok && !in.arguments[t.text].Given() {
		b.locate(t, in)
		return b.derivative(t.position, s)
	}
	d := b.definitions[t.text]
	f, builtin := functions[t.text]
	switch {
	case d != nil && d.params != nil:
		inner := scope{arguments: map[string]expr.Expr{}}
		for i, a := range b.arguments(t, len(d.params), in) {
			inner.arguments[d.params[i]] = a
		}
		return b.enter(t.text, d, inner)
	case builtin:
		return f.of(b.arguments(t, f.arity, in)...)
	case t.text == "dx":
		return b.along(t, expr.X, b.arguments(t, 1, in)[0])
	case t.text == "dy":
		return b.along(t, expr.Y, b.arguments(t, 1, in)[0])
	case t.text == "lap":
		a := b.arguments(t, 1, in)[0]
		sum := b.along(t, expr.X, b.along(t, expr.X, a))
		if b.ranges["y"] != nil {
			sum = sum.Add(b.along(t, expr.Y, b.along(t, expr.Y, a)))
		}
		return sum
	case t.text == "noise":
		return b.noise(t, in)
	case d != nil && len(t.args) > 1: // a named flux at a side, as in J(0,t) = 0
		b.locate(t, in)
		return b.defined(t.text, d)
	case b.known(t.text, in), t.text == "pi":
		t.failAtBracket()
	case len(t.args) > 1 && suggestion(t.text, slices.Collect(maps.Keys(functions))) == "":
		base, _ := splitSuffix(t.text)
		t.failf("%s is neither a function nor a species; a species needs an equation, as in %s_t = ...", t.text, base)
	}
	if t.text == "delta" || strings.EqualFold(t.text, "dirac") {
		t.failf("unknown function %s; for a point mass define a narrow peak, as in %s(z) = exp(-(z/w)^2)/(w*sqrt(pi)); w = 0.01", t.text, t.text)
	}
	t.failf("unknown function %s%s; define it, as in %s(u) = u^2", t.text, suggestion(t.text, slices.Sorted(maps.Keys(functions))), t.text)
	return expr.Expr{}
}

// failAtBracket reports a product that is written like a call.
func (t *term) failAtBracket() {
	at := t.position
	if line := []rune(at.source); at.column > 0 {
		at.column += max(0, slices.Index(line[at.column-1:], '('))
	}
	at.failf("missing * after %s; write %s*%s", t.text, t.text, strings.TrimPrefix(t.String(), t.text))
}

func (b *builder) arguments(t *term, arity int, in scope) []expr.Expr {
	switch n := len(t.args); {
	case arity < 0 && n < -arity:
		t.failf("%s takes at least %d arguments, not %d", t.text, -arity, n)
	case arity >= 0 && n != arity:
		t.failf("%s takes %d argument(s), not %d", t.text, arity, n)
	}
	args := make([]expr.Expr, len(t.args))
	for i, a := range t.args {
		args[i] = b.resolve(a, in)
	}
	return args
}

// along returns the space derivative of e. Of a flux, it is left unexpanded.
func (b *builder) along(t *term, coordinate expr.Symbol, e expr.Expr) expr.Expr {
	if b.ranges[coordinate.Name] == nil {
		t.failf("%s needs a second dimension; add y in [0, 1]", t.text)
	}
	expr.Fold(func(inner expr.Expr, _ []struct{}) struct{} { // only the outermost flux stays whole
		if inner.Op() == expr.Derivative {
			b.refuseJump(t.position, inner.Args()[0].Expand(), inner.Symbol().Axis())
		}
		return struct{}{}
	}, e)
	e = e.Expand()
	if slices.ContainsFunc(b.measured, func(m measurement) bool { return slices.Contains(expr.Symbols(e), m.symbol()) }) {
		t.failf("measured data cannot be differentiated; measure the slope as a species of its own")
	}
	b.spend(t.position, expr.Size(e))
	t.walk(func(inner *term) {
		if s, ok := b.speciesSymbol(inner.text); ok && s.Order[expr.Time] == 0 {
			b.written[s.Along(coordinate)] = true
		}
	})
	species := expr.Fields(e)
	for _, s := range species {
		b.derivative(t.position, s.Along(coordinate))
	}
	across := func(s expr.Symbol) bool { return s.SpaceOrder() > int(s.Order[coordinate.Axis()]) }
	if len(species) == 0 || slices.ContainsFunc(species, across) {
		b.refuseJump(t.position, e, coordinate.Axis())
	}
	if len(species) == 0 || e.Op() == expr.Variable {
		return e.Total(coordinate)
	}
	return expr.D(e, coordinate)
}

// locate reads the arguments of a species, as in u(0,t), and records the site
// that they name.
func (b *builder) locate(t *term, in scope) {
	if b.Space == nil {
		t.failf("the domain cannot depend on %s; give its ends as numbers", t.text)
	}
	axes := b.coordinates()
	if len(t.args) != len(axes) {
		form := map[int]string{1: "x,t", 2: "x,y,t"}[len(b.Space)]
		if len(t.args) == 1 && t.args[0].kind != numberTerm && t.args[0].text != "x" {
			t.failAtBracket()
		}
		t.failf("%s takes the arguments (%s), as in %s(%s0); a product is written %s*(...)", t.text, form, t.text, form[:len(form)-1], t.text)
	}
	var here site
	for i, axis := range axes {
		e := b.resolve(t.args[i], in)
		if e == expr.Var(axis.Symbol()) {
			continue
		}
		v, constant := e.Number()
		side := slices.IndexFunc([]float64{axis.Min, axis.Max}, func(end float64) bool { return math.Abs(v-end) <= 1e-9*axis.Length() })
		switch {
		case !constant && i == 0 && e == expr.Var(expr.T), !constant && axis == b.Time && e == expr.Var(expr.X):
			t.args[i].failf("position comes first and time last, as in %s(x,0) and %s(0,t)", t.text, t.text)
		case !constant:
			t.args[i].failf("this argument must be %s or an end of its range; shifts and delays are not supported", axis.Name)
		case axis == b.Time && side != 0:
			t.args[i].failf("the initial state belongs at t = %g, where t starts, not at %g", axis.Min, v)
		case side < 0:
			t.args[i].failf("%s = %g is not a side of the domain; use %v or %v", axis.Name, v, b.ranges[axis.Name].terms[0], b.ranges[axis.Name].terms[1])
		case here != everywhere:
			t.args[i].failf("a condition holds on a whole side or at the start; write %s here", axis.Name)
		}
		here = site{axis, side}
	}
	switch {
	case here == everywhere:
	case in.site == nil:
		t.failf("%v may appear only in an initial or boundary condition", t)
	case in.site.axis == here.axis && *in.site != here:
		t.failf("a condition cannot link the two sides; for that write periodic %s", here.axis.Name)
	case *in.site != everywhere && *in.site != here:
		t.failf("a condition holds at one place; give every species in it the same arguments")
	default:
		*in.site = here
	}
}

// number resolves a term that must be a finite constant.
func (b *builder) number(t *term, what string) float64 {
	v, ok := b.resolve(t, scope{}).Number()
	if !ok || !numeric.Finite(v) {
		t.failf("%s must be a finite number, which %v is not", what, t)
	}
	return v
}

// noise returns the random field of one call. Each call gets a stream of its own.
func (b *builder) noise(t *term, in scope) expr.Expr {
	longest := 0.0
	for _, a := range b.Space {
		longest = max(longest, a.Length())
	}
	length := longest / noiseLengths
	if len(t.args) > 0 {
		length, _ = b.arguments(t, 1, in)[0].Number()
	}
	if !(longest > 0 && length >= longest/maxNoiseLengths && length < 1e6*longest) {
		t.failf("the length in noise(L) must be a number, at least 1/%d of the domain's longest side", maxNoiseLengths)
	}
	b.noises++
	e := noiseField(b.Space, length, rand.New(rand.NewPCG(b.Seed, b.noises)))
	b.spend(t.position, expr.Size(e)/2)
	return e
}
