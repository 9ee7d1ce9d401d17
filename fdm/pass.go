package fdm

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/vector"
)

// A pass evaluates formulas over the whole grid, a block at a time, so that
// stencils and intermediate values never leave the cache.
type pass struct {
	system   *system
	operands []operand
	workers  []*worker
	into     [][]float64 // a field for each formula
}

// An operand is an array, or a stencil applied to it.
type operand struct {
	array   int
	stencil func(dst, src []float64, at int, pairs []vector.Pair)
	pairs   []vector.Pair
}

// A worker is the workspace of one core.
type worker struct {
	program          *expr.Program
	in, out, scratch [][]float64
}

// newPass compiles formulas for the nodes, or for the faces of an axis.
func (s *system) newPass(face int, exprs []expr.Expr) *pass {
	p := &pass{system: s, into: make([][]float64, len(exprs))}
	if face >= 0 {
		with := map[expr.Symbol]expr.Expr{}
		for _, u := range s.species {
			value := derivative(u.name, face, 0)
			with[value] = expr.Var(value).Add(expr.Var(value.Along(expr.T)))
		}
		for i, e := range exprs {
			exprs[i] = e.Substitute(with)
		}
	}
	symbols := slices.DeleteFunc(expr.Symbols(exprs...), func(v expr.Symbol) bool { return slices.Contains(weightSymbols, v) })
	for _, v := range symbols {
		p.operands = append(p.operands, s.operand(v, face))
	}
	for range cores(len(s.species) * s.size) {
		w := &worker{program: expr.Compile(weightSymbols, symbols, exprs...), in: make([][]float64, len(symbols)), out: make([][]float64, len(exprs))}
		for range len(symbols) {
			w.scratch = append(w.scratch, make([]float64, min(expr.BlockSize, s.size)))
		}
		p.workers = append(p.workers, w)
	}
	return p
}

// operand returns the way to compute v at the nodes, or on the faces of an axis.
func (s *system) operand(v expr.Symbol, face int) operand {
	o := operand{array: s.array[v.Name], stencil: vector.Odd}
	a, m := s.axes[min(int(v.Order[1]), 1)], int(v.Order[0]+v.Order[1])
	switch {
	case v.Order[expr.Time] > 0: // stands for what takes a node's value to the face after it
		o.stencil, o.pairs = vector.Even, s.axes[face].staggered(s.order, 0, 0)
	case m == 0:
	case v.Order[0] == laplacian:
		o.stencil, o.pairs = vector.Even, append(s.axes[0].central(s.order, 2), a.central(s.order, 2)...)
	case v.Order[0] == 1 && v.Order[1] == 1:
		o.stencil, o.pairs = vector.Even, s.mixed()
	case m == highest:
		o.pairs = a.staggered(s.order+2, s.order+1, 0)
	case face >= 0:
		o.pairs = a.staggered(s.order, 1, 0)
	case isFlux(v):
		o.pairs = a.staggered(s.order, 1, -1)
	case m == 1:
		o.pairs = a.central(s.order, 1)
	default:
		o.stencil, o.pairs = vector.Even, a.central(s.order, 2)
	}
	return o
}

// run evaluates the formulas, given the values of the weightSymbols that they use.
func (p *pass) run(weights ...float64) {
	for _, w := range p.workers {
		w.program.Set(weights...)
	}
	if len(p.workers) == 1 {
		p.sweep(p.workers[0], p.system.first, p.system.end)
		return
	}
	first := p.system.first
	share(len(p.workers), p.system.end-first, func(core, lo, hi int) { p.sweep(p.workers[core], first+lo, first+hi) })
}

// cores returns how many cores are worth waking for so many values.
func cores(values int) int {
	const least = 1 << 15 // for each
	if values < 2*least {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), values/least)
}

// share does the elements up to n on so many cores. They take short stretches in
// turn, so that a late one holds nobody up.
func share(cores, n int, do func(core, lo, hi int)) {
	const stretch = 8 * expr.BlockSize
	var next atomic.Int64
	work := func(core int) {
		for hi := int(next.Add(stretch)); hi-stretch < n; hi = int(next.Add(stretch)) {
			do(core, hi-stretch, min(hi, n))
		}
	}
	var wg sync.WaitGroup
	for core := 1; core < cores; core++ {
		wg.Go(func() { work(core) })
	}
	work(0)
	wg.Wait()
}

// sweep does the elements from lo up to hi.
func (p *pass) sweep(w *worker, lo, hi int) {
	for at := lo; at < hi; at += expr.BlockSize {
		n := min(expr.BlockSize, hi-at)
		for k := range p.operands {
			o := &p.operands[k]
			if src := p.system.arrays[o.array]; o.pairs == nil {
				w.in[k] = src[at : at+n]
			} else {
				w.in[k] = w.scratch[k][:n]
				o.stencil(w.in[k], src, at, o.pairs)
			}
		}
		for i, field := range p.into {
			w.out[i] = field[at : at+n]
		}
		w.program.Run(w.out, w.in)
	}
}
