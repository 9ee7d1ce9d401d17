package fdm

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// An interval holds every value that a formula takes in a box, up to rounding.
// Sampling can miss a narrow feature; an interval cannot.
type interval struct {
	lo, hi float64
	rough  roughness
}

// A roughness says what a formula may do in a box.
type roughness uint8

const (
	smooth roughness = iota
	kinked
	jumping
)

func (v interval) width() float64  { return v.hi - v.lo }
func (v interval) middle() float64 { return v.lo + v.width()/2 }

// A box is a range of x, of y and of t.
type box [3]interval

const timeAxis = 2

func (b box) halves(k int) (lower, upper box) {
	lower, upper = b, b
	lower[k].hi, upper[k].lo = b[k].middle(), b[k].middle()
	return lower, upper
}

// point returns the box that holds just one point.
func point(p [3]float64) box {
	return box{{lo: p[0], hi: p[0]}, {lo: p[1], hi: p[1]}, {lo: p[2], hi: p[2]}}
}

// An enclosure bounds one formula in x, y and t. Any other variable counts as x.
type enclosure struct {
	nodes []enclosed // arguments before their users
	uses  [3]bool
	box   box
	round int
}

type enclosed struct {
	op    expr.Op
	args  [3]int // for a Variable, its axis
	value interval
	round int // in which value was computed
}

func newEnclosure(e expr.Expr) *enclosure {
	c := &enclosure{}
	expr.Fold(func(e expr.Expr, args []int) int {
		v, _ := e.Number()
		n := enclosed{op: e.Op(), value: interval{lo: v, hi: v}}
		copy(n.args[:], args)
		if n.op == expr.Variable {
			n.args[0] = map[expr.Symbol]int{expr.X: 0, expr.Y: 1, expr.T: timeAxis}[e.Symbol()]
			c.uses[n.args[0]] = true
		}
		c.nodes = append(c.nodes, n)
		return len(c.nodes) - 1
	}, e)
	return c
}

// over bounds the formula on b.
func (c *enclosure) over(b box) interval {
	c.box = b
	c.round++
	return c.bound(len(c.nodes) - 1)
}

// at returns the value of the formula at a point.
func (c *enclosure) at(p [3]float64) float64 { return c.over(point(p)).middle() }

func (c *enclosure) bound(i int) interval {
	n := &c.nodes[i]
	switch {
	case n.op == expr.Variable:
		return c.box[n.args[0]]
	case n.op == expr.Constant, n.round == c.round:
		return n.value
	}
	v := c.bound(n.args[0])
	switch {
	case n.op == expr.If && (v.lo > 0 || v.hi < 0):
		v = c.bound(n.args[1])
	case n.op == expr.If && v.width() == 0:
		v = c.bound(n.args[2])
	case n.op == expr.If:
		v = either(c.bound(n.args[1]), c.bound(n.args[2]))
	case n.op == expr.Mul && n.args[0] == n.args[1]:
		v = boundBinary(expr.Pow, v, interval{lo: 2, hi: 2})
	case n.op.Arity() == 1:
		v = boundUnary(n.op, v)
	default:
		v = boundBinary(n.op, v, c.bound(n.args[1]))
	}
	if v.lo == v.hi {
		v.rough = smooth
	} else if !(v.lo < v.hi) {
		v.lo, v.hi = math.Inf(-1), math.Inf(1)
	}
	n.value, n.round = v, c.round
	return v
}

// either joins the branches of an undecided condition. If they have no value in
// common, the formula jumps.
func either(a, b interval) interval {
	v := interval{min(a.lo, b.lo), max(a.hi, b.hi), max(a.rough, b.rough, kinked)}
	if gap := max(a.lo, b.lo) - min(a.hi, b.hi); gap > 1e-6*v.width() {
		v.rough = jumping
	}
	return v
}

// increasing holds the functions that never decrease.
var increasing = [...]func(float64) float64{
	expr.Exp: math.Exp, expr.Tanh: math.Tanh, expr.Atan: math.Atan, expr.Erf: math.Erf, expr.Floor: math.Floor,
	expr.Log:  func(v float64) float64 { return math.Log(max(v, 0)) },
	expr.Sqrt: func(v float64) float64 { return math.Sqrt(max(v, 0)) },
	expr.Sign: func(v float64) float64 { return truth(v > 0) - truth(v < 0) },
}

func boundUnary(op expr.Op, a interval) interval {
	switch op {
	case expr.Neg:
		return interval{-a.hi, -a.lo, a.rough}
	case expr.Abs:
		if a.lo < 0 && a.hi >= 0 {
			a.rough = max(a.rough, kinked)
		}
		return interval{max(a.lo, -a.hi, 0), max(-a.lo, a.hi), a.rough}
	case expr.Sin:
		return boundWave(math.Sin, math.Pi/2, a)
	case expr.Cos:
		return boundWave(math.Cos, 0, a)
	case expr.Sign, expr.Floor:
		a.rough = jumping
	}
	return interval{increasing[op](a.lo), increasing[op](a.hi), a.rough}
}

// boundWave bounds a sine wave that has a crest at the given phase.
func boundWave(f func(float64) float64, crest float64, a interval) interval {
	holds := func(phase float64) bool {
		return math.Floor((a.lo-phase)/(2*math.Pi)) != math.Floor((a.hi-phase)/(2*math.Pi))
	}
	left, right := f(a.lo), f(a.hi)
	v := interval{min(left, right), max(left, right), a.rough}
	if holds(crest) {
		v.hi = 1
	}
	if holds(crest + math.Pi) {
		v.lo = -1
	}
	return v
}

func boundBinary(op expr.Op, a, b interval) interval {
	rough := max(a.rough, b.rough)
	corners := func(p, q, r, s float64) interval { return interval{min(p, q, r, s), max(p, q, r, s), rough} }
	everything := interval{math.Inf(-1), math.Inf(1), rough}
	switch op {
	case expr.Add:
		return interval{a.lo + b.lo, a.hi + b.hi, rough}
	case expr.Sub:
		return interval{a.lo - b.hi, a.hi - b.lo, rough}
	case expr.Mul:
		return corners(a.lo*b.lo, a.lo*b.hi, a.hi*b.lo, a.hi*b.hi)
	case expr.Div:
		if b.lo < 0 && b.hi > 0 {
			return everything
		}
		return corners(a.lo/b.lo, a.lo/b.hi, a.hi/b.lo, a.hi/b.hi)
	case expr.Pow:
		switch whole := b.width() == 0 && b.lo == math.Floor(b.lo); {
		case !whole:
			a.lo = max(a.lo, 0)
		case math.Mod(b.lo, 2) == 0:
			a = boundUnary(expr.Abs, a)
		case b.lo < 0 && a.lo < 0 && a.hi > 0:
			return everything
		}
		return corners(math.Pow(a.lo, b.lo), math.Pow(a.lo, b.hi), math.Pow(a.hi, b.lo), math.Pow(a.hi, b.hi))
	case expr.Min:
		return boundUnary(expr.Neg, boundBinary(expr.Max, boundUnary(expr.Neg, a), boundUnary(expr.Neg, b)))
	case expr.Max:
		if a.lo > b.hi {
			return a
		} else if b.lo > a.hi {
			return b
		}
		return interval{max(a.lo, b.lo), max(a.hi, b.hi), max(rough, kinked)}
	case expr.Less:
		return interval{truth(a.hi < b.lo), truth(a.lo < b.hi), jumping}
	case expr.LessEqual:
		return interval{truth(a.hi <= b.lo), truth(a.lo <= b.hi), jumping}
	}
	return interval{truth(a.lo == b.hi && a.hi == b.lo), truth(a.lo <= b.hi && b.lo <= a.hi), jumping} // Equal
}
