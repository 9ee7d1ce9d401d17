package fdm

import (
	"runtime"
	"slices"
	"sync"

	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/pde"
)

// A system is the ordinary differential equation u' = f(t, u) that equations
// become on their grid.
type system struct {
	*equations
	arrays      [][]float64 // the fields of the current state, the fluxes, then stored fields
	array       map[string]int
	sides       []*side
	faces       []*pass // one for each axis that has fluxes
	rates       *pass
	gauging     *pass
	linearised  *jacobian
	held        []int // the places in a state, ghosts apart, that conditions fix
	evaluations int
}

func newSystem(q *equations) *system {
	s := &system{equations: q, array: map[string]int{}}
	add := func(name string, values []float64) {
		s.array[name], s.arrays = len(s.arrays), append(s.arrays, values)
	}
	var rates []pde.Expr
	for _, u := range q.species {
		add(u.name, nil)
		rates = append(rates, u.rate)
	}
	for _, f := range q.fluxes {
		add(f.name, make([]float64, q.size))
	}
	for symbol, field := range q.fields {
		add(symbol.Name, field)
	}
	for k := range q.axes {
		var values []pde.Expr
		var into [][]float64
		for _, f := range q.fluxes {
			if f.axis == k {
				values, into = append(values, f.value), append(into, s.arrays[s.array[f.name]])
			}
		}
		if len(values) > 0 {
			p := s.newPass(k, values...)
			p.into, s.faces = into, append(s.faces, p)
		}
		s.sides = append(s.sides, s.newSide(k, 0), s.newSide(k, 1))
	}
	s.rates = s.newPass(-1, rates...)
	return s
}

// newState returns a state of zeros.
func (s *system) newState() []float64 { return make([]float64, len(s.species)*s.size) }

// rate sets dst to f(t, u).
func (s *system) rate(dst []float64, t float64, u []float64) { s.advance(dst, t, u, 1) }

// advance sets dst to the sum of the terms and c f(t, u), and to zero wherever
// the state is not free. It imposes the conditions on u, which must not be dst.
func (s *system) advance(dst []float64, t float64, u []float64, c float64, terms ...vector.Term) {
	s.evaluations++
	s.complete(t, u)
	for _, p := range s.faces {
		p.run(t)
	}
	if len(s.faces) > 0 {
		for _, side := range s.sides {
			side.extendFluxes()
		}
	}
	p := s.rates
	p.weight, p.terms = c, append(p.terms[:0], terms...)
	for i := range p.into {
		p.into[i] = s.field(dst, i)
	}
	p.run(t)
	s.clearHeld(dst)
}

// impose makes u the current state, and gives it its boundary values.
func (s *system) impose(t float64, u []float64) {
	for i := range s.species {
		s.arrays[i] = s.field(u, i)
	}
	for _, side := range s.sides {
		side.impose(t)
	}
}

// complete is impose, and also fills the ghosts: those of y first, so that the
// corners can follow along x.
func (s *system) complete(t float64, u []float64) {
	s.impose(t, u)
	for _, side := range slices.Backward(s.sides) {
		side.fillGhosts(t)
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
		clear(field[s.end:])
		for at := s.first + x.nodes; at < s.end; at += y.stride {
			clear(field[at : at+2*x.ghost])
		}
	}
}

// A pass evaluates formulas over the whole grid, a block at a time, so that
// stencils and intermediate values never leave the cache.
type pass struct {
	system   *system
	operands []operand
	workers  []*worker
	into     [][]float64 // a field for each formula
	// If there are terms, the pass stores their sum plus weight times the
	// formula. They are whole states.
	weight float64
	terms  []vector.Term
}

// An operand is an array, or a stencil applied to it.
type operand struct {
	array   int
	stencil func(dst, src []float64, at int, pairs []vector.Pair)
	pairs   []vector.Pair
}

// A worker is the workspace of one core.
type worker struct {
	program          *pde.Program
	in, out, scratch [][]float64
	terms            []vector.Term
}

// parallelShare is the least number of values that is worth waking a core for.
const parallelShare = 1 << 15

// newPass compiles formulas for the nodes, or for the faces of an axis.
func (s *system) newPass(face int, exprs ...pde.Expr) *pass {
	p := &pass{system: s, into: make([][]float64, len(exprs))}
	if face >= 0 {
		with := map[pde.Symbol]pde.Expr{}
		for _, u := range s.species {
			value := derivative(u.name, face, 0)
			with[value] = pde.Var(value).Add(pde.Var(value.Along(pde.T)))
		}
		for i, e := range exprs {
			exprs[i] = e.Substitute(with)
		}
	}
	symbols := slices.DeleteFunc(pde.Symbols(exprs...), func(v pde.Symbol) bool { return v == pde.T })
	for _, v := range symbols {
		p.operands = append(p.operands, s.operand(v, face))
	}
	for range max(1, min(runtime.GOMAXPROCS(0), len(s.species)*s.size/parallelShare)) {
		w := &worker{program: pde.Compile([]pde.Symbol{pde.T}, symbols, exprs...), in: make([][]float64, len(symbols)), out: make([][]float64, len(exprs))}
		for range len(symbols) + len(exprs) {
			w.scratch = append(w.scratch, make([]float64, min(pde.BlockSize, s.size)))
		}
		p.workers = append(p.workers, w)
	}
	return p
}

// operand returns the way to compute v at the nodes, or on the faces of an axis.
func (s *system) operand(v pde.Symbol, face int) operand {
	o := operand{array: s.array[v.Name], stencil: vector.Odd}
	a, m := s.axes[min(int(v.Dy), 1)], int(v.Dx+v.Dy)
	switch {
	case v.Dt > 0: // stands for what takes a node's value to the face after it
		o.stencil, o.pairs = vector.Even, s.axes[face].staggered(s.order, 0, 0)
	case m == 0:
	case v.Dx == laplacian:
		o.stencil, o.pairs = vector.Even, append(s.axes[0].central(s.order, 2), a.central(s.order, 2)...)
	case v.Dx == 1 && v.Dy == 1:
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

func (p *pass) run(t float64) {
	first, n := p.system.first, p.system.end-p.system.first
	if len(p.workers) == 1 {
		p.sweep(p.workers[0], t, first, first+n)
		return
	}
	var wg sync.WaitGroup
	for i, w := range p.workers {
		wg.Go(func() { p.sweep(w, t, first+i*n/len(p.workers), first+(i+1)*n/len(p.workers)) })
	}
	wg.Wait()
}

// sweep does the elements from lo up to hi.
func (p *pass) sweep(w *worker, t float64, lo, hi int) {
	w.program.Set(t)
	for at := lo; at < hi; at += pde.BlockSize {
		n := min(pde.BlockSize, hi-at)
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
			if w.out[i] = field[at : at+n]; len(p.terms) > 0 {
				w.out[i] = w.scratch[len(w.in)+i][:n]
			}
		}
		w.program.Run(w.out, w.in)
		for i := 0; len(p.terms) > 0 && i < len(p.into); i++ {
			w.terms = append(w.terms[:0], vector.Term{Weight: p.weight, Values: w.out[i]})
			for _, term := range p.terms {
				w.terms = append(w.terms, vector.Term{Weight: term.Weight, Values: term.Values[i*p.system.size+at:]})
			}
			vector.Sum(p.into[i][at:at+n], 0, w.terms...)
		}
	}
}
