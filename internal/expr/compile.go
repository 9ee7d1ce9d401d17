package expr

import (
	"fmt"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/vector"
)

// Compile returns a program for exprs, which must hold no Derivative. A uniform
// symbol has one value for all points, and what depends only on those is
// computed once. Each shared subexpression is computed once a point.
func Compile(uniform, varying []Symbol, exprs ...Expr) *Program {
	exprs = LowerPowers(exprs...)
	c := compiler{
		Program: &Program{scalars: make([]float64, len(uniform)), firstFree: len(varying) + len(exprs)},
		varies:  mapFor[bool](exprs), uses: mapFor[int](exprs), scalarOf: map[Expr]int{}, slotOf: map[Expr]int{},
	}
	c.values = c.firstFree
	for i, s := range uniform {
		c.scalarOf[Var(s)] = i
	}
	for i, s := range varying {
		c.slotOf[Var(s)], c.varies[Var(s)] = i, true
	}
	Fold(func(e Expr, varies []bool) bool {
		for _, a := range e.Args() {
			c.uses[a]++
		}
		c.varies[e] = c.varies[e] || slices.Contains(varies, true)
		return c.varies[e]
	}, exprs...)
	for _, e := range exprs {
		c.uses[e]++
	}
	for i, e := range exprs {
		if _, done := c.slotOf[e]; done || !c.varies[e] {
			c.emitSum(e, len(varying)+i, false)
		} else {
			c.emit(e, len(varying)+i)
		}
	}
	c.assignRegisters()
	c.Set()
	return c.Program
}

// LowerPowers writes small whole and half powers as products and roots, which are far quicker.
func LowerPowers(exprs ...Expr) []Expr { return Fold(lowerPower, exprs...) }

// maxLoweredPower is the largest power that products compute faster than a logarithm does.
const maxLoweredPower = 16

func lowerPower(e Expr, args []Expr) Expr {
	if e.Op() == Pow {
		if k, ok := args[1].Number(); ok && math.Abs(k) <= maxLoweredPower && 2*k == math.Round(2*k) {
			product := Num(1)
			if k != math.Trunc(k) {
				product = Apply(Sqrt, args[0])
			}
			for n, square := int(math.Abs(k)), args[0]; n > 0; n, square = n/2, square.Mul(square) {
				if n%2 == 1 {
					product = square.Mul(product)
				}
			}
			if k < 0 {
				return Num(1).Div(product)
			}
			return product
		}
	}
	return e.WithArgs(args)
}

// A compiler gives every value a slot of its own, and shares them out last.
type compiler struct {
	*Program
	varies   map[Expr]bool
	uses     map[Expr]int
	scalarOf map[Expr]int
	slotOf   map[Expr]int
	values   int
}

// scalar returns the index of e, which is the same at every point.
func (c *compiler) scalar(e Expr) int {
	if i, ok := c.scalarOf[e]; ok {
		return i
	}
	if e.Op() == Variable || e.Op() == Derivative {
		panic(fmt.Sprintf("expr: Compile has no value for %v", Symbols(e)))
	}
	var args []int
	for _, a := range e.Args() {
		args = append(args, c.scalar(a))
	}
	v, constant := e.Number()
	c.scalarOf[e], c.scalars = len(c.scalars), append(c.scalars, v)
	if !constant {
		c.scalarCode = append(c.scalarCode, instruction{op: e.Op(), value: e.function(), dst: c.scalarOf[e], args: args})
	}
	return c.scalarOf[e]
}

// slot returns the slot that holds e at each point.
func (c *compiler) slot(e Expr) int {
	if _, ok := c.slotOf[e]; !ok {
		c.values++
		if slot := c.values - 1; c.varies[e] {
			c.emit(e, slot)
		} else {
			c.slotOf[e], c.spread = slot, append(c.spread, spread{slot, c.scalar(e)})
		}
	}
	return c.slotOf[e]
}

func (c *compiler) emit(e Expr, dst int) {
	args := e.Args()
	switch _, _, scaled := c.scaled(e); {
	case e.Op() == Add, e.Op() == Sub, scaled:
		c.emitSum(e, dst, true)
		c.slotOf[e] = dst
		return
	case e.Op() == Derivative:
		panic("expr: Compile needs derivatives expanded")
	case e.Op() == Mul && c.plainProduct(args[0]):
		args = append(args[0].Args(), args[1])
	case e.Op() == Mul && c.plainProduct(args[1]):
		args = append(args[1].Args(), args[0])
	}
	code := instruction{op: e.Op(), value: e.function(), dst: dst}
	for _, a := range args {
		code.args = append(code.args, c.slot(a))
	}
	c.code, c.slotOf[e] = append(c.code, code), dst
}

// plainProduct reports whether e multiplies two varying values for one use.
func (c *compiler) plainProduct(e Expr) bool {
	return e.Op() == Mul && c.uses[e] == 1 && c.varies[e.Args()[0]] && c.varies[e.Args()[1]]
}

// scaled splits e into a uniform factor and the rest, if it has that form. The
// factor may be the first of a longer product, as in k*u*v.
func (c *compiler) scaled(e Expr) (factor, rest Expr, ok bool) {
	args := e.Args()
	switch {
	case e.Op() == Neg:
		return Num(-1), args[0], true
	case e.Op() != Mul:
	case !c.varies[args[0]]:
		return args[0], args[1], true
	case !c.varies[args[1]]:
		return args[1], args[0], true
	case c.uses[args[0]] == 1:
		factor, rest, ok = c.scaled(args[0])
		if ok {
			rest = rest.Mul(args[1])
			c.varies[rest] = true
			c.uses[rest] = max(c.uses[rest], 1)
		}
	}
	return factor, rest, ok
}

// emitSum computes e in one pass, as a linear combination. Only the chain of
// sums down the left is opened, so brackets keep their meaning for rounding.
func (c *compiler) emitSum(e Expr, dst int, open bool) {
	code, offset := instruction{op: Add, dst: dst}, Num(0)
	var weights []Expr
	var add func(weight, e Expr, open, leading bool)
	add = func(weight, e Expr, open, leading bool) {
		if !c.varies[e] && len(code.args) <= 1 && offset.Is(0) {
			offset = weight.Mul(e)
			return
		}
		open = open && c.varies[e]
		if open && leading && (e.Op() == Add || e.Op() == Sub) {
			left, right := e.Args()[0], e.Args()[1]
			add(weight, left, c.uses[left] == 1, true)
			if e.Op() == Sub {
				weight = weight.Neg()
			}
			add(weight, right, c.uses[right] == 1, false)
			return
		}
		if open {
			if factor, rest, ok := c.scaled(e); ok {
				add(weight.Mul(factor), rest, c.uses[rest] == 1, false)
				return
			}
		}
		slot := c.slot(e)
		if k := slices.Index(code.args, slot); k >= 0 {
			weights[k] = weights[k].Add(weight)
		} else {
			code.args, weights = append(code.args, slot), append(weights, weight)
		}
	}
	add(Num(1), e, open, true)
	for _, w := range weights {
		code.weights = append(code.weights, c.scalar(w))
	}
	code.offset, code.terms = c.scalar(offset), make([]vector.Term, len(code.args))
	c.code = append(c.code, code)
}

// assignRegisters lets values whose lives do not overlap share a register.
func (c *compiler) assignRegisters() {
	lastUse, register := make([]int, c.values), make([]int, c.values)
	for i, code := range c.code {
		for _, a := range code.args {
			lastUse[a] = i
		}
	}
	count := c.firstFree
	for v := range count {
		register[v], lastUse[v] = v, -1
	}
	for i, s := range c.spread {
		register[s.slot], lastUse[s.slot], c.spread[i].slot = count, -1, count
		count++
	}
	var free []int
	for i := range c.code {
		code := &c.code[i]
		if code.dst >= c.firstFree {
			if len(free) == 0 {
				free, count = append(free, count), count+1
			}
			register[code.dst], free = free[len(free)-1], free[:len(free)-1]
		}
		code.dst = register[code.dst]
		for k, a := range code.args { // after dst, which a long sum writes before its last read
			code.args[k] = register[a]
			if lastUse[a] == i {
				free, lastUse[a] = append(free, register[a]), -1
			}
		}
	}
	c.slots = make([][]float64, count)
}
