package pde

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// HighOrder is the feature of a problem whose equations are of third or fourth order in space.
const HighOrder Feature = "derivatives above second order"

// maxOrder is the limit on derivatives in space.
const maxOrder = 4

// Reduced returns the problem as a system of second order. After the problem's own
// species come auxiliary ones: each is algebraic, and stands for a formula of second order
// that is differentiated again. So u_t = -u_xxxx becomes u_t = -w_xx and 0 = u_xx - w, and
// u and w have one each of a side's two conditions.
func (p *Problem) Reduced() *Problem {
	if p.reduced == nil {
		return p
	}
	return p.reduced
}

// Auxiliary reports whether s is one of the species that [Problem.Reduced] adds.
func (s Species) Auxiliary() bool { return s.Formula.Given() }

// lowerOrder writes the equations with auxiliary species.
func (b *builder) lowerOrder() {
	high := false
	for s := range b.written {
		high = high || s.SpaceOrder() > 2
	}
	for i := 0; high && i < len(b.Species); i++ {
		if rate := b.Species[i].Rate; rate.Given() && order(rate) > 2 {
			rate = b.lowered(rate, b.places[i].equation)
			b.Species[i].Rate = rate
			b.addFeature(HighOrder)
		}
	}
}

// lowered returns e with an auxiliary species for each formula of second order that it
// differentiates. A flux stays a flux, so what is conservative stays so.
func (b *builder) lowered(e expr.Expr, at syntax.Position) expr.Expr {
	// split writes a derivative as one of an auxiliary species, which takes a repeated direction if there is one.
	split := func(v expr.Symbol) expr.Expr {
		along := v.Directions()
		if len(along) > 2 && along[0] != along[1] && along[1] == along[2] {
			along[0], along[2] = along[2], along[0]
		}
		return expr.Var(b.auxiliary(expr.Var(v.Base().Along(along[:2]...)), at).Along(along[2:]...))
	}
	return expr.Fold(func(e expr.Expr, args []expr.Expr) expr.Expr {
		if e.Op() == expr.Variable && e.Symbol().IsField() && e.Symbol().SpaceOrder() > 2 {
			return split(e.Symbol())
		}
		if e.Op() != expr.Derivative {
			return e.WithArgs(args)
		}
		flux, with := args[0].Expand(), map[expr.Symbol]expr.Expr{}
		if order(flux) == 2 && !slices.ContainsFunc(expr.Fields(flux), b.isAuxiliary) {
			flux = expr.Var(b.auxiliary(args[0], at))
		}
		for _, v := range expr.Fields(flux) {
			if v.SpaceOrder() == 2 {
				with[v] = split(v)
			}
		}
		flux = flux.Substitute(with)
		if flux.Op() == expr.Variable {
			return flux.Total(e.Symbol())
		}
		return expr.D(flux, e.Symbol())
	}, e)[0]
}

// auxiliary returns the species that stands for a formula.
func (b *builder) auxiliary(formula expr.Expr, at syntax.Position) expr.Symbol {
	if i := slices.IndexFunc(b.Species, func(s Species) bool { return s.Formula == formula }); i >= 0 {
		return b.Species[i].Symbol()
	}
	fields := expr.Fields(formula.Expand())
	s := Species{Algebraic: true, Formula: formula}
	s.Name = slices.MaxFunc(fields, func(u, v expr.Symbol) int { return u.SpaceOrder() - v.SpaceOrder() }).Name + "''"
	for b.Index(s.Name) >= 0 {
		s.Name += "*"
	}
	s.Rate = formula.Sub(expr.Var(s.Symbol()))
	b.addSpecies(s, at)
	return s.Symbol()
}

func (p *Problem) isAuxiliary(v expr.Symbol) bool {
	i := p.Index(v.Name)
	return i >= 0 && p.Species[i].Auxiliary()
}

// deriveAuxiliaries gives the auxiliary species the exact solutions and guesses that follow from the others'.
func (b *builder) deriveAuxiliaries() {
	for i, s := range b.Species {
		if !s.Auxiliary() {
			continue
		}
		if exact, known := b.onExact(s.Formula); known {
			b.Species[i].Exact, b.places[i].exact = exact, b.places[b.Index(expr.Fields(s.Formula)[0].Name)].exact
		}
		if guess, known := b.inState(s.Formula, func(s Species) expr.Expr { return s.Guess }); known {
			b.Species[i].Guess = guess
		}
	}
}

// problem returns what has been built, with its own species alone.
func (b *builder) problem() *Problem {
	for _, f := range b.Functionals {
		if order(f.Of) > 2 {
			f.written.Failf("%s holds a derivative above second order, which only an equation or a condition can", f.Symbol)
		}
	}
	for _, s := range b.Shown {
		if order(s.Formula) > 2 || slices.ContainsFunc(expr.Fields(s.Formula), b.isAuxiliary) {
			b.definitions[s.Name].Failf("cannot show %s, which holds a derivative above second order", s.Name)
		}
	}
	n := slices.IndexFunc(b.Species, Species.Auxiliary)
	if n < 0 {
		return b.Problem
	}
	restore := expr.Rewriter(func(e expr.Expr, _ func(expr.Expr) expr.Expr) (formula expr.Expr) {
		if e.Op() == expr.Variable && b.isAuxiliary(e.Symbol()) {
			formula = b.Species[b.Index(e.Symbol().Name)].Formula
			for _, along := range e.Symbol().Directions() {
				formula = formula.Total(along)
			}
		}
		return formula
	})
	p := new(*b.Problem)
	p.reduced, p.Species = b.Problem, slices.Clone(b.Species[:n])
	for i := range p.Species {
		p.Species[i].Rate = restore(p.Species[i].Rate)
	}
	if b.plain != nil {
		b.plain = b.plain.Reduced()
	}
	return p
}

// namedDerivative reads a name such as mu_x, where mu is a named formula that varies
// in space. It returns the zero Expr for any other.
func (b *builder) namedDerivative(t *syntax.Term) expr.Expr {
	base, suffix := b.split(t.Text)
	d, letters := b.definitions[base], syntax.Letters(suffix, b.names)
	if d == nil || letters == nil || b.known(t.Text, scope{}) {
		return expr.Expr{}
	}
	e := b.defined(base, d)
	if !(expr.Dependences{}).Any(e, expr.OnSpace|expr.OnState) {
		return expr.Expr{}
	}
	for _, letter := range letters {
		e = b.along(t, b.namedAxis(letter).Symbol(), e)
	}
	return e
}
