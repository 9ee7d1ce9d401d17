package optimize

import (
	"math"
	"sync"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/internal/backend"
	"github.com/rdlab-go/rdlab/pinnlib/internal/parallel"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// cholesky factors a symmetric matrix as L Lᵀ, one panel of columns at a time.
// Nearly all of the work is the product of finished panels, which goes to
// GoMLX's kernels: they are several times quicker than gonum's.
type cholesky struct {
	n, workers int
	lower      []float64
}

const (
	panelWidth = 32  // columns, few enough that the scalar work inside a panel is small
	panelChunk = 256 // rows in one product, which is one core's task
)

// panelProduct multiplies a block of rows by the transpose of another.
var panelProduct = sync.OnceValue(func() *backend.Program {
	return backend.Host().Compile(func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{train.TimesTransposed(in[0], in[1])}
	})
})

func newCholesky(n, workers int) *cholesky { return &cholesky{n, workers, make([]float64, n*n)} }

func (c *cholesky) row(i int) []float64 { return c.lower[i*c.n:][:i+1] }

// factorize factors a + shift·I, reading the lower triangle of a. It reports
// false if that matrix is not positive definite.
func (c *cholesky) factorize(a []float64, shift float64) bool {
	copy(c.lower, a)
	for i := range c.n {
		c.row(i)[i] += shift
	}
	for from := 0; from < c.n; from += panelWidth {
		to := min(from+panelWidth, c.n)
		chunks := (c.n - from + panelChunk - 1) / panelChunk
		rows := func(k int) (int, int) { return from + k*panelChunk, min(from+(k+1)*panelChunk, c.n) }
		if from > 0 {
			parallel.For(c.workers, chunks, func(k int) {
				first, last := rows(k)
				c.subtractFinished(first, last, from, to)
			})
		}
		for i := from; i < to; i++ {
			c.eliminate(i, from, i)
			pivot := c.row(i)[i] - floats.Dot(c.row(i)[from:i], c.row(i)[from:i])
			if !(pivot > 0) {
				return false
			}
			c.row(i)[i] = math.Sqrt(pivot)
		}
		parallel.For(c.workers, chunks, func(k int) {
			first, last := rows(k)
			for i := max(first, to); i < last; i++ {
				c.eliminate(i, from, to)
			}
		})
	}
	return true
}

// subtractFinished removes the columns before from, from rows first to last of the panel.
func (c *cholesky) subtractFinished(first, last, from, to int) {
	left := backend.Rows(c.lower[first*c.n:], last-first, from, c.n)
	right := backend.Rows(c.lower[from*c.n:], to-from, from, c.n)
	out := panelProduct().Run(left, right)[0]
	tensors.MustConstFlatData(out, func(product []float64) {
		for i := first; i < last; i++ {
			floats.Sub(c.lower[i*c.n:][from:to], product[(i-first)*(to-from):][:to-from])
		}
	})
	backend.Free(left, right, out)
}

// eliminate finishes columns from to to of row i, by forward substitution.
func (c *cholesky) eliminate(i, from, to int) {
	row := c.row(i)
	for j := from; j < to; j++ {
		above := c.row(j)
		row[j] = (row[j] - floats.Dot(row[from:j], above[from:j])) / above[j]
	}
}

// solve replaces b by (L Lᵀ)⁻¹ b.
func (c *cholesky) solve(b []float64) {
	l := blas64.Triangular{N: c.n, Stride: c.n, Data: c.lower, Uplo: blas.Lower, Diag: blas.NonUnit}
	x := blas64.Vector{N: c.n, Inc: 1, Data: b}
	blas64.Trsv(blas.NoTrans, l, x)
	blas64.Trsv(blas.Trans, l, x)
}
