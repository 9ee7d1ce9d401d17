package expr

import (
	"math"
	"slices"
)

// A Box is a range for each variable of an [Enclosure].
type Box []Interval

// With returns a copy of b with another range for variable k.
func (b Box) With(k int, lo, hi float64) Box {
	b = slices.Clone(b)
	b[k] = Between(lo, hi)
	return b
}

// Halves cuts b in two along variable k.
func (b Box) Halves(k int) (lower, upper Box) {
	return b.With(k, b[k].Lo, b[k].Middle()), b.With(k, b[k].Middle(), b[k].Hi)
}

// An Enclosure bounds one formula by interval arithmetic. It holds its own
// workspace: make one for each goroutine.
type Enclosure struct {
	nodes []enclosed // arguments before their users
	uses  []bool
	box   Box
	round int
}

type enclosed struct {
	op     Op
	callee Opaque
	args   [3]int // for a Variable, its place in a box
	value  Interval
	round  int // in which value was computed
}

// Enclose prepares e for boxes over the given variables, which must include all of its own.
func Enclose(e Expr, variables ...Symbol) *Enclosure {
	c := &Enclosure{uses: make([]bool, len(variables)), box: make(Box, len(variables))}
	Fold(func(e Expr, args []int) int {
		v, _ := e.Number()
		n := enclosed{op: e.Op(), callee: e.Callee(), value: Between(v, v)}
		copy(n.args[:], args)
		switch n.op {
		case Derivative:
			panic("expr: Enclose needs derivatives expanded")
		case Variable:
			n.args[0] = slices.Index(variables, e.Symbol())
			if n.args[0] < 0 {
				panic("expr: Enclose has no range for " + e.Symbol().String())
			}
			c.uses[n.args[0]] = true
		}
		c.nodes = append(c.nodes, n)
		return len(c.nodes) - 1
	}, e)
	return c
}

// Size returns the number of operations in one evaluation.
func (c *Enclosure) Size() int { return len(c.nodes) }

// Uses reports whether the formula holds variable k.
func (c *Enclosure) Uses(k int) bool { return c.uses[k] }

// Over bounds the formula on b.
func (c *Enclosure) Over(b Box) Interval {
	copy(c.box, b)
	c.round++
	return c.bound(len(c.nodes) - 1)
}

// At returns the value of the formula at a point.
func (c *Enclosure) At(point ...float64) float64 {
	for k, v := range point {
		c.box[k] = Between(v, v)
	}
	return c.Over(c.box).Middle()
}

func (c *Enclosure) bound(i int) Interval {
	n := &c.nodes[i]
	switch {
	case n.op == Variable:
		return c.box[n.args[0]]
	case n.op == Constant, n.round == c.round:
		return n.value
	}
	v := c.bound(n.args[0])
	switch {
	case n.op == If && (v.Lo > 0 || v.Hi < 0):
		v = c.bound(n.args[1])
	case n.op == If && v.Width() == 0:
		v = c.bound(n.args[2])
	case n.op == If:
		v = either(c.bound(n.args[1]), c.bound(n.args[2]))
	case n.op == Call:
		v = n.callee.Bound([3]Interval{v, c.bound(n.args[1]), c.bound(n.args[2])})
	case n.op == Mul && n.args[0] == n.args[1]:
		v = boundPow(v, Between(2, 2))
	case n.op.Arity() == 1:
		v = operations[n.op].bound(v, v)
	default:
		v = operations[n.op].bound(v, c.bound(n.args[1]))
	}
	if v.Lo == v.Hi {
		v.Continuity = Smooth
	} else if !(v.Lo < v.Hi) {
		v.Lo, v.Hi = math.Inf(-1), math.Inf(1)
	}
	n.value, n.round = v, c.round
	return v
}

// Breaks returns the pieces of b along variable k, in order and no wider than
// resolution, in which the formula has a kink or a jump. Each says which. A
// break on the border of two pieces may be in both. If the search takes more than
// so many evaluations, the remaining pieces are wider and complete is false.
func (c *Enclosure) Breaks(b Box, k int, resolution float64, evaluations int) (pieces []Interval, complete bool) {
	b = slices.Clone(b)
	var search func(v Interval)
	search = func(v Interval) {
		evaluations--
		b[k] = v
		continuity, middle := c.Over(b).Continuity, v.Middle()
		switch {
		case continuity == Smooth:
		case evaluations < 0, v.Width() <= resolution, middle == v.Lo, middle == v.Hi:
			pieces = append(pieces, Interval{v.Lo, v.Hi, continuity})
		default:
			search(Between(v.Lo, middle))
			search(Between(middle, v.Hi))
		}
	}
	search(b[k])
	return pieces, evaluations >= 0
}
