package pde

import (
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// The sides of an axis, which index [Species.Boundary].
const (
	lower = iota
	upper
)

// A site is where a condition holds: a side of the domain, or the start. The
// zero site is everywhere.
type site struct {
	axis Axis
	side int
}

var everywhere site

// start returns the site of the initial state.
func (p *Problem) start() site { return site{p.Time, lower} }

// value returns the site's place on its axis.
func (s site) value() float64 {
	if s.side == upper {
		return s.axis.Max
	}
	return s.axis.Min
}

// choose returns a formula that is one thing at the site, and another elsewhere.
func (s site) choose(there, elsewhere expr.Expr) expr.Expr {
	return expr.Apply(expr.If, expr.Apply(expr.Equal, expr.Var(s.axis.Symbol()), expr.Num(s.value())), there, elsewhere)
}

func (s site) opposite() site { return site{s.axis, upper - s.side} }

// locate reads the arguments of a species, as in u(0,t), and records the site
// that they name.
func (b *builder) locate(t *syntax.Term, in scope) {
	if b.Space == nil {
		t.Failf("the domain cannot depend on %s; give its ends as numbers", t.Text)
	}
	axes := b.coordinates()
	if b.Steady() {
		t = b.withoutTime(t)
	}
	if len(t.Args) != len(axes) {
		form := strings.Join(axisNames(axes), ",")
		if len(t.Args) == 1 && t.Args[0].Kind != syntax.Number && t.Args[0].Text != b.names[0] {
			refuseDelay(t)
			failAtBracket(t)
		}
		t.Failf("%s takes the arguments (%s), as in %s(%s0); a product is written %s*(...)", t.Text, form, t.Text, form[:len(form)-1], t.Text)
	}
	if when := t.Args[len(axes)-1]; !b.Steady() && when.Kind != syntax.Name && slices.Contains(expr.Symbols(b.resolve(when, in)), expr.T) {
		when.Failf("%s", noDelays)
	}
	var here site
	for i, axis := range axes {
		e := b.resolve(t.Args[i], in)
		if e == expr.Var(axis.Symbol()) {
			continue
		}
		v, constant := e.Number()
		side := b.sideAt(axis, e)
		constant = constant || side >= 0
		switch {
		case !constant && i == 0 && e == expr.Var(expr.T), !constant && axis == b.Time && e == expr.Var(expr.X):
			t.Args[i].Failf("position comes first and time last, as in %s(x,0) and %s(0,t)", t.Text, t.Text)
		case !constant:
			t.Args[i].Failf("this argument must be %s or an end of its range; shifts are not supported, but convolve(K, u) sums over neighbours", axis.Name)
		case axis == b.Time && side != 0:
			t.Args[i].Failf("the initial state belongs at t = %g, where t starts, not at %g", axis.Min, v)
		case side < 0:
			t.Args[i].Failf("%s = %g is not a side of the domain; use %v or %v", axis.Name, v, b.ranges[axis.Name].Terms[0], b.ranges[axis.Name].Terms[1])
		case here != everywhere:
			t.Args[i].Failf("a condition holds on a whole side or at the start; write %s here", axis.Name)
		}
		here = site{axis, side}
	}
	switch {
	case here == everywhere:
	case in.site == nil, in.equation:
		t.Failf("%v may appear only in an initial or boundary condition; elsewhere a value is taken at one point, at the time t", t)
	case in.site.axis == here.axis && *in.site != here:
		t.Failf("a condition links the two sides only as equal values with equal slopes; for that write periodic %s", here.axis.Name)
	case *in.site != everywhere && *in.site != here:
		t.Failf("a condition holds at one place; give every species in it the same arguments")
	default:
		*in.site = here
	}
}
