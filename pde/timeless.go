package pde

import (
	"cmp"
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

// requireTime refuses a time outside the range. A steady state holds at all times.
func (p *Problem) requireTime(t float64) error {
	if p.Steady() {
		return nil
	}
	return p.Time.require(t)
}

// timeAxis returns the range of t, or else makes the problem steady.
func (b *builder) timeAxis() Axis {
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

// joinSides returns the mean of the straight lines that join the boundary values along
// each axis, or the zero Expr if there are none.
func (b *builder) joinSides(s Species) expr.Expr {
	sum, lines := zero, 0.0
	for k, a := range b.Space {
		var ends []expr.Expr
		for _, c := range s.Boundary[k] {
			if c.Kind == Dirichlet && len(expr.Fields(c.Value)) == 0 {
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
