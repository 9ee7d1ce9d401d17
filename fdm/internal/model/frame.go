package model

import (
	"cmp"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// onFixedBox returns a problem that a grid can cover. One with no space gets an axis
// along which nothing varies, and one with moving ends is mapped to its initial domain.
func onFixedBox(p *pde.Problem) *pde.Problem {
	q := *p
	switch {
	case len(p.Space) == 0:
		q.Space = []pde.Axis{{Name: expr.X.Name, Max: 1, Periodic: true}}
	case p.Moving():
		holdEnds(&q)
	default:
		return p
	}
	return &q
}

// A stretch maps the initial range of one axis to that of the time: x = a + J (ξ - Min).
type stretch struct {
	pde.Axis
	ends   [2]pde.End
	factor expr.Expr // J
}

func newStretch(a pde.Axis, ends [2]pde.End) stretch {
	for side, fixed := range [2]float64{a.Min, a.Max} {
		ends[side] = cmp.Or(ends[side], pde.End{Position: expr.Num(fixed), Velocity: expr.Num(0)})
	}
	return stretch{a, ends, ends[1].Position.Sub(ends[0].Position).Div(expr.Num(a.Length()))}
}

func (s stretch) fromStart() expr.Expr { return expr.Var(s.Symbol()).Sub(expr.Num(s.Min)) }

// velocity returns the velocity of the place which ξ stands for.
func (s stretch) velocity() expr.Expr {
	return s.ends[0].Velocity.Add(s.ends[1].Velocity.Sub(s.ends[0].Velocity).Div(expr.Num(s.Length())).Mul(s.fromStart()))
}

// onGrid returns the ξ of a real position.
func (s stretch) onGrid(x expr.Expr) expr.Expr {
	if x == s.ends[1].Position {
		return expr.Num(s.Max)
	}
	return expr.Num(s.Min).Add(x.Sub(s.ends[0].Position).Div(s.factor))
}

// rule writes a formula in ξ.
func (s stretch) rule(e expr.Expr, rewrite func(expr.Expr) expr.Expr) expr.Expr {
	switch v, along := e.Symbol(), s.Symbol(); {
	case e.Op() == expr.Derivative && v == along:
		return expr.D(rewrite(e.Args()[0]), along).Div(s.factor)
	case e.Op() != expr.Variable:
		return expr.Expr{}
	case v == along:
		return s.ends[0].Position.Add(s.factor.Mul(s.fromStart()))
	default:
		return e.Div(s.factor.Pow(expr.Num(float64(v.Order[along.Axis()]))))
	}
}

// holdEnds writes a problem in coordinates that move with its ends, at each of which
// u_t gains the velocity times u_x. The positions of the ends join what is shown.
func holdEnds(p *pde.Problem) {
	var stretches []stretch
	for k, a := range p.Space {
		if p.Ends[k] != [2]pde.End{} {
			stretches = append(stretches, newStretch(a, p.Ends[k]))
		}
	}
	for _, s := range stretches {
		k := s.Symbol().Axis()
		p.Rewrite(expr.Rewriter(s.rule))
		for i := range p.Species {
			u := &p.Species[i]
			if !u.Lumped && !u.Algebraic {
				u.Rate = u.Rate.Add(s.velocity().Div(s.factor).Mul(expr.Var(u.Symbol().Along(s.Symbol()))))
			}
			for side, c := range u.Boundary[k] {
				if c.Kind == pde.Slope || c.Kind == pde.OtherSlope {
					u.Boundary[k][side].Value = c.Value.Mul(s.factor)
				}
			}
		}
		for i, f := range p.Functionals {
			switch f.Kind {
			case pde.Integral:
				p.Functionals[i].Of = f.Of.Mul(s.factor)
			case pde.PointValue:
				p.Functionals[i].At[k] = s.onGrid(f.At[k])
			}
		}
		for _, end := range s.ends {
			p.Shown = append(p.Shown, pde.Shown{Name: "an end of " + s.Name, Formula: end.Position})
		}
	}
}
