package train

import (
	"fmt"
	"slices"

	"github.com/rdlab-go/rdlab/pde"
)

// A plan is a list of formulas made ready for the graph. Derivatives of the
// outputs have become channels of a jet, and every part that does not depend on
// the weights has become a column, computed once for each set of points.
type plan struct {
	net      *Net
	formulas []pde.Expr
	seeds    [][]pde.Expr // the jet of the inputs, by channel
	pairs    []pair[pde.Expr]
	columns  []pde.Expr
}

// channelOf is the symbol of one channel of one output.
func channelOf(output, channel int) pde.Symbol {
	return pde.Symbol{Name: fmt.Sprint("#jet", output, ".", channel), Species: true}
}

func columnSymbol(k int) pde.Symbol { return pde.Symbol{Name: fmt.Sprint("#column", k)} }

// An Operator is u_t + Σ q u_ij, for a net of one output.
type Operator []SecondOrder

// A SecondOrder is one term q u_ij, where q depends on the coordinates alone.
type SecondOrder struct {
	Derivative  pde.Symbol
	Coefficient pde.Expr
}

// newPlan plans the formulas. If operator is not nil, they must depend on the
// time derivative and the second derivatives only through it.
func newPlan(net *Net, formulas []pde.Expr, operator Operator) *plan {
	p := &plan{net: net, seeds: [][]pde.Expr{net.Inputs}}
	rewrite := p.alongCoordinates(operator)
	if len(net.Inputs) == 1 {
		rewrite = p.alongInput()
	}
	with := map[pde.Symbol]pde.Expr{}
	for _, s := range pde.Symbols(formulas...) {
		for k := range net.Outputs {
			if s.Name == Output(k).Name {
				with[s] = rewrite(k, Directions(s))
			}
		}
	}
	for _, f := range formulas {
		p.formulas = append(p.formulas, p.hoist(f.Substitute(with)))
	}
	for c, seed := range p.seeds {
		p.seeds[c] = mapped(seed, p.hoist)
	}
	for i := range p.pairs {
		p.pairs[i].q = p.hoist(p.pairs[i].q)
	}
	return p
}

// Directions lists the coordinates that s is differentiated along.
func Directions(s pde.Symbol) []pde.Symbol {
	return slices.Concat(slices.Repeat([]pde.Symbol{pde.X}, int(s.Dx)),
		slices.Repeat([]pde.Symbol{pde.Y}, int(s.Dy)), slices.Repeat([]pde.Symbol{pde.T}, int(s.Dt)))
}

func differentiate(e pde.Expr, along ...pde.Symbol) pde.Expr {
	for _, s := range along {
		e = e.Diff(s)
	}
	return e
}

// alongInput serves a net of one input z. It carries d/dz and d²/dz² alone, and
// leaves the chain rule to the formulas.
func (p *plan) alongInput() func(output int, along []pde.Symbol) pde.Expr {
	z := p.net.Inputs[0]
	return func(output int, along []pde.Symbol) pde.Expr {
		if len(along) == 0 {
			return pde.Var(channelOf(output, 0))
		}
		if len(p.seeds) == 1 {
			p.seeds = append(p.seeds, []pde.Expr{pde.Num(1)})
		}
		e := pde.Var(channelOf(output, 1)).Mul(differentiate(z, along...))
		if len(along) == 1 {
			return e
		}
		if len(p.seeds) == 2 {
			p.seeds = append(p.seeds, []pde.Expr{pde.Num(0)})
			p.pairs = append(p.pairs, pair[pde.Expr]{2, 1, 1, pde.Num(1)})
		}
		return e.Add(pde.Var(channelOf(output, 2)).Mul(z.Diff(along[0]).Mul(z.Diff(along[1]))))
	}
}

// alongCoordinates carries a channel for each derivative that is asked for, but
// just one for all those in the operator.
func (p *plan) alongCoordinates(operator Operator) func(output int, along []pde.Symbol) pde.Expr {
	channels := map[string]int{fmt.Sprint([]pde.Symbol{}): 0}
	var channel func(along ...pde.Symbol) int
	// accumulate adds q times a derivative to channel c.
	accumulate := func(c int, q pde.Expr, along []pde.Symbol) {
		for k, input := range p.net.Inputs {
			p.seeds[c][k] = p.seeds[c][k].Add(q.Mul(differentiate(input, along...)))
		}
		if len(along) == 2 {
			p.pairs = append(p.pairs, pair[pde.Expr]{c, channel(along[0]), channel(along[1]), q})
		}
	}
	channel = func(along ...pde.Symbol) int {
		c, known := channels[fmt.Sprint(along)]
		if known {
			return c
		}
		c = len(p.seeds)
		channels[fmt.Sprint(along)] = c
		p.seeds = append(p.seeds, slices.Repeat([]pde.Expr{pde.Num(0)}, len(p.net.Inputs)))
		accumulate(c, pde.Num(1), along)
		if along[0] == pde.T {
			for _, term := range operator {
				accumulate(c, term.Coefficient, Directions(term.Derivative))
			}
		}
		return c
	}
	return func(output int, along []pde.Symbol) pde.Expr {
		if operator != nil && len(along) == 2 {
			return pde.Num(0)
		}
		return pde.Var(channelOf(output, channel(along...)))
	}
}

// hoist replaces each largest part of e that is free of the weights by a column.
func (p *plan) hoist(e pde.Expr) pde.Expr {
	type part struct {
		pde.Expr
		trained bool
	}
	asColumn := func(a part) pde.Expr {
		if a.trained || a.Op() == pde.Constant {
			return a.Expr
		}
		if !slices.Contains(p.columns, a.Expr) {
			p.columns = append(p.columns, a.Expr)
		}
		return pde.Var(columnSymbol(slices.Index(p.columns, a.Expr)))
	}
	scalars := map[pde.Symbol]bool{}
	for k := range p.net.Scalars {
		scalars[Scalar(k)] = true
	}
	return asColumn(pde.Fold(func(e pde.Expr, args []part) part {
		if !slices.ContainsFunc(args, func(a part) bool { return a.trained }) {
			return part{e, e.Symbol().Species || scalars[e.Symbol()]}
		}
		return part{pde.Apply(e.Op(), mapped(args, asColumn)...), true}
	}, e)[0])
}

func mapped[From, To any](values []From, f func(From) To) []To {
	result := make([]To, len(values))
	for i, v := range values {
		result[i] = f(v)
	}
	return result
}
