package pde

import (
	"maps"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A Nullcline is the curve in a phase plane on which one species' reaction is
// zero. A NaN separates its branches.
type Nullcline struct {
	Species string
	X, Y    []float64
}

// Nullclines traces the nullclines of the two species that the axes name,
// within their ranges. An axis without a name stands for the first species, or
// the second. The two reactions may not depend on a third species.
func Nullclines(p *Problem, horizontal, vertical Axis) ([]Nullcline, error) {
	k, err := newKinetics(p)
	if err != nil {
		return nil, err
	}
	if len(p.Species) < 2 {
		return nil, InputErrorf("nullclines need two species; for one, use SteadyStates")
	}
	axes := [2]Axis{horizontal, vertical}
	for n := range axes {
		a, i := &axes[n], n
		if a.Name != "" {
			i, err = p.find(a.Name)
			if err != nil {
				return nil, err
			}
		}
		a.Name = p.Species[i].Name
		if err := a.requireRange(); err != nil {
			return nil, err
		}
	}
	if axes[0].Name == axes[1].Name {
		return nil, InputErrorf("both axes are %s; name two species", axes[0].Name)
	}
	var curves []Nullcline
	for _, a := range axes {
		rate := k.rates[p.Index(a.Name)]
		for _, s := range expr.Symbols(rate) {
			if s.Name != axes[0].Name && s.Name != axes[1].Name {
				return nil, InputErrorf("the reaction of %s also depends on %s, so it has no nullcline in this plane", a.Name, s)
			}
		}
		curve := Nullcline{Species: a.Name}
		curve.X, curve.Y = zeroContour(rate, axes)
		curves = append(curves, curve)
	}
	return curves, nil
}

// An edge joins two neighbouring nodes of a mesh, by their indices.
type edge [2]int

// zeroContour traces f = 0 by marching squares. The mesh overhangs the ranges a
// little, so that a branch along a side, such as u = 0, is found.
func zeroContour(f expr.Expr, axes [2]Axis) (xs, ys []float64) {
	const n, overhang = 300, 1.1e-7
	nodes := func(a Axis) []float64 { return Linspace(a.Min-overhang*a.Length(), a.Max+overhang*a.Length(), n) }
	mesh := Mesh(axes[:], nodes(axes[0]), nodes(axes[1]))
	values := f.Eval(n*n, mesh.Column)
	links := map[edge][]edge{}
	for c := range n * (n - 1) {
		if c%n == n-1 {
			continue
		}
		var cut []edge
		for _, e := range []edge{{c, c + 1}, {c + 1, c + n + 1}, {c + n, c + n + 1}, {c, c + n}} {
			if a, b := values[e[0]], values[e[1]]; (a > 0) != (b > 0) && numeric.Finite(a) && numeric.Finite(b) {
				cut = append(cut, e)
			}
		}
		for i := 0; i+1 < len(cut); i += 2 {
			links[cut[i]], links[cut[i+1]] = append(links[cut[i]], cut[i+1]), append(links[cut[i+1]], cut[i])
		}
	}
	// Branches with ends come first, so that each is walked from an end.
	edges := slices.SortedFunc(maps.Keys(links), func(a, b edge) int {
		return slices.Compare([]int{len(links[a]), a[0], a[1]}, []int{len(links[b]), b[0], b[1]})
	})
	roots := edgeRoots(f, axes, mesh, values, edges)
	seen := map[edge]bool{}
	gap := func() {
		if len(xs) > 0 && !math.IsNaN(xs[len(xs)-1]) {
			xs, ys = append(xs, math.NaN()), append(ys, math.NaN())
		}
	}
	for _, start := range edges {
		if seen[start] {
			continue
		}
		path := []edge{start}
		for e := start; ; path = append(path, e) {
			seen[e] = true
			i := slices.IndexFunc(links[e], func(next edge) bool { return !seen[next] })
			if i < 0 {
				break
			}
			e = links[e][i]
		}
		if len(links[start]) == 2 {
			path = append(path, start) // a loop
		}
		gap()
		for _, e := range path {
			if root, ok := roots[e]; ok {
				xs, ys = append(xs, root[0]), append(ys, root[1])
			} else {
				gap()
			}
		}
	}
	return xs, ys
}

// edgeRoots returns the zero of f on each edge. It leaves out those on which f
// changes sign through a pole.
func edgeRoots(f expr.Expr, axes [2]Axis, mesh Points, values []float64, edges []edge) map[edge][2]float64 {
	program := expr.Compile([]expr.Symbol{expr.NewField(axes[0].Name), expr.NewField(axes[1].Name)}, nil, f)
	out := [][]float64{{0}}
	roots := map[edge][2]float64{}
	for _, e := range edges {
		var point [2]float64
		at := func(fraction float64) float64 {
			for k, a := range axes {
				from, to := mesh[a.Name][e[0]], mesh[a.Name][e[1]]
				point[k] = from + fraction*(to-from)
			}
			program.Set(point[:]...)
			program.Run(out, nil)
			return out[0][0]
		}
		fraction, _ := numeric.Bisect(0, 1, func(v float64) bool { return (at(v) > 0) == (values[e[0]] > 0) })
		if rest := at(fraction); math.Abs(rest) <= max(math.Abs(values[e[0]]), math.Abs(values[e[1]])) {
			roots[e] = [2]float64{axes[0].clamp(point[0]), axes[1].clamp(point[1])}
		}
	}
	return roots
}
