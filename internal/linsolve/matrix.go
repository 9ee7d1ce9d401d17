package linsolve

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/vector"
)

// A Matrix is sparse and square, and each of its rows holds its diagonal once.
type Matrix struct {
	Pattern
	Values []float64
}

// Size returns the number of rows.
func (m Matrix) Size() int { return len(m.RowStart) - 1 }

// Row returns the columns and values of the entries in row i.
func (m Matrix) Row(i int) (columns []int32, values []float64) {
	from, to := m.RowStart[i], m.RowStart[i+1]
	return m.Columns[from:to], m.Values[from:to]
}

// Diagonal returns the diagonal entry of row i.
func (m Matrix) Diagonal(i int) *float64 {
	columns, values := m.Row(i)
	return &values[slices.Index(columns, int32(i))]
}

func (m Matrix) rowTimes(i int, x []float64) (sum float64) {
	columns, values := m.Row(i)
	for k, j := range columns {
		sum += values[k] * x[j]
	}
	return sum
}

// Product sets dst to the matrix times x.
func (m Matrix) Product(dst, x []float64) {
	for i := range dst {
		dst[i] = m.rowTimes(i, x)
	}
}

// A Direct solves A x = b by the factorisation of [Sparse], which pivots where it
// must. It keeps its analysis for as long as the pattern stays the same.
type Direct struct {
	Position [][3]int32 // of each unknown on its grid
	sparse   *Sparse
}

// dwarfing is the factor of A in I + dwarfing·A, beside which the identity is below rounding.
const dwarfing = 0x1p300

// nudge is the share of a row's largest entry by which its diagonal is moved off a singular block.
const nudge = 1e-5

// Factor reports whether it has found factors. Rows are exchanged only within a front, so if
// a is singular on a part of the grid they are those of a nearby matrix, good for preconditioning.
func (d *Direct) Factor(a Matrix) bool {
	if d.sparse == nil || !slices.Equal(d.sparse.pattern.Columns, a.Columns) {
		d.sparse = NewSparse(a.Pattern, d.Position)
	}
	if d.sparse.Factor(a.Values, -dwarfing) {
		return true
	}
	a.Values = slices.Clone(a.Values)
	for i := range a.Size() {
		_, values := a.Row(i)
		*a.Diagonal(i) += nudge * vector.MaxAbs(values)
	}
	return d.sparse.Factor(a.Values, -dwarfing)
}

// Solve sets x to the solution for b.
func (d *Direct) Solve(x, b []float64) {
	for i, v := range b {
		x[i] = dwarfing * v
	}
	d.sparse.Solve(x)
}

// Matrix is [Assembly.Finish] for a matrix of n rows. Its values last until the next is finished.
func (a *Assembly) Matrix(n int) Matrix {
	const placeholder = 1e-300 // keeps a zero diagonal in the pattern
	for i := range n {
		a.Add(i, i, placeholder)
	}
	a.Finish(n)
	return Matrix{a.Pattern, a.Values}
}
