package train

import (
	"runtime"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/rdlab-go/rdlab/internal/backend"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pinnlib/internal/parallel"
)

// An Evaluator computes formulas in a Net's outputs at any points, in float64
// on the host. It is safe for concurrent use.
type Evaluator struct {
	plan    *plan
	program *backend.Program
}

// NewEvaluator prepares the formulas. The operator is optional, as in a Term.
func NewEvaluator(net *Net, formulas []expr.Expr, operator Operator) *Evaluator {
	p := newPlan(net, formulas, operator)
	return &Evaluator{p, backend.Host().Compile(func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{p.evaluate(in[0], in[1]).values()}
	})}
}

// Eval returns the values of each formula for the weights theta.
func (e *Evaluator) Eval(theta []float64, points Points) [][]float64 {
	// Each size of tile is compiled apart, so there are only two: one that stays in
	// the cache, and one for a few points.
	const cachedTile = 512
	n, size := points.Len(), cachedTile
	if n <= vectorLength {
		size = vectorLength
	}
	values := mapped(e.plan.formulas, func(expr.Expr) []float64 { return make([]float64, n) })
	columns := e.plan.columnsAt(n, points.Column)
	weights := backend.Host().Tensor(dtypes.Float64, theta, 1, len(theta))
	defer backend.Free(weights)
	parallel.For(runtime.GOMAXPROCS(0), (n+size-1)/size, func(i int) {
		block := make([]float64, 0, len(columns)*size)
		for _, column := range columns {
			block = appendPadded(block, column[i*size:], size, column[n-1])
		}
		in := backend.Host().Tensor(dtypes.Float64, block, 1, len(columns), size)
		out := e.program.Run(weights, in)[0]
		rows := backend.Floats(out)
		backend.Free(in, out)
		for k := range values {
			copy(values[k][i*size:], rows[k*size:(k+1)*size])
		}
	})
	return values
}
