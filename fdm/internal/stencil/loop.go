package stencil

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/pde"
)

// A boundaryLoop finds the functionals that the conditions hold. In u(0,t) = integral(u)
// the integral takes in the boundary value, so q = Φ(q), where Φ imposes the conditions
// and measures again. Broyden's method solves that, in two steps if q is one number and Φ is linear.
type boundaryLoop struct {
	*functionals
	unknowns []*functional
	// But for q, these are in units of the sizes, which are those of the operands.
	sizes, q, residual, step, change, response []float64
	inverse                                    [][]float64 // of the Jacobian of q - Φ(q)
}

// newBoundaryLoop returns nil if the conditions hold no functionals but unknowns of time alone.
func newBoundaryLoop(fs *functionals) *boundaryLoop {
	species := slices.Clone(fs.system.equations.laws.Species)
	for i := range species {
		species[i].Rate = expr.Num(0)
	}
	l, held := &boundaryLoop{functionals: fs}, expr.State(model.Formulas(species)...)
	for n, f := range fs.list {
		if f.Kind != pde.LumpedValue && slices.Contains(held, f.Symbol) {
			l.unknowns = append(l.unknowns, &fs.list[n])
		}
	}
	if l.unknowns == nil {
		return nil
	}
	for _, v := range []*[]float64{&l.sizes, &l.q, &l.residual, &l.step, &l.change, &l.response} {
		*v = make([]float64, len(l.unknowns))
	}
	for range l.unknowns {
		l.inverse = append(l.inverse, make([]float64, len(l.unknowns)))
	}
	return l
}

const (
	// The loop is closed at a residual of closed, or of nearlyClosed if rounding allows no less.
	closed, nearlyClosed = 1e-14, 1e-9
	// mostSweeps are allowed, and two more for each unknown.
	mostSweeps = 20
)

// solve starts from the values last found. It leaves NaN if there is no solution nearby.
func (l *boundaryLoop) solve() {
	for i, f := range l.unknowns {
		if !numeric.Finite(*f.value) {
			*f.value = 0
		}
		l.q[i] = *f.value
		clear(l.inverse[i])
		l.inverse[i][i] = 1
	}
	before := math.Inf(1)
	for n := range mostSweeps + 2*len(l.q) {
		l.sweep(n == 0)
		size := numeric.Largest(l.residual)
		if size <= closed || size <= nearlyClosed && size > before/2 {
			return
		}
		if n > 0 {
			l.update()
		}
		for i, f := range l.unknowns {
			l.step[i] = -floats.Dot(l.inverse[i], l.residual)
			l.q[i] += l.step[i] * l.sizes[i]
			*f.value = l.q[i]
		}
		before = size
	}
	for _, f := range l.unknowns {
		*f.value = math.NaN()
	}
}

// sweep finds the residual q - Φ(q), and its change since the last.
func (l *boundaryLoop) sweep(first bool) {
	s := l.system
	s.impose()
	s.prepareRates()
	for i, f := range l.unknowns {
		if first || l.sizes[i] <= run.Tiny {
			size := max(math.Abs(l.q[i]), math.Abs(*f.value))
			if f.Kind == pde.Integral {
				size = max(size, s.grid.Largest(*f.operand)*floats.Sum(l.weights))
			} else {
				size = max(size, s.grid.Largest(*f.operand))
			}
			l.sizes[i] = size + run.Tiny
		}
		residual := (l.q[i] - *f.value) / l.sizes[i]
		l.residual[i], l.change[i] = residual, residual-l.residual[i]
	}
}

// update makes the inverse take the last change to the last step, by the least change to the Jacobian.
func (l *boundaryLoop) update() {
	for i, row := range l.inverse {
		l.response[i] = floats.Dot(row, l.change)
	}
	along := floats.Dot(l.step, l.response)
	clear(l.change) // It now takes the product of the step with the inverse.
	for i, row := range l.inverse {
		floats.AddScaled(l.change, l.step[i], row)
	}
	for i := 0; i < len(l.inverse) && along != 0; i++ {
		floats.AddScaled(l.inverse[i], (l.step[i]-l.response[i])/along, l.change)
	}
}
