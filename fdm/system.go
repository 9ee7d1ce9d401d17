package fdm

import (
	"math"
	"slices"
	"strconv"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/vector"
)

// A system is the ordinary differential equation u' = f(t, u) that equations
// become on their grid.
type system struct {
	*equations
	arrays      [][]float64 // the fields of the current state, the fluxes, terms, stored fields, then forcing
	array       map[string]int
	terms       int // where those of advance begin
	sides       []*side
	faces       []*pass             // one for each axis that has fluxes
	rates       [maxTerms + 2]*pass // by the number of terms added to them
	force       *pass
	forcedAt    float64
	gauging     *pass
	gauged      [][]float64 // the field of each gauge that is not constant
	linearised  *jacobian
	held        []int // the places in a state, ghosts apart, that conditions fix
	evaluations int
}

func newSystem(q *equations) *system {
	s := &system{equations: q, array: map[string]int{}}
	add := func(name string, values []float64) {
		s.array[name], s.arrays = len(s.arrays), append(s.arrays, values)
	}
	for _, u := range q.species {
		add(u.name, nil)
	}
	for _, f := range q.fluxes {
		add(f.name, make([]float64, q.size))
	}
	s.terms = len(s.arrays)
	for n := range maxTerms * len(q.species) {
		add(termName(0, n), nil)
	}
	for symbol, field := range q.fields {
		add(symbol.Name, field)
	}
	if len(q.forcing) > 0 {
		s.force, s.forcedAt = s.newPass(-1, q.forcing), math.NaN()
		for i := range q.forcing {
			s.force.into[i] = make([]float64, q.size)
			add(forcingName(i), s.force.into[i])
		}
	}
	for k := range q.axes {
		var values []expr.Expr
		var into [][]float64
		for _, f := range q.fluxes {
			if f.axis == k {
				values, into = append(values, f.value), append(into, s.arrays[s.array[f.name]])
			}
		}
		if len(values) > 0 {
			p := s.newPass(k, values)
			p.into, s.faces = into, append(s.faces, p)
		}
		s.sides = append(s.sides, s.newSide(k, 0), s.newSide(k, 1))
	}
	return s
}

// newState returns a state of zeros.
func (s *system) newState() []float64 { return make([]float64, len(s.species)*s.size) }

// rate sets dst to f(t, u).
func (s *system) rate(dst []float64, t float64, u []float64) { s.advance(dst, t, u, 1, 0) }

// advance sets dst to c f(t, u) + keep u + the terms, in one pass, and to zero
// wherever the state is not free. It imposes the conditions on u. No input may be dst.
func (s *system) advance(dst []float64, t float64, u []float64, c, keep float64, terms ...vector.Term) {
	s.evaluations++
	t = max(t, s.earliest)
	s.complete(t, u)
	if s.force != nil && s.forcedAt != t {
		s.force.run(t)
		s.forcedAt = t
	}
	for _, p := range s.faces {
		p.run(t)
	}
	if len(s.faces) > 0 {
		for _, side := range s.sides {
			side.extendFluxes(t)
		}
	}
	shape := len(terms)
	if c != 1 || keep != 0 || shape > 0 {
		shape++
	}
	if s.rates[shape] == nil {
		s.rates[shape] = s.newRatePass(shape)
	}
	p := s.rates[shape]
	weights := [...]float64{t, c, keep, 0, 0}
	for i := range p.into {
		p.into[i] = s.field(dst, i)
		for n, term := range terms {
			weights[3+n], s.arrays[s.terms+maxTerms*i+n] = term.Weight, s.field(term.Values, i)
		}
	}
	p.run(weights[:]...)
	s.clearHeld(dst)
}

// maxTerms is the most terms that advance adds.
const maxTerms = 2

// weightSymbols are the uniform inputs of a pass: t, then the weights of advance.
var weightSymbols = []expr.Symbol{expr.T, {Name: "weight f"}, {Name: "weight u"}, {Name: "weight 0"}, {Name: "weight 1"}}

func termName(species, n int) string { return "term " + strconv.Itoa(maxTerms*species+n) }

// newRatePass compiles the rates, with the state and the terms after it added:
// so many in all.
func (s *system) newRatePass(added int) *pass {
	var exprs []expr.Expr
	for i, u := range s.species {
		e := u.rate
		if added > 0 {
			e = distribute(expr.Var(weightSymbols[1]), e).Add(expr.Var(weightSymbols[2]).Mul(expr.Var(derivative(u.name, 0, 0))))
		}
		for n := range added - 1 {
			e = e.Add(expr.Var(weightSymbols[3+n]).Mul(expr.Var(expr.Symbol{Name: termName(i, n)})))
		}
		exprs = append(exprs, e)
	}
	return s.newPass(-1, exprs)
}

// distribute multiplies each term of a sum, and opens terms such as k*(1 - u).
// With the constants first, the sum then compiles to one pass.
func distribute(factor, e expr.Expr) expr.Expr {
	offset, terms := expr.Num(0), []expr.Expr{}
	constant := func(e expr.Expr) bool { return e.Op() == expr.Constant }
	var add func(weight, e expr.Expr, open bool)
	add = func(weight, e expr.Expr, open bool) {
		switch op, args := e.Op(), e.Args(); {
		case constant(e):
			offset = offset.Add(weight.Mul(e))
		case op == expr.Mul && constant(args[0]):
			add(weight.Mul(args[0]), args[1], false)
		case (op == expr.Add || op == expr.Sub) && (open || slices.ContainsFunc(args, constant)):
			add(weight, args[0], open)
			add(weight.Mul(expr.Num(1-2*truth(op == expr.Sub))), args[1], false)
		default:
			terms = append(terms, factor.Mul(weight).Mul(e))
		}
	}
	add(expr.Num(1), e, true)
	sum := factor.Mul(offset)
	for _, term := range terms {
		sum = sum.Add(term)
	}
	return sum
}

// impose makes u the current state, and gives it its boundary values.
func (s *system) impose(t float64, u []float64) {
	for i := range s.species {
		s.arrays[i] = s.field(u, i)
	}
	for _, side := range s.sides {
		side.impose(max(t, s.earliest))
	}
}

// complete is impose, and also fills the ghosts: those of y first, so that the
// corners can follow along x.
func (s *system) complete(t float64, u []float64) {
	s.impose(t, u)
	for _, side := range slices.Backward(s.sides) {
		side.fillGhosts(max(t, s.earliest))
	}
}

// clearHeld zeroes the ghosts of v, and the nodes that conditions fix.
func (s *system) clearHeld(v []float64) {
	s.clearGhosts(v)
	for _, i := range s.held {
		v[i] = 0
	}
}

func (s *system) clearGhosts(v []float64) {
	x, y := s.axes[0], s.across(0)
	for i := range s.species {
		field := s.field(v, i)
		clear(field[:s.first])
		at := s.first + x.nodes
		for range y.nodes - 1 {
			clear(field[at : at-x.nodes+y.stride])
			at += y.stride
		}
		clear(field[at:])
	}
}
