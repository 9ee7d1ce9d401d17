package linsolve

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/vector"
)

// A front is the dense matrix in which the unknowns of one separator, its
// pivots, are eliminated. Its other unknowns, the border, belong to later fronts:
//
//	[ P·F11  P·F12 ]   [ L11    ] [ U11  U12    ]
//	[   F21    F22 ] = [ L21  I ] [      update ]
type front struct {
	first, pivots int     // the pivots have consecutive ranks from first
	border        []int32 // ranks, increasing
	inParent      []int32 // the border's places in the parent, increasing
	runs          []run   // inParent again
	children      []*front
	entries       [2][]entry // of each panel
	fork          *fork      // nil if the front and those below it are worked in one goroutine

	left   []float64 // the pivots' columns, one after another: U11 with its diagonal inverted, L11 and L21
	right  []float64 // U12, by rows
	update []float64 // by rows; shares storage with other fronts' once the parent has it
	swaps  []int32   // with pivoting, row k was exchanged with row swaps[k]
	x      []float64 // the front's share of a solve

	// multiplier is the largest magnitude in L, here or below. It is infinite
	// if the elimination failed.
	multiplier float64
}

// A run is a stretch of a border whose places in the parent are consecutive, and
// are all among its pivots or all in its border.
type run struct{ start, place, length int32 }

// An entry says where in a front's left or right panel a value of the matrix belongs.
type entry struct{ value, place int32 }

const (
	// narrow is the number of columns that are eliminated one at a time: the
	// height of the matrix product's tile.
	narrow = 4
	// leastPivot is the least ratio of a pivot to the border's part of its column,
	// whose rows cannot be exchanged with it. Raising a pivot to √ε balances the
	// change to the matrix against the growth of rounding errors.
	leastPivot = 0x1p-26
)

func (f *front) size() int { return f.pivots + len(f.border) }

// stored returns the number of entries in the front's factors.
func (f *front) stored() int { return f.pivots * (f.size() + len(f.border)) }

// columns is the left panel, with the pivots' columns as its rows.
func (f *front) columns() vector.Matrix {
	return vector.Matrix{Data: f.left, Down: f.size(), Across: 1}
}

// upper is U12.
func (f *front) upper() vector.Matrix {
	return vector.Matrix{Data: f.right, Down: len(f.border), Across: 1}
}

func (f *front) panels() [2][]float64 { return [2][]float64{f.left, f.right} }

// place returns the panel that holds an element of a pivot's row or column, and its index there.
func (f *front) place(row, column int) (panel, index int) {
	if column < f.pivots {
		return 0, column*f.size() + row
	}
	return 1, row*len(f.border) + column - f.pivots
}

// extendAdd adds a child's update to the front, in blocks.
func (f *front) extendAdd(child *front) {
	p, q, n := f.pivots, len(f.border), len(child.border)
	from, update := vector.Matrix{Data: child.update, Down: n, Across: 1}, vector.Matrix{Data: f.update, Down: q, Across: 1}
	split := 0
	for split < len(child.runs) && int(child.runs[split].place) < p {
		f.addColumns(child, child.runs[split])
		split++
	}
	for _, rows := range child.runs {
		to, i := f.upper(), int(rows.place)
		if i >= p {
			to, i = update, i-p
		}
		for _, columns := range child.runs[split:] {
			vector.AddBlock(to.From(i, int(columns.place)-p), from.From(int(rows.start), int(columns.start)), int(rows.length), int(columns.length))
		}
	}
}

// addColumns adds a run of the columns of a child's update to the left panel.
// That transposes them, so it takes four at a time to use what the cache fetches.
func (f *front) addColumns(child *front, columns run) {
	m, n := f.size(), len(child.border)
	to, j, end := f.left[int(columns.place)*m:], int(columns.start), int(columns.start+columns.length)
	for ; j+4 <= end; j, to = j+4, to[4*m:] {
		c0, c1, c2, c3 := to[:m], to[m:][:m], to[2*m:][:m], to[3*m:][:m]
		for i, row := range child.inParent {
			from := (*[4]float64)(child.update[i*n+j:])
			c0[row] += from[0]
			c1[row] += from[1]
			c2[row] += from[2]
			c3[row] += from[3]
		}
	}
	for ; j < end; j, to = j+1, to[m:] {
		for i, row := range child.inParent {
			to[row] += child.update[i*n+j]
		}
	}
}

// eliminate factors the assembled front, and reports whether it found every pivot.
func (f *front) eliminate(pivoting bool) bool {
	p, q := f.pivots, len(f.border)
	if !f.factorColumns(0, p, pivoting) {
		return false
	}
	if p > 0 && q > 0 {
		f.solveUpper(0, p)
		update := vector.Matrix{Data: f.update, Down: q, Across: 1}
		f.subProduct(update, f.columns().From(0, p).Transposed(), f.upper(), q, q, p)
	}
	return true
}

// halfway splits a range that is wider than narrow at a multiple of narrow.
func halfway(from, to int) int { return from + (to-from+narrow)/(2*narrow)*narrow }

// factorColumns factors columns from:to, to which the earlier ones have been
// applied. Halving the range leaves nearly all the work to matrix products.
func (f *front) factorColumns(from, to int, pivoting bool) bool {
	m, columns := f.size(), f.columns()
	if to-from <= narrow {
		for k := from; k < to; k++ {
			f.substitute(f.left[k*m:][:m], from, k)
			if pivoting {
				f.exchange(k)
			}
			if !f.divide(k) {
				return false
			}
		}
		return true
	}
	mid := halfway(from, to)
	if !f.factorColumns(from, mid, pivoting) {
		return false
	}
	f.solveColumns(from, mid, mid, to)
	f.subProduct(columns.From(mid, mid), columns.From(mid, from), columns.From(from, mid), to-mid, m-mid, mid-from)
	return f.factorColumns(mid, to, pivoting)
}

// substitute does the steps from:to of forward substitution with L on x, which
// may end before the front does.
func (f *front) substitute(x []float64, from, to int) {
	m := f.size()
	for i := from + 1; i < to; i++ {
		sum := x[i]
		for k := from; k < i; k++ {
			sum -= f.left[k*m+i] * x[k]
		}
		x[i] = sum
	}
	if to < len(x) {
		vector.SubRows(x[to:], x[from:], 1, f.left[from*m+to:], m, to-from)
	}
}

// exchange brings the pivot block's best candidate in column k to the diagonal,
// and raises it if it is still too small.
func (f *front) exchange(k int) {
	p, m := f.pivots, f.size()
	column, best := f.left[k*m:][:m], k
	for i := k + 1; i < p; i++ {
		if math.Abs(column[i]) > math.Abs(column[best]) {
			best = i
		}
	}
	f.swaps[k] = int32(best)
	panels := f.panels()
	for j := range m {
		panel, a := f.place(k, j)
		_, b := f.place(best, j)
		panels[panel][a], panels[panel][b] = panels[panel][b], panels[panel][a]
	}
	column[k] = math.Copysign(max(math.Abs(column[k]), leastPivot*vector.MaxAbs(column[p:])), column[k])
}

// divide turns column k below its pivot into multipliers, and reports whether
// the pivot could be inverted.
func (f *front) divide(k int) bool {
	column := f.left[k*f.size():][k:f.size()]
	inverse, below := 1/column[0], column[1:]
	column[0] = inverse
	f.multiplier = max(f.multiplier, vector.MaxAbs(below)*math.Abs(inverse))
	vector.Sum(below, 0, vector.Term{Weight: inverse, Values: below})
	return inverse != 0 && math.Abs(inverse) <= math.MaxFloat64
}

// solveColumns applies the inverse of L11's diagonal block from:to to those rows
// of the columns left:right.
func (f *front) solveColumns(from, to, left, right int) {
	m, columns := f.size(), f.columns()
	if to-from <= narrow {
		for j := left; j < right; j++ {
			f.substitute(f.left[j*m:][:to], from, to)
		}
		return
	}
	mid := halfway(from, to)
	f.solveColumns(from, mid, left, right)
	f.subProduct(columns.From(left, mid), columns.From(left, from), columns.From(from, mid), right-left, to-mid, mid-from)
	f.solveColumns(mid, to, left, right)
}

// solveUpper applies the inverse of L11's diagonal block from:to to those rows of F12.
func (f *front) solveUpper(from, to int) {
	q, m, upper := len(f.border), f.size(), f.upper()
	if to-from <= narrow {
		for i := from + 1; i < to; i++ {
			vector.SubRows(upper.Data[i*q:][:q], f.left[from*m+i:], m, upper.Data[from*q:], q, i-from)
		}
		return
	}
	mid := halfway(from, to)
	f.solveUpper(from, mid)
	f.subProduct(upper.From(mid, 0), f.columns().From(from, mid).Transposed(), upper.From(from, 0), to-mid, q, mid-from)
	f.solveUpper(mid, to)
}

// forward applies any exchanges and the inverse of L to f.x.
func (f *front) forward(pivoting bool) {
	x := f.x
	if pivoting {
		for k, i := range f.swaps {
			x[k], x[i] = x[i], x[k]
		}
	}
	for from := 0; from < f.pivots; from += narrow {
		f.substitute(x, from, min(from+narrow, f.pivots))
	}
}

// backward solves with U for the pivots' part of f.x, given the border's.
func (f *front) backward() {
	x, p, m := f.x, f.pivots, f.size()
	vector.SubDots(x[:p], f.right, x[p:])
	for to := p; to > 0; {
		from := (to - 1) / narrow * narrow
		for i := to - 1; i >= from; i-- {
			sum := x[i]
			for k := to - 1; k > i; k-- {
				sum -= f.left[k*m+i] * x[k]
			}
			x[i] = sum * f.left[i*m+i]
		}
		if from > 0 {
			vector.SubRows(x[:from], x[from:], 1, f.left[from*m:], m, to-from)
		}
		to = from
	}
}
