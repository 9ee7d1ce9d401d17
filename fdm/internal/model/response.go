package model

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A Response is the way in which the equations depend on one quantity of the state,
// such as a temperature, through functions that are not polynomials. Those may act
// only in a narrow window of its values, as a latent heat does. A step or a cell
// that spans a window sees nothing of it, and neither does its error estimate.
type Response struct {
	Argument expr.Expr
	curves   []*expr.Enclosure // functions of the argument
}

// argumentSymbol stands for the argument in a curve.
var argumentSymbol = expr.Symbol{Name: "argument", Kind: expr.Parameter}

// Limits on the search for responses, which keep a huge formula cheap.
const (
	mostResponses = 32
	mostCurves    = 64
	mostTerms     = 8
	curveEffort   = 1 << 14
)

// A composition writes a formula as a curve in one argument. A constant has no argument.
type composition struct {
	argument, curve expr.Expr
	transcendental  bool
	sum             linearForm
}

// A linearForm is an offset plus multiples of formulas.
type linearForm struct {
	offset float64
	terms  map[expr.Expr]float64
}

// combine returns p a + q b.
func combine(p float64, a linearForm, q float64, b linearForm) linearForm {
	sum := linearForm{p*a.offset + q*b.offset, map[expr.Expr]float64{}}
	for e, w := range a.terms {
		sum.terms[e] = p * w
	}
	for e, w := range b.terms {
		sum.terms[e] += q * w
	}
	maps.DeleteFunc(sum.terms, func(_ expr.Expr, w float64) bool { return w == 0 })
	return sum
}

// A decomposer finds the responses of formulas, from the leaves up.
type decomposer struct {
	known     expr.Dependences
	parts     map[expr.Expr]composition
	rank      map[expr.Expr]int // the order in which the formulas were met
	responses []*Response
}

// Responses returns the responses of some formulas, at the present values of the parameters.
func (m *Model) Responses(exprs ...expr.Expr) []*Response {
	d := decomposer{known: m.known, parts: map[expr.Expr]composition{}, rank: map[expr.Expr]int{}}
	for _, e := range exprs {
		expr.Fold(d.visit, m.Bind(e).Expand())
	}
	return d.responses
}

func (d *decomposer) visit(e expr.Expr, args []composition) composition {
	if c, done := d.parts[e]; done {
		return c
	}
	c := d.compose(e, args)
	c.sum = linearise(e, args)
	d.parts[e], d.rank[e] = c, len(d.rank)
	if e.Op() == expr.Exp && len(args[0].sum.terms) > 1 { // The exponential of a sum is a product.
		for _, term := range d.sorted(args[0].sum) {
			part := d.parts[term]
			d.add(part.argument, expr.Apply(expr.Exp, expr.Num(args[0].sum.terms[term]).Mul(part.curve)))
		}
	}
	return c
}

func (d *decomposer) compose(e expr.Expr, args []composition) composition {
	if e.Op() == expr.Constant {
		return composition{curve: e}
	}
	var arguments, curves []expr.Expr
	transcendental := 0
	for _, a := range args {
		if a.argument.Given() && !slices.Contains(arguments, a.argument) {
			arguments = append(arguments, a.argument)
		}
		curves = append(curves, a.curve)
		transcendental += int(numeric.Indicator(a.transcendental))
	}
	switch op := e.Op(); {
	case len(arguments) == 1:
		c := composition{argument: arguments[0], curve: e.WithArgs(curves), transcendental: transcendental > 0 || !isPolynomial(e)}
		// A product or a power of steps can be a window, as 1 - tanh² is.
		if transcendental > 1 || c.transcendental && op == expr.Pow || !isPolynomial(e) {
			d.add(c.argument, c.curve)
		}
		return c
	case op == expr.Add, op == expr.Sub:
		return d.normalise(linearise(e, args), e)
	case op == expr.Less, op == expr.LessEqual:
		c := d.normalise(combine(1, args[0].sum, -1, args[1].sum), e.Args()[0].Sub(e.Args()[1]))
		c.curve, c.transcendental = expr.Apply(op, c.curve, expr.Num(0)), true
		d.add(c.argument, c.curve)
		return c
	}
	return composition{argument: e, curve: expr.Var(argumentSymbol)}
}

// isPolynomial reports whether the outermost operation of e keeps polynomials polynomials.
func isPolynomial(e expr.Expr) bool {
	switch args := e.Args(); e.Op() {
	case expr.Neg, expr.Add, expr.Sub, expr.Mul:
		return true
	case expr.Div:
		return args[1].Op() == expr.Constant
	case expr.Pow:
		power, constant := args[1].Number()
		return constant && power > 0 && isWhole(args[1])
	}
	return false
}

// linearise returns e as a linear form, given those of its arguments.
func linearise(e expr.Expr, args []composition) linearForm {
	sum := linearForm{terms: map[expr.Expr]float64{e: 1}}
	switch op := e.Op(); {
	case op == expr.Constant:
		v, _ := e.Number()
		return linearForm{offset: v}
	case op == expr.Neg:
		sum = combine(-1, args[0].sum, 0, linearForm{})
	case op == expr.Add:
		sum = combine(1, args[0].sum, 1, args[1].sum)
	case op == expr.Sub:
		sum = combine(1, args[0].sum, -1, args[1].sum)
	case op == expr.Mul && !args[0].argument.Given():
		sum = combine(args[0].sum.offset, args[1].sum, 0, linearForm{})
	case op == expr.Mul && !args[1].argument.Given():
		sum = combine(args[1].sum.offset, args[0].sum, 0, linearForm{})
	case op == expr.Div && !args[1].argument.Given():
		sum = combine(1/args[1].sum.offset, args[0].sum, 0, linearForm{})
	}
	if len(sum.terms) > mostTerms {
		return linearForm{terms: map[expr.Expr]float64{e: 1}}
	}
	return sum
}

func (d *decomposer) sorted(f linearForm) []expr.Expr {
	return slices.SortedFunc(maps.Keys(f.terms), func(a, b expr.Expr) int { return d.rank[a] - d.rank[b] })
}

// normalise writes a linear form, which equals e, in an argument that is the same
// for all its multiples and shifts.
func (d *decomposer) normalise(f linearForm, e expr.Expr) composition {
	terms := d.sorted(f)
	if len(terms) == 0 {
		return composition{argument: e, curve: expr.Var(argumentSymbol)}
	}
	argument, unit := expr.Num(0), f.terms[terms[0]]
	for _, term := range terms {
		argument = argument.Add(expr.Num(f.terms[term] / unit).Mul(term))
	}
	return composition{argument: argument, curve: expr.Num(unit).Mul(expr.Var(argumentSymbol)).Add(expr.Num(f.offset))}
}

func (d *decomposer) add(argument, curve expr.Expr) {
	if !d.known.Any(argument, expr.OnState) {
		return
	}
	i := slices.IndexFunc(d.responses, func(r *Response) bool { return r.Argument == argument })
	if i < 0 && len(d.responses) < mostResponses {
		i, d.responses = len(d.responses), append(d.responses, &Response{Argument: argument})
	}
	if i >= 0 && len(d.responses[i].curves) < mostCurves {
		d.responses[i].curves = append(d.responses[i].curves, expr.Enclose(curve, argumentSymbol))
	}
}

// A threshold is where a curve crosses the middle of its range, with the distance
// over which it makes half of its swing.
type threshold struct{ at, width float64 }

// Windows returns the spans, in order, between the successive thresholds of the
// curves for arguments from lo to hi.
func (r *Response) Windows(lo, hi float64) (windows []expr.Interval) {
	const distinct = 1e-12 // the least relative distance of two thresholds
	var all []threshold
	for _, curve := range r.curves {
		all = append(all, thresholds(curve, lo, hi)...)
	}
	slices.SortFunc(all, func(a, b threshold) int { return cmp.Compare(a.at, b.at) })
	for i := 1; i < len(all); i++ {
		a, b := all[i-1], all[i]
		if b.at-a.at > max(a.width/2, b.width/2, distinct*max(hi, -lo)) {
			windows = append(windows, expr.Between(a.at, b.at))
		} else if a.width < b.width { // They overlap, and the sharper stands for both.
			all[i] = a
		}
	}
	return windows
}

func thresholds(curve *expr.Enclosure, lo, hi float64) (found []threshold) {
	s := curve.Survey(expr.Box{expr.Between(lo, hi)}, curveEffort)
	samples := s.Samples
	for _, end := range []float64{lo, hi} {
		if v := curve.At(end); numeric.Finite(v) {
			samples, s.Lo, s.Hi = append(samples, expr.Sample{At: []float64{end}, Value: v}), min(s.Lo, v), max(s.Hi, v)
		}
	}
	slices.SortFunc(samples, func(p, q expr.Sample) int { return cmp.Compare(p.At[0], q.At[0]) })
	middle, quarter := s.Lo/2+s.Hi/2, s.Hi/4-s.Lo/4
	for i := 1; i < len(samples); i++ {
		p, q := samples[i-1], samples[i]
		if (p.Value > middle) == (q.Value > middle) || !s.StandsOut(s.Hi, s.Lo, s.Lo) {
			continue
		}
		// crossing returns where, from p to q, the curve passes a level, or the end nearer to it.
		crossing := func(level float64) float64 {
			at, _ := numeric.Bisect(p.At[0], q.At[0], func(x float64) bool { return (curve.At(x) > level) == (p.Value > middle) })
			return at
		}
		found = append(found, threshold{crossing(middle), math.Abs(crossing(middle+quarter) - crossing(middle-quarter))})
	}
	return found
}
