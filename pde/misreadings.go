package pde

import (
	"fmt"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// noteFrozenNoise notes noise() in an equation or a boundary condition, where it
// may be taken for a forcing that is random in time.
func (b *builder) noteFrozenNoise(s syntax.Statement) {
	if !b.used["noise"] || b.definitions["noise"] != nil {
		return
	}
	seen := map[string]bool{}
	var look func(t *syntax.Term)
	look = func(t *syntax.Term) {
		if seen[t.Text] {
			return
		}
		seen[t.Text] = true
		if d := b.definitions[t.Text]; d != nil {
			d.body.Walk(look)
		}
	}
	for _, side := range s.Terms {
		side.Walk(look)
	}
	if seen["noise"] {
		b.notef("on line %d, noise() is one random field in space, frozen in time; it is not a random forcing, and stochastic equations are not supported", s.Line)
	}
}

// notef adds a note, unless it is there already.
func (b *builder) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(b.Notes, note) {
		b.Notes = append(b.Notes, note)
	}
}

// notePointTests notes the conditions that switch a formula at single points or
// instants, as in if(x == 0, 100, 0). What they switch on has no mass.
func (b *builder) notePointTests() {
	if len(b.tests) == 0 || b.Ready() != nil {
		return
	}
	for _, s := range b.Species {
		formulas := []expr.Expr{s.Rate, s.Initial}
		for _, c := range s.conditions() {
			formulas = append(formulas, c.Value)
		}
		for _, f := range formulas {
			expr.Visit(func(e expr.Expr) bool {
				if written := b.tests[e]; written != nil && b.switchesAtPoints(e) && !b.guardsSingularity(e, f) {
					b.notef("on line %d, the condition %v switches only at single points or instants, which hold no mass and have no effect; for a point source write delta(x - a), and for a pulse a narrow peak such as exp(-(x/w)^2)/(w*sqrt(pi))", written.Line, written)
				}
				return true
			}, f)
		}
	}
}

// switchesAtPoints reports whether a condition holds, or fails, only on a set without volume.
func (b *builder) switchesAtPoints(test expr.Expr) bool {
	if len(expr.State(test)) > 0 {
		return false
	}
	args, gap := test.Args(), test
	switch op := test.Op(); {
	case op == expr.Equal, op == expr.Less, op == expr.LessEqual:
		gap = args[0].Sub(args[1])
	case op == expr.Mul && args[0].Op() == expr.LessEqual && args[1].Op() == expr.LessEqual:
		first, second := args[0].Args(), args[1].Args()
		if first[0] != second[1] || first[1] != second[0] {
			return false
		}
		gap = first[0].Sub(first[1]) // a <= x <= a
	}
	bound, axes := b.bound(gap), b.coordinates()
	switch test.Op() {
	case expr.LessEqual, expr.Less:
		// Such a test is one of equality if the gap only touches 0. That of t > 0 is
		// left alone, as it commonly switches a condition on.
		axes = b.Space
		if test.Op() == expr.Less && bound.Hi != 0 || test.Op() == expr.LessEqual && bound.Lo != 0 {
			return false
		}
	}
	// A gap that is constant in pieces, as that of floor(x) == 2 is, vanishes on whole regions.
	points := b.scatter(checkPoints)
	return bound.Lo <= 0 && bound.Hi >= 0 && slices.ContainsFunc(axes, func(a Axis) bool {
		return !slices.Contains(b.sample(gap.Diff(a.Symbol()), points), 0)
	})
}

// guardsSingularity reports whether f has a quotient or logarithm that may lack a
// value where the test switches, as if(x == 0, 1, sin(x)/x) has.
func (b *builder) guardsSingularity(test, f expr.Expr) (found bool) {
	tested := expr.Symbols(test)
	expr.Visit(func(e expr.Expr) bool {
		if args := e.Args(); e.Op() == expr.Div || e.Op() == expr.Log {
			last := args[len(args)-1]
			if len(expr.Fields(last)) == 0 && slices.ContainsFunc(expr.Symbols(last), func(s expr.Symbol) bool { return slices.Contains(tested, s) }) {
				bound := b.bound(last)
				found = found || bound.Lo <= 0 && bound.Hi >= 0
			}
		}
		return !found
	}, f)
	return found
}

// bound encloses a formula in the axes over the whole domain.
func (p *Problem) bound(e expr.Expr) expr.Interval {
	return expr.Enclose(e, symbolsOf(p.Axes())...).Over(boxOf(p.Axes()))
}
