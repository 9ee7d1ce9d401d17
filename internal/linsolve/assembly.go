package linsolve

import "slices"

// An Assembly collects a sparse matrix, again and again. Its pattern only grows, so
// an entry that happens to be zero costs no new analysis.
type Assembly struct {
	Pattern Pattern
	Values  []float64
	rows    [][]cell
}

type cell struct {
	column int32
	value  float64
}

// Add adds to an entry of the next matrix.
func (a *Assembly) Add(row, column int, v float64) {
	if v == 0 {
		return
	}
	if row >= len(a.rows) {
		a.rows = append(a.rows, make([][]cell, row+1-len(a.rows))...)
	}
	a.rows[row] = append(a.rows[row], cell{int32(column), v})
}

// Finish makes the entries added since the last call the matrix, which has n rows.
// It reports whether the pattern is new.
func (a *Assembly) Finish(n int) (changed bool) {
	old, slot := a.Pattern, make([]int, n) // slot is one more than the place of a column in the last row that has it.
	p, values := Pattern{RowStart: make([]int32, n+1), Columns: make([]int32, 0, len(old.Columns))}, a.Values[:0]
	place := func(column int32, start int) *float64 {
		if slot[column] <= start {
			p.Columns, values = append(p.Columns, column), append(values, 0)
			slot[column] = len(values)
		}
		return &values[slot[column]-1]
	}
	for i := range n {
		start := len(values)
		if old.RowStart != nil {
			for _, column := range old.Columns[old.RowStart[i]:old.RowStart[i+1]] {
				place(column, start)
			}
		}
		if i < len(a.rows) {
			for _, e := range a.rows[i] {
				*place(e.column, start) += e.value
			}
			a.rows[i] = a.rows[i][:0]
		}
		p.RowStart[i+1] = int32(len(values))
	}
	a.Pattern, a.Values = p, values
	return !slices.Equal(old.RowStart, p.RowStart)
}
