package grid

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// A Grading is a smooth density of nodes along an axis of length L:
//
//	Background/L + Σ 1/sqrt(Width² + (x - Centre)²)
//
// Cells grow geometrically away from each cluster, so a layer costs only the
// logarithm of its thinness.
type Grading struct {
	Background float64
	Clusters   []Cluster
}

// A Cluster is a place where nodes crowd.
type Cluster struct{ Centre, Width float64 }

func (c Cluster) density(x float64) float64 {
	return 1 / math.Sqrt(c.Width*c.Width+(x-c.Centre)*(x-c.Centre))
}

func (g Grading) density(a pde.Axis, x float64) float64 {
	sum := g.Background / a.Length()
	for _, c := range g.Clusters {
		sum += c.density(x)
	}
	return sum
}

func (g Grading) formula(a pde.Axis) expr.Expr {
	sum := expr.Num(g.Background / a.Length())
	for _, c := range g.Clusters {
		distance := expr.Var(a.Symbol()).Sub(expr.Num(c.Centre))
		sum = sum.Add(expr.Num(1).Div(expr.Num(c.Width * c.Width).Add(distance.Mul(distance)).Sqrt()))
	}
	return sum
}

// integral returns the integral of the density, from the start of the axis to x.
func (g Grading) integral(a pde.Axis, x float64) float64 {
	sum := g.Background * (x - a.Min) / a.Length()
	for _, c := range g.Clusters {
		sum += math.Asinh((x-c.Centre)/c.Width) - math.Asinh((a.Min-c.Centre)/c.Width)
	}
	return sum
}

// divide returns the ends of n pieces with equal integrals, by Newton's method
// from each to the next, which a bracket keeps safe.
func (g Grading) divide(a pde.Axis, n int) []float64 {
	const iterations, converged = 60, 1e-9 // The error left is the square of the last change.
	ends, piece := make([]float64, n+1), g.integral(a, a.Max)/float64(n)
	ends[0], ends[n] = a.Min, a.Max
	for i := 1; i < n; i++ {
		lo, hi, x, excess := ends[i-1], a.Max, ends[i-1], -piece
		for range iterations {
			next := x - excess/g.density(a, x)
			if !(lo <= next && next <= hi) {
				next = (lo + hi) / 2
			}
			done := next == x || math.Abs(excess) < converged*piece
			x = next
			if done {
				break
			}
			excess = g.integral(a, x) - float64(i)*piece
			if excess < 0 {
				lo = x
			} else {
				hi = x
			}
		}
		ends[i] = x
	}
	return ends
}

// Folds returns the integral of the density over the axis.
func (g Grading) Folds(a pde.Axis) float64 { return g.integral(a, a.Max) }

// cellsPerFold is the fewest cells over which their width may change by a factor of e.
const cellsPerFold = 2.5

// FewestCells returns how many keep neighbouring cells alike in width.
func (g Grading) FewestCells(a pde.Axis) int {
	if len(g.Clusters) == 0 {
		return 0
	}
	return int(math.Ceil(cellsPerFold * g.integral(a, a.Max)))
}

// A Demand asks for cells no wider than Width at a position.
type Demand struct{ At, Width float64 }

const (
	mostClusters = 8
	// clusterMargin makes a cluster meet the demands next to its own too.
	clusterMargin = 1.3
	// thinnest is the least width of a cluster, relative to the magnitude of the
	// coordinate. Thinner cells would be spaced unevenly by rounding.
	thinnest = 1e-9
)

// Grade returns the spacing of a that meets the demands with the fewest cells. It is
// uniform unless grading divides their number by gain. Its grading stays gentle on
// a grid that is coarser by a factor.
func Grade(a pde.Axis, demands []Demand, gain, coarser float64) Spacing {
	demands = slices.SortedFunc(slices.Values(demands), func(d, e Demand) int { return cmp.Compare(d.Width, e.Width) })
	best, fewest := Grading{}, a.Length()/demands[0].Width
	// The cells number perUnit times the integral of the density.
	for perUnit := coarser * cellsPerFold; perUnit < fewest && !a.Periodic; perUnit *= math.Sqrt2 {
		for background := 1.0; background*perUnit < fewest; background *= 2 {
			g, met := meet(a, demands, perUnit, background)
			if cells := perUnit * g.integral(a, a.Max); met && cells < fewest {
				best, fewest = g, cells
			}
		}
	}
	if uniform := a.Length() / demands[0].Width; gain*fewest > uniform {
		best, fewest = Grading{}, uniform
	}
	return Spacing{int(math.Ceil(min(fewest, math.MaxInt32) - onNode)), best}
}

// meet adds a cluster for the strictest demand that is not yet met, until all are.
func meet(a pde.Axis, demands []Demand, perUnit, background float64) (_ Grading, met bool) {
	g, least := Grading{Background: background}, thinnest*max(-a.Min, a.Max)
	for _, d := range demands {
		needed := 1 / max(perUnit*d.Width, 2*least)
		switch {
		case needed <= background/a.Length():
			return g, true
		case needed <= g.density(a, d.At):
			continue
		case len(g.Clusters) == mostClusters:
			return g, false
		}
		g.Clusters = append(g.Clusters, Cluster{d.At, 1 / (clusterMargin * needed)})
	}
	return g, true
}
