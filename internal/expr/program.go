package expr

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/vector"
)

// BlockSize is the number of points that a [Program] works on at a time, chosen
// so that its intermediate values stay in the cache.
const BlockSize = 1024

// A Program evaluates formulas at many points, a block at a time with vector
// instructions. It holds its own workspace: compile one for each goroutine.
type Program struct {
	scalars    []float64 // the uniform inputs, then constants and what follows from them
	scalarCode []instruction
	code       []instruction
	slots      [][]float64 // the current block of the inputs, the outputs, then the registers
	firstFree  int         // the slot of the first register
	spread     []spread
	capacity   int // of each register
	stale      bool
}

// An instruction stores op of args at dst. They index the scalars in scalar
// code, and the slots otherwise. There, Add is a linear combination, whose
// offset and weights are scalars, and Mul has two or three factors.
type instruction struct {
	op      Op
	value   func(a, b, c float64) float64
	dst     int
	args    []int
	offset  int
	weights []int
	terms   []vector.Term
}

// A spread is a register that holds one scalar at every point.
type spread struct{ slot, scalar int }

// Set gives the uniform symbols their values, in the order given to [Compile].
func (p *Program) Set(uniform ...float64) {
	copy(p.scalars, uniform)
	for i := range p.scalarCode {
		c := &p.scalarCode[i]
		var v [3]float64
		for k, a := range c.args {
			v[k] = p.scalars[a]
		}
		p.scalars[c.dst] = c.value(v[0], v[1], v[2])
	}
	for i := range p.code {
		for k, w := range p.code[i].weights {
			p.code[i].terms[k].Weight = p.scalars[w]
		}
	}
	p.stale = true
}

// Run stores each formula in its slice of out, given a column of each varying
// symbol. It fills len(out[0]) points. The outputs must not overlap the inputs.
func (p *Program) Run(out, in [][]float64) {
	total := len(out[0])
	p.prepare(min(total, BlockSize))
	for at := 0; at < total; at += BlockSize {
		n := min(BlockSize, total-at)
		for k, column := range in {
			p.slots[k] = column[at : at+n]
		}
		for k, column := range out {
			p.slots[len(in)+k] = column[at : at+n]
		}
		for i := range p.code {
			p.execute(&p.code[i], n)
		}
	}
}

// prepare readies the registers for blocks of n points.
func (p *Program) prepare(n int) {
	if n > p.capacity {
		p.capacity, p.stale = n, true
		for k := p.firstFree; k < len(p.slots); k++ {
			p.slots[k] = make([]float64, n)
		}
	}
	if p.stale {
		for _, s := range p.spread {
			if r, v := p.slots[s.slot], p.scalars[s.scalar]; len(r) > 0 && math.Float64bits(r[0]) != math.Float64bits(v) {
				vector.Fill(r, v)
			}
		}
		p.stale = false
	}
}

func (p *Program) execute(c *instruction, n int) {
	dst := p.slots[c.dst][:n]
	if c.op == Add {
		for k, a := range c.args {
			c.terms[k].Values = p.slots[a]
		}
		vector.Sum(dst, p.scalars[c.offset], c.terms...)
		return
	}
	first, last := p.slots[c.args[0]][:n], p.slots[c.args[len(c.args)-1]][:n]
	switch c.op {
	case Mul:
		if len(c.args) == 3 {
			vector.Mul3(dst, first, p.slots[c.args[1]], last)
		} else {
			vector.Mul(dst, first, last)
		}
	case Div:
		vector.Div(dst, first, last)
	case Sqrt:
		vector.Sqrt(dst, first)
	case Exp:
		vector.Exp(dst, first)
	case Less:
		vector.Less(dst, first, last)
	case If:
		vector.Select(dst, first, p.slots[c.args[1]], last)
	case Abs:
		for i, v := range first {
			dst[i] = math.Abs(v)
		}
	case Max:
		for i, v := range first {
			dst[i] = max(v, last[i])
		}
	case Call:
		for i, b := range p.slots[c.args[1]][:n] {
			dst[i] = c.value(first[i], b, last[i])
		}
	default:
		value := c.value
		for i := range dst {
			dst[i] = value(first[i], last[i], 0)
		}
	}
}
