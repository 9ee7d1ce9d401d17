package linsolve

import (
	"math"
	"unsafe"
)

// A Pattern is the places of a square matrix's entries, by rows (CSR).
type Pattern struct{ RowStart, Columns []int32 }

// Sparse solves systems with the matrix I - gamma*J, where J couples nearby
// nodes of a grid, by multifrontal LU under geometric nested dissection. For N
// unknowns in two dimensions, factoring costs O(N^1.5) and solving O(N log N); in
// three, O(N²) and O(N^(4/3)). It is not safe for concurrent use.
type Sparse struct {
	// Mass, if not nil, is a diagonal that takes the place of I.
	Mass []float64

	pattern     Pattern
	order, rank []int32  // the unknowns in the order of elimination, and its inverse
	fronts      []*front // children before their parents

	// The equilibrated matrix is diag(scale) plus values, in the pattern's order.
	scale, values []float64

	b                      []float64 // the vector that the passes of a solve work on
	pivoting               bool      // whether the factors have rows exchanged
	refines                bool      // whether solves check their residual, and refine
	rhs, correction, trial []float64
}

// NewSparse analyses the pattern of J, in which unknown i lies at the grid node
// position[i]. The pattern need not be symmetric, sorted or hold the diagonal,
// and repeated entries add. It is kept, and must not change. Storage for the
// factors is left to the first [Sparse.Factor].
func NewSparse(p Pattern, position [][3]int32) *Sparse {
	s := &Sparse{pattern: p}
	graph := undirected(p, len(position))
	s.order, s.rank, s.fronts = dissect(graph, position)
	s.findBorders(graph)
	s.planForks(s.root(), 0)
	return s
}

func (s *Sparse) root() *front { return s.fronts[len(s.fronts)-1] }

// unknowns returns the pivots of f in the caller's numbering.
func (s *Sparse) unknowns(f *front) []int32 { return s.order[f.first:][:f.pivots] }

// Cost returns the floating-point operations of a Factor and of a Solve, and the
// memory that s holds once it has factored.
func (s *Sparse) Cost() (factorFlops, solveFlops, bytes float64) {
	for _, f := range s.fronts {
		p, q := float64(f.pivots), float64(len(f.border))
		factorFlops += 2*p*p*p/3 + 2*p*q*(p+q) + q*q
	}
	panels, updates, shares := s.lengths()
	n, entries := len(s.order), len(s.pattern.Columns)
	numbers := panels + updates + shares + entries + 4*n
	indices := 2*shares + 2*entries + n
	return factorFlops, 2 * float64(panels), float64(8*numbers + 4*indices + len(s.fronts)*int(unsafe.Sizeof(front{})))
}

// Factor factors I - gamma*J, where values holds J in the pattern's order. It
// returns false if the matrix is singular or not finite, or so near to singular
// on a part of the grid that solves would be inaccurate. Only the first call allocates.
func (s *Sparse) Factor(values []float64, gamma float64) bool {
	if s.scale == nil {
		s.allocate()
	}
	if !s.equilibrate(values, gamma) {
		return false
	}
	// Diagonal pivots are tried first. They are stable for diffusion whatever the
	// species' units, on which a choice by magnitude would depend.
	return s.attempt(false) || s.attempt(true)
}

// attempt factors the equilibrated matrix, with or without exchanging rows in
// the pivot blocks, and reports whether solves will be accurate.
func (s *Sparse) attempt(pivoting bool) bool {
	s.pivoting = pivoting
	s.factor(s.root())
	multiplier := s.root().multiplier
	s.refines = pivoting || multiplier > safeMultiplier
	return multiplier < math.Inf(1) && (!s.refines || s.probe())
}

// equilibrate sets the matrix, with each row scaled by the power of two that
// brings its largest term into [1, 2). It reports whether the matrix is finite.
func (s *Sparse) equilibrate(values []float64, gamma float64) bool {
	const infinite = 0x7ff << 52 // the bits of the exponent
	for i := range s.scale {
		from, to := s.pattern.RowStart[i], s.pattern.RowStart[i+1]
		exponent := math.Float64bits(massAt(s.Mass, i)) & infinite
		for _, v := range values[from:to] {
			exponent = max(exponent, math.Float64bits(gamma*v)&infinite)
		}
		if exponent == infinite || exponent == 0 {
			return false
		}
		s.scale[i] = 1 / math.Float64frombits(exponent)
		weight := -gamma * s.scale[i]
		for e := from; e < to; e++ {
			s.values[e] = weight * values[e]
		}
	}
	return true
}

// factor assembles and eliminates f, after the fronts below it.
func (s *Sparse) factor(f *front) {
	s.descend(f, (*Sparse).factor, 0)
	f.multiplier = 0
	clear(f.left)
	clear(f.right)
	clear(f.update)
	for k, i := range s.unknowns(f) {
		f.left[k*f.size()+k] = s.scale[i] * massAt(s.Mass, int(i))
	}
	for k, panel := range f.panels() {
		for _, e := range f.entries[k] {
			panel[e.place] += s.values[e.value]
		}
	}
	for _, child := range f.children {
		f.multiplier = max(f.multiplier, child.multiplier)
		f.extendAdd(child)
	}
	if math.IsInf(f.multiplier, 1) || !f.eliminate(s.pivoting) {
		f.multiplier = math.Inf(1)
	}
}

// Solve replaces b with the solution x of (I - gamma*J) x = b. The last call of
// [Sparse.Factor] must have returned true.
func (s *Sparse) Solve(b []float64) {
	if s.refines {
		copy(s.rhs, b)
	}
	s.substitute(b)
	if s.refines {
		s.refine(b)
	}
}

// substitute solves with the factors, in place.
func (s *Sparse) substitute(b []float64) {
	s.b = b
	s.forward(s.root())
	s.backward(s.root())
	s.b = nil
}

// forward solves with L for the pivots of f and the fronts below it.
func (s *Sparse) forward(f *front) {
	s.descend(f, (*Sparse).forward, 0)
	for k, i := range s.unknowns(f) {
		f.x[k] = s.scale[i] * s.b[i]
	}
	clear(f.x[f.pivots:])
	for _, child := range f.children {
		for k, v := range child.x[child.pivots:] {
			f.x[child.inParent[k]] += v
		}
	}
	f.forward(s.pivoting)
}

// backward solves with U for the pivots of f and the fronts below it.
func (s *Sparse) backward(f *front) {
	f.backward()
	for k, i := range s.unknowns(f) {
		s.b[i] = f.x[k]
	}
	for _, child := range f.children {
		border := child.x[child.pivots:]
		for k, place := range child.inParent {
			border[k] = f.x[place]
		}
	}
	s.descend(f, (*Sparse).backward, 1)
}
