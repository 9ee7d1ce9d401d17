package linsolve

import "math"

// A Multigrid is a preconditioner whose cost is linear in the unknowns: Notay's algebraic
// multigrid, with aggregates of up to four unknowns, Gauss-Seidel smoothing and a
// K-cycle. Aggregates follow the strongest couplings, so stretched cells and advection
// do no harm. It suits matrices like that of -∇², with rows weighted by their cells' volumes.
type Multigrid struct {
	a       Matrix
	inverse []float64 // of the diagonal
	// aggregate holds each unknown's number on the coarser level, or -1 if smoothing is enough for it.
	aggregate []int32
	// solveCoarse is nil if there are no aggregates.
	solveCoarse      Operator
	coarseB, coarseX []float64
}

const (
	// coarsest is the number of unknowns that are solved for directly.
	coarsest = 2000
	// leastCoarsening is the ratio of two levels' sizes under which a K-cycle is no longer of linear cost.
	leastCoarsening = 2
	// strong is the least share of a row's strongest coupling along which it is paired.
	strong = 0.25
	// dominant is the ratio of a diagonal to the rest of its row from which smoothing alone converges fast.
	dominant = 5
	// A coarse level takes up to cycleSteps iterations, to reduce its residual by cycleTol.
	cycleSteps, cycleTol = 2, 0.25
)

// NewMultigrid returns nil if the coarsest level is singular. Unknown i lies at the grid
// node position[i], and is aggregated only with others of its kind, such as its species.
func NewMultigrid(a Matrix, position [][3]int32, kind []int32) *Multigrid {
	m := &Multigrid{a: a, inverse: make([]float64, a.Size())}
	for i := range m.inverse {
		m.inverse[i] = 1 / *a.Diagonal(i)
	}
	coarse := a
	for range 2 {
		pairs, leaders := pairUp(coarse, kind)
		coarse, position, kind = galerkin(coarse, pairs, len(leaders)), pick(position, leaders), pick(kind, leaders)
		for i, k := range m.aggregate {
			if k >= 0 {
				m.aggregate[i] = pairs[k]
			}
		}
		if m.aggregate == nil {
			m.aggregate = pairs
		}
	}
	n := coarse.Size()
	m.coarseB, m.coarseX = make([]float64, n), make([]float64, n)
	switch {
	case n == 0:
	case n <= coarsest || leastCoarsening*n > a.Size():
		direct := &Direct{Position: position}
		if !direct.Factor(coarse) {
			return nil
		}
		m.solveCoarse = direct.Solve
	default:
		next, krylov := NewMultigrid(coarse, position, kind), new(GCR)
		if next == nil {
			return nil
		}
		m.solveCoarse = func(x, b []float64) { krylov.Solve(x, b, coarse.Product, next.Cycle, cycleTol, cycleSteps) }
	}
	return m
}

func pick[T any](all []T, places []int32) []T {
	picked := make([]T, len(places))
	for k, i := range places {
		picked[k] = all[i]
	}
	return picked
}

// pairUp joins each unknown to its most strongly coupled free neighbour. It returns the
// number of each one's pair, or -1, and the first unknown of each pair.
func pairUp(a Matrix, kind []int32) (pairs, leaders []int32) {
	const free = -2
	pairs = make([]int32, a.Size())
	for i := range pairs {
		columns, values := a.Row(i)
		sum := 0.0
		for k, j := range columns {
			if int(j) != i {
				sum += math.Abs(values[k])
			}
		}
		pairs[i] = free
		if math.Abs(*a.Diagonal(i)) > dominant*sum {
			pairs[i] = -1
		}
	}
	for i := range pairs {
		if pairs[i] != free {
			continue
		}
		pairs[i], leaders = int32(len(leaders)), append(leaders, int32(i))
		columns, values := a.Row(i)
		sign, partner, best, strongest := math.Copysign(1, *a.Diagonal(i)), int32(i), 0.0, 0.0
		for k, j := range columns {
			if coupling := -sign * values[k]; kind[j] == kind[i] {
				strongest = max(strongest, coupling)
				if pairs[j] == free && coupling > best {
					partner, best = j, coupling
				}
			}
		}
		if best >= strong*strongest {
			pairs[partner] = pairs[i]
		}
	}
	return pairs, leaders
}

// galerkin returns PᵀAP, where P copies the value of each of n pairs to its members.
func galerkin(a Matrix, pairs []int32, n int) Matrix {
	var coarse Assembly
	for i, row := range pairs {
		columns, values := a.Row(i)
		for k, j := range columns {
			if row >= 0 && pairs[j] >= 0 {
				coarse.Add(int(row), int(pairs[j]), values[k])
			}
		}
	}
	return coarse.Matrix(n)
}

// Cycle sets x to an approximate solution of A x = b.
func (m *Multigrid) Cycle(x, b []float64) {
	clear(x)
	for i := range x {
		x[i] = (b[i] - m.a.rowTimes(i, x)) * m.inverse[i]
	}
	if m.solveCoarse != nil {
		clear(m.coarseB)
		for i, k := range m.aggregate {
			if k >= 0 {
				m.coarseB[k] += b[i] - m.a.rowTimes(i, x)
			}
		}
		m.solveCoarse(m.coarseX, m.coarseB)
		for i, k := range m.aggregate {
			if k >= 0 {
				x[i] += m.coarseX[k]
			}
		}
	}
	for i := len(x) - 1; i >= 0; i-- {
		x[i] += (b[i] - m.a.rowTimes(i, x)) * m.inverse[i]
	}
}
