package stencil

import (
	"fmt"
	"math"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/vector"
)

// An array is a field that formulas read.
type array struct {
	kind  arrayKind
	index int
}

type arrayKind uint8

const (
	speciesArray     arrayKind = iota
	fluxArray                  // on the faces of an axis
	coefficientArray           // a formula in space, stored once
	forcingArray               // a formula in space and time, stored for each time
	functionalArray            // a convolution
	termArray                  // one that [System.Combine] adds
)

// An operator is a difference formula, in the computational coordinates.
type operator uint8

const (
	identity operator = iota
	firstDerivative
	secondDerivative
	mixedDerivative // along the axis and another
	laplacian       // along every axis, in one pass
	toFace          // what takes a node's value to the face after it
	toNode          // what takes the value on the face after a node to that node
	faceDerivative
	faceDissipation // the derivative of order p+1 on a face, for upwinding
	divergence      // the derivative at a node of values on faces
	sideDerivative  // one-sided, at the end of the axis that other numbers
)

// An operand is an operator applied to an array.
type operand struct {
	array
	operator    operator
	axis, other int
}

// diffusive reports whether the operand is one that a diffusivity multiplies.
func (o operand) diffusive() bool {
	switch o.operator {
	case secondDerivative, mixedDerivative, laplacian, faceDerivative, divergence:
		return true
	}
	return false
}

// An operandTable gives operands the symbols by which formulas hold them.
type operandTable struct {
	operands map[expr.Symbol]operand
	known    expr.Dependences
}

// variable returns the formula that stands for o.
func (t operandTable) variable(o operand) expr.Expr {
	s, dependence := expr.NewField(fmt.Sprint(o)), expr.OnState
	switch o.kind {
	case coefficientArray:
		s.Kind, dependence = expr.Parameter, expr.OnSpace
	case functionalArray:
		s.Kind = expr.Parameter // The local Jacobian holds it fixed.
	case forcingArray:
		s.Kind, dependence = expr.Parameter, expr.OnSpace|expr.OnTime
	}
	t.operands[s], t.known[expr.Var(s)] = o, dependence
	return expr.Var(s)
}

// in returns the symbols of exprs that stand for operands.
func (t operandTable) in(exprs ...expr.Expr) (symbols []expr.Symbol) {
	for _, s := range expr.Symbols(exprs...) {
		if _, ok := t.operands[s]; ok {
			symbols = append(symbols, s)
		}
	}
	return symbols
}

// A kernel computes an operand from the array that a slot holds.
type kernel struct {
	slot  *[]float64
	apply func(dst, src []float64, at int, pairs []vector.Pair)
	pairs []vector.Pair // nil for the identity
}

func newKernel(g *grid.Grid, order int, o operand, slot *[]float64) kernel {
	a := &g.Axes[o.axis]
	switch o.operator {
	case identity:
		return kernel{slot: slot}
	case firstDerivative:
		return kernel{slot, vector.Odd, central(a, order, 1)}
	case secondDerivative:
		return kernel{slot, vector.Even, central(a, order, 2)}
	case sideDerivative:
		return kernel{slot, vector.Odd, oneSided(a, order, o.other)}
	case mixedDerivative:
		return kernel{slot, vector.Even, product(central(a, order, 1), central(&g.Axes[o.other], order, 1))}
	case laplacian:
		var pairs []vector.Pair
		for k := range g.Axes {
			pairs = append(pairs, central(&g.Axes[k], order, 2)...)
		}
		return kernel{slot, vector.Even, pairs}
	case toFace:
		return kernel{slot, vector.Even, staggered(a, order, 0, 0)}
	case toNode:
		return kernel{slot, vector.Even, staggered(a, order, 0, -1)}
	case faceDerivative:
		return kernel{slot, vector.Odd, staggered(a, order, 1, 0)}
	case faceDissipation:
		return kernel{slot, vector.Odd, staggered(a, order+2, order+1, 0)}
	case divergence:
		return kernel{slot, vector.Odd, staggered(a, order, 1, -1)}
	}
	panic(fmt.Sprint("stencil: no kernel for ", o))
}

// central returns the stencil for the m-th derivative at a node.
func central(a *grid.Axis, order, m int) []vector.Pair {
	return grid.Central(order/2, m, a.Stride, a.H)
}

// staggered returns the stencil for the m-th derivative midway between the
// elements at shift and shift+1, from the given number of points.
func staggered(a *grid.Axis, points, m, shift int) []vector.Pair {
	r := points / 2
	weights := numeric.Lagrange(nil, grid.Offsets(float64(1-r), points), 0.5, m)
	return grid.Pairs(weights, shift+r, shift+1-r, a.Stride, math.Pow(a.H, float64(-m)))
}

// product returns the even stencil that applies two odd ones in turn.
func product(first, second []vector.Pair) (pairs []vector.Pair) {
	for _, p := range first {
		for _, q := range second {
			w := p.Weight * q.Weight
			pairs = append(pairs, vector.Pair{Weight: w, A: p.A + q.A, B: p.B + q.B}, vector.Pair{Weight: -w, A: p.A + q.B, B: p.B + q.A})
		}
	}
	return pairs
}

// symbol returns the magnitude by which a first or second derivative multiplies
// the wave that turns by theta from one element to the next.
func symbol(a *grid.Axis, pairs []vector.Pair, m int, theta float64) (sum float64) {
	for _, p := range pairs {
		phase := theta * float64(p.A-p.B) / float64(2*a.Stride)
		if m == 1 {
			sum += 2 * p.Weight * math.Sin(phase)
		} else {
			sum += 2 * p.Weight * (1 - math.Cos(phase))
		}
	}
	return sum
}

// orderConstants are what depends on the order of the stencils alone.
type orderConstants struct {
	// upwinding is the weight of the difference of order p+2 by which the
	// upwind-biased formula of order p+1 exceeds the central one.
	upwinding float64
	// A side with a slope condition has a mode of its own. It is faster than the
	// shortest wave by slopeMode, and sees a Robin coefficient multiplied by robinMode.
	slopeMode, robinMode float64
}

var constantsOfOrder = map[int]orderConstants{
	2: {-1.0 / 12, 1, 1},
	4: {1.0 / 60, 1.39, 1.5},
	6: {-1.0 / 280, 1.70, 1.6},
}

// MaxOrder is the highest of the stencils.
const MaxOrder = 6

// FewestCells is what the one-sided stencils of an order need.
func FewestCells(order int) int { return 2*order - 2 }
