package pde

import (
	"cmp"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// The features of a problem with Functionals.
const (
	Nonlocal     Feature = "values at a point, or integrals"
	Convolutions Feature = "convolve"
)

// A Functional is a quantity that follows from the whole state at one time. Formulas
// hold it as a symbol, whose value a solver computes before the rates.
type Functional struct {
	// Symbol is of kind Convolved for a Convolution, and otherwise Global.
	Symbol expr.Symbol
	Kind   FunctionalKind
	// Of is a formula in the species, and in the functionals before this one.
	Of     expr.Expr
	At     [expr.MaxAxes]expr.Expr // of a PointValue; they may change with time
	Kernel expr.Expr               // of a Convolution; its coordinates are displacements

	written syntax.Position
}

// A FunctionalKind says what a Functional does with its formula.
type FunctionalKind uint8

// The kinds of functional.
const (
	LumpedValue FunctionalKind = iota // Of is an unknown of time alone
	PointValue
	Integral // over the domain, in Cartesian measure: Of holds the factor of any other geometry
	Convolution
)

// maxFunctionals is the limit on their number.
const maxFunctionals = 256

// Formulas returns the formulas that f holds.
func (f Functional) Formulas() []expr.Expr {
	return slices.DeleteFunc(append([]expr.Expr{f.Of, f.Kernel}, f.At[:]...), func(e expr.Expr) bool { return !e.Given() })
}

// functional returns the formula that stands for f, which the text writes as t.
func (b *builder) functional(t *syntax.Term, f Functional) expr.Expr {
	f.Of = f.Of.Expand()
	b.refusePointMass(t.Position, f.Of.Add(cmp.Or(f.Kernel, zero)), "in "+t.Text+"(...); for a value at a point write u(0.3,t)")
	for _, v := range expr.Fields(f.Of) {
		if v.Order[expr.Time] > 0 {
			t.Failf("%v holds %s, and a time derivative cannot be taken there; write out its right side", t, v)
		}
	}
	for _, other := range b.Functionals {
		if other.Kind == f.Kind && other.Of == f.Of && other.At == f.At && other.Kernel == f.Kernel {
			return expr.Var(other.Symbol)
		}
	}
	if len(b.Functionals) == maxFunctionals {
		t.Failf("there are more than %d point values, integrals and convolutions, which is the limit", maxFunctionals)
	}
	f.Symbol = expr.Symbol{Name: t.String(), Kind: expr.Global}
	if f.Kind == Convolution {
		f.Symbol.Kind = expr.Convolved
	}
	for b.functionalOf(f.Symbol) != nil { // The same text has other arguments in another call of a function.
		f.Symbol.Name += "'"
	}
	f.written = t.Position
	b.Functionals = append(b.Functionals, f)
	return expr.Var(f.Symbol)
}

// functionalOf returns the functional that s stands for, or is a derivative of; or nil.
func (p *Problem) functionalOf(s expr.Symbol) *Functional {
	if i := slices.IndexFunc(p.Functionals, func(f Functional) bool { return f.Symbol == s.Base() }); i >= 0 {
		return &p.Functionals[i]
	}
	return nil
}

var functionsOverDomain = []string{"integral", "mean", "convolve"}

// overDomain resolves integral(f), mean(f) or convolve(K, f). It returns the zero Expr for any other call.
func (b *builder) overDomain(t *syntax.Term, in scope) expr.Expr {
	if !slices.Contains(functionsOverDomain, t.Text) || b.known(t.Text, in) {
		return expr.Expr{}
	}
	if len(b.Space) == 0 {
		t.Failf("%s is taken over space, so it needs a range for x, and cannot set that range", t.Text)
	}
	inner := scope{arguments: in.arguments}
	if t.Text == "convolve" {
		args := b.arguments(t, 2, inner)
		if (expr.Dependences{}).Any(args[0], expr.OnState|expr.OnTime) {
			t.Args[0].Failf("the kernel comes first, and is a formula in space alone, as in convolve(exp(-x^2), u)")
		}
		if isVector(args[0]) || isVector(args[1]) || b.Volume() != one || b.Moving() {
			t.Failf("convolve takes scalars, on a fixed domain with no spherical or cylindrical geometry")
		}
		return b.functional(t, Functional{Kind: Convolution, Kernel: args[0], Of: args[1]})
	}
	if len(t.Args) != 1 {
		t.Failf("%s takes one formula, and covers the whole domain; for a part write %s(if(x < 0.5, u, 0))", t.Text, t.Text)
	}
	integral := func(t *syntax.Term, e expr.Expr) expr.Expr {
		return b.functional(t, Functional{Kind: Integral, Of: e.Mul(b.Volume())})
	}
	total := integral(t, b.scalar(t.Args[0], inner))
	if t.Text == "integral" {
		return total
	}
	return total.Div(integral(&syntax.Term{Position: t.Position, Kind: syntax.Call, Text: "integral", Args: []*syntax.Term{syntax.Numeral(1)}}, one))
}

// callAt resolves a call of the formula e at a place: a point value, or e itself at the site of a condition.
func (b *builder) callAt(t *syntax.Term, in scope, e expr.Expr) expr.Expr {
	if value := b.pointValue(t, in, e); value.Given() {
		return value
	}
	b.locate(t, in)
	return e
}

// pointValue resolves a call of e such as u(0.3,t). It returns the zero Expr if the call
// names no single point, or the place of a condition.
func (b *builder) pointValue(t *syntax.Term, in scope, e expr.Expr) expr.Expr {
	n := len(b.Space)
	if n == 0 || len(t.Args) != len(b.coordinates()) || !b.Steady() && b.resolve(t.Args[n], scope{arguments: in.arguments}) != expr.Var(expr.T) {
		return expr.Expr{}
	}
	f, known := Functional{Kind: PointValue, Of: e}, expr.Dependences{}
	for k, axis := range b.Space {
		f.At[k] = b.resolve(t.Args[k], scope{arguments: in.arguments})
		if known.Any(f.At[k], expr.OnSpace) || len(expr.Fields(f.At[k])) > 0 {
			return expr.Expr{}
		}
		if side := b.sideAt(axis, f.At[k]); side >= 0 {
			if here := (site{axis, side}); n == 1 && in.site != nil && !in.equation && (*in.site == everywhere || *in.site == here) {
				return expr.Expr{}
			}
			f.At[k] = b.position(site{axis, side})
		} else if v, constant := f.At[k].Number(); constant && !b.fullRange(axis).Contains(v) {
			t.Args[k].Failf("%s = %g is not a side of the domain, nor inside it; that runs from %g to %g", axis.Name, v, axis.Min, axis.Max)
		}
	}
	return b.functional(t, f)
}

// onOwnSide writes the point values that a condition takes on its own side as the fields that they are.
func (b *builder) onOwnSide(e expr.Expr, at site) expr.Expr {
	if len(b.Functionals) == 0 {
		return e
	}
	with := map[expr.Symbol]expr.Expr{}
	for _, f := range b.Functionals {
		if f.Kind == PointValue && len(b.Space) == 1 && at.axis != b.Time && f.At[0] == b.position(at) {
			with[f.Symbol] = f.Of.Substitute(with)
		}
	}
	return e.Substitute(with)
}

// requirePlace refuses a statement that holds point values and no field, as u(0.3,t) = 1 does.
func (b *builder) requirePlace(s syntax.Statement, residual expr.Expr) {
	for _, v := range expr.Symbols(residual) {
		if f := b.functionalOf(v); f != nil && f.Kind == PointValue && len(expr.Fields(residual)) == 0 {
			x := b.ranges[b.Space[0].Name]
			if len(b.Space) > 1 {
				s.Failf("a condition holds on a whole side or at the start, not at the one point of %s", v)
			}
			s.Failf("%s = %v is not a side of the domain; use %v or %v", x.Name, f.At[0], x.Terms[0], x.Terms[1])
		}
	}
}

// convolveOnSides makes each convolution in a condition a point value.
func (b *builder) convolveOnSides() {
	for i := range b.Species {
		for k, axis := range b.Space {
			for side, c := range b.Species[i].Boundary[k] {
				at, with := b.places[i].boundary[k][side], map[expr.Symbol]expr.Expr{}
				for _, v := range expr.State(cmp.Or(c.Value, zero)) {
					if v.Kind != expr.Convolved {
						continue
					}
					if len(b.Space) > 1 {
						at.Failf("a condition can hold a convolution only in one dimension")
					}
					f := Functional{Kind: PointValue, Of: expr.Var(v), At: [expr.MaxAxes]expr.Expr{b.position(site{axis, side})}}
					with[v] = b.functional(&syntax.Term{Position: at, Kind: syntax.Name, Text: b.label(v.String(), site{axis, side})}, f)
					b.Species[i].Boundary[k][side].Value = c.Value.Substitute(with)
				}
			}
		}
	}
}

// isEquation reports whether a statement holds throughout the domain, so that its
// values on a side are point values: it has a derivative that is taken at no place.
func (b *builder) isEquation(s syntax.Statement) (found bool) {
	var look func(t *syntax.Term)
	look = func(t *syntax.Term) {
		v, species := b.speciesSymbol(t.Text)
		switch {
		case t.Text == "integral", t.Text == "mean":
			return
		case species && b.isLumped(v.Name):
			found = found || v.Order[expr.Time] > 0 && b.rateStatement(v.Name) == s.Position
		case species:
			found = found || v.Order[expr.Time] > 0 || t.Kind == syntax.Name && v.SpaceOrder() > 1
		case t.Kind == syntax.Call:
			found = found || vectorFunctions[t.Text] == 1 && len(t.Args) == 1 && t.Args[0].Kind != syntax.Call
		}
		for _, a := range t.Args {
			look(a)
		}
	}
	for _, side := range s.Terms {
		look(side)
	}
	return found || b.balances[s.Terms[0]]
}

// formulas returns the formulas of the equations, the conditions and the ends.
func (p *Problem) formulas() (all []expr.Expr) {
	for _, s := range p.Species {
		all = append(all, s.Rate, s.Rim.Value)
		for _, c := range s.conditions() {
			all = append(all, c.Value, c.Held, c.HeldValue)
		}
	}
	for _, ends := range p.Ends {
		all = append(all, ends[lower].Position, ends[lower].Velocity, ends[upper].Position, ends[upper].Velocity)
	}
	return slices.DeleteFunc(all, func(e expr.Expr) bool { return !e.Given() })
}

// keepFunctionals leaves those that the problem needs, each after those that it holds.
func (b *builder) keepFunctionals() {
	if len(b.Functionals) == 0 {
		return
	}
	b.convolveOnSides()
	var kept []Functional
	done := map[expr.Symbol]bool{} // false while its own formulas are searched
	var keep func(formulas []expr.Expr)
	keep = func(formulas []expr.Expr) {
		for _, v := range expr.Symbols(formulas...) {
			f := b.functionalOf(v)
			if f == nil {
				continue
			}
			finished, begun := done[f.Symbol]
			switch {
			case v.SpaceOrder() > 2:
				f.written.Failf("a convolution may be differentiated at most twice; differentiate its kernel instead")
			case begun && !finished:
				f.written.Failf("%s is defined in terms of itself", f.Symbol)
			case !begun:
				done[f.Symbol] = false
				keep(f.Formulas())
				done[f.Symbol], kept = true, append(kept, *f)
			}
		}
	}
	keep(b.formulas())
	for _, f := range kept {
		b.addFeature([...]Feature{LumpedUnknowns, Nonlocal, Nonlocal, Convolutions}[f.Kind])
	}
	for _, s := range b.Shown { // These do not change what the problem means.
		keep([]expr.Expr{s.Formula})
	}
	b.Functionals = kept
}
