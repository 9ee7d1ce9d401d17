package pde

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// NoTime is the feature of a problem whose text gives t no range. Its solution makes every Rate zero.
const NoTime Feature = "a steady problem, in which t has no range"

// Steady reports whether the problem has no time.
func (p *Problem) Steady() bool { return slices.Contains(p.features, NoTime) }

// HasRates reports whether any equation has a time derivative, so that a steady state is stable or not.
func (p *Problem) HasRates() bool {
	return slices.ContainsFunc(p.Species, func(s Species) bool { return !s.Algebraic })
}

// WithoutTime returns the problem of the steady states of p. An initial state becomes
// the guess, unless there is one, and an exact solution of the evolution is dropped.
func (p *Problem) WithoutTime() (*Problem, error) {
	if p.Steady() {
		return p.withUniformLumped()
	}
	if p.Moving() {
		return nil, InputErrorf("a search for steady states cannot take %s", MovingEnds)
	}
	var statements []syntax.Statement
	for _, s := range p.statements {
		switch i := p.startedBy(s); {
		case s.Kind == syntax.Range && s.Name == p.Time.Name:
		case s.Kind == syntax.Exact:
			statements = p.withGuess(statements, s, s.Name)
		case i >= 0:
			statements = p.withGuess(statements, s, p.Species[i].Name)
		default:
			statements = append(statements, s)
		}
	}
	q, err := p.rebuild(statements)
	if e, ok := errors.AsType[*TextError](err); ok {
		return nil, InputErrorf("a steady state needs equations and conditions that do not depend on t, and a start written as u(x,0) = ... or guess u = ...; line %d fails without t: %s", e.Line, e.Message)
	}
	return q, err
}

// withUniformLumped returns a steady problem in which each species whose rate is the same
// everywhere is an unknown of time alone. As a field it has the same steady states, but more modes.
func (p *Problem) withUniformLumped() (*Problem, error) {
	marked := *p.withValues()
	marked.Species = slices.Clone(marked.Species)
	for i, s := range marked.Species {
		marked.Species[i].Lumped = !s.Algebraic
	}
	varies := func(v expr.Symbol) bool {
		return v.Kind == expr.Coordinate || v.IsField() && (v.SpaceOrder() > 0 || !marked.isLumped(v.Name)) || p.functionalOf(v) != nil && p.functionalOf(v).Kind == Convolution
	}
	for range marked.Species {
		for i, s := range marked.Species {
			marked.Species[i].Lumped = s.Lumped && !slices.ContainsFunc(expr.Symbols(s.Rate.Expand(), s.Initial), varies)
		}
	}
	return marked.rebuild(p.statements)
}

// startedBy returns the place of the species whose initial state a statement gives, as in u(x,0) = ..., or -1.
func (p *Problem) startedBy(s syntax.Statement) int {
	if s.Kind != syntax.Equality {
		return -1
	}
	args := s.Terms[0].Args
	if len(args) == 0 || args[len(args)-1].Text == p.Time.Name {
		return -1
	}
	return p.Index(s.Terms[0].Text)
}

// withGuess appends the right side of s, at the initial time, as the guess of a species that has none.
func (p *Problem) withGuess(statements []syntax.Statement, s syntax.Statement, species string) []syntax.Statement {
	guessed := func(s syntax.Statement) bool { return s.Kind == syntax.Guess && s.Name == species }
	if slices.ContainsFunc(statements, guessed) || slices.ContainsFunc(p.statements, guessed) {
		return statements
	}
	start := s.Terms[len(s.Terms)-1].Replaced(p.Time.Name, syntax.Numeral(p.Time.Min))
	return append(statements, syntax.Statement{Position: s.Position, Kind: syntax.Guess, Name: species, Terms: []*syntax.Term{{Kind: syntax.Name, Text: species}, start}})
}

// requireTime refuses a time outside the range. A steady state holds at all times.
func (p *Problem) requireTime(t float64) error {
	if p.Steady() {
		return nil
	}
	return p.Time.require(t)
}

// timeAxis returns the range of t, or else makes the problem steady.
func (b *builder) timeAxis() Axis {
	// Read as the definition of a function, a constraint on the total would be ignored.
	for _, name := range []string{"integral", "mean"} {
		if d := b.definitions[name]; d != nil && !b.used[name] && len(d.params) == 1 && b.Index(d.params[0]) >= 0 {
			d.Failf("a total cannot be fixed by a statement of its own; start from an initial state with that %s, with a range for t", name)
		}
	}
	if b.ranges[expr.T.Name] != nil {
		return b.axis(expr.T.Name)
	}
	b.features = append(b.features, NoTime)
	return Axis{Name: expr.T.Name, Max: 1}
}

func failWithoutTime(at syntax.Position) {
	at.Failf("t has no range; add one, as in t in [0, 1]. A steady problem has no t and no initial state, but may have guess u = ...")
}

// withoutTime returns a species with its arguments as a steady problem takes them: u(0,t) is u(0).
func (b *builder) withoutTime(t *syntax.Term) *syntax.Term {
	switch n := len(b.Space); {
	case len(t.Args) == n+1 && t.Args[n].Kind == syntax.Name && t.Args[n].Text == expr.T.Name:
		shorter := *t
		shorter.Args = t.Args[:n]
		return &shorter
	case len(t.Args) == n+1:
		failWithoutTime(t.Position)
	case len(t.Args) != n:
		t.Failf("%s takes the arguments (%s); a product is written %s*(...)", t.Text, strings.Join(axisNames(b.Space), ","), t.Text)
	}
	return t
}

// guesses resolves the statements such as guess u = sin(pi*x).
func (b *builder) guesses() {
	for _, s := range b.statements {
		if s.Kind != syntax.Guess {
			continue
		}
		i, names := b.Index(s.Name), axisNames(b.Space)
		if i < 0 {
			s.Failf("%s is not a species; it needs an equation, as in 0 = %s_xx + 1", s.Name, s.Name)
		}
		args := s.Terms[0].Args
		if args != nil && !slices.EqualFunc(args, names, func(a *syntax.Term, name string) bool { return a.Text == name }) {
			s.Failf("a guess is a formula in space; write guess %s = ..., or guess %s(%s) = ...", s.Name, s.Name, strings.Join(names, ","))
		}
		e := b.resolve(s.Terms[1], scope{})
		for _, v := range expr.Symbols(e) {
			if v.IsField() || v == expr.T {
				s.Failf("the guess depends on %s; write it in terms of %s", v, strings.Join(names, ", "))
			}
		}
		b.Species[i].Guess = e
		if b.Steady() {
			b.places[i].initial = s.Position
		}
	}
}

// startFromGuess gives species i of a steady problem the state from which the search starts.
func (b *builder) startFromGuess(i int) {
	s, at := &b.Species[i], &b.places[i]
	s.Initial, at.initial = cmp.Or(s.Guess, s.Exact), cmp.Or(at.initial, at.equation)
	if s.Initial.Given() {
		return
	}
	// A state of 0 will not do for log(u) or 1/u, nor for a diffusivity such as u.
	s.Initial = cmp.Or(b.joinSides(*s), zero)
	if s.Initial.Is(0) && slices.ContainsFunc(b.Species, func(other Species) bool { return !regularAtZero(other.Rate, *s) }) {
		s.Initial = one
	}
}

// flowFromCondition signs an equation of first order so that it flows in where it has its
// condition. With no time derivative, u_x = u may be followed from either end.
func (b *builder) flowFromCondition(i int) {
	s := &b.Species[i]
	rate := s.Rate.Expand()
	if slices.ContainsFunc(expr.Fields(rate), func(v expr.Symbol) bool { return v.Name == s.Name && v.SpaceOrder() > 1 }) {
		return
	}
	for k := range b.Space {
		for side, c := range s.Boundary[k] {
			inflow, outflow, _ := b.flow(rate, i, k, side)
			if c.Kind == Free || inflow == outflow {
				continue
			}
			if outflow {
				s.Rate = s.Rate.Neg()
			}
			return
		}
	}
}

// joinSides returns the mean of the straight lines that join the boundary values along
// each axis, or the zero Expr if there are none.
func (b *builder) joinSides(s Species) expr.Expr {
	sum, lines := zero, 0.0
	for k, a := range b.Space {
		var ends []expr.Expr
		for _, c := range s.Boundary[k] {
			if c.Kind == Dirichlet && len(expr.State(c.Value)) == 0 {
				ends = append(ends, c.Value)
			}
		}
		if ends != nil {
			sum, lines = sum.Add(polyline(expr.Var(a.Symbol()), []float64{a.Min, a.Max}[:len(ends)], ends)), lines+1
		}
	}
	if lines == 0 {
		return expr.Expr{}
	}
	return sum.Div(expr.Num(lines))
}

// regularAtZero reports whether a rate has a value where a species is zero.
func regularAtZero(rate expr.Expr, s Species) bool {
	if !rate.Given() {
		return true
	}
	e, regular := substituteRegular(rate.Expand(), s.Symbol(), 0)
	v, _ := e.Number()
	return regular && numeric.Finite(v)
}

// startName names the state from which a solver starts, for a message.
func (p *Problem) startName() string {
	if p.Steady() {
		return "the guess of "
	}
	return "the initial state of "
}
