package stencil

import (
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A colouring finds the entries of a system's Jacobian, by the method of Curtis,
// Powell and Reid. Nodes out of each other's reach affect no rate in common, so one
// evaluation of the exact tangent system gives the columns of all those of one colour.
type colouring struct {
	system, tangent *system
	reach           grid.Node // how many nodes away a value can affect a rate
	// unknown numbers the nodes, by their place in a field. Species i at a node is
	// row and column species*unknown + i.
	unknown []int32
	place   []int // in a state, of each row
	in, out []float64
	// constant reports whether the Jacobian is the same at all times and states, and
	// current whether it has been found since the parameters changed.
	constant, current bool
}

func newColouring(s *system) *colouring {
	g, q := s.grid, s.equations
	c := &colouring{system: s, tangent: newSystem(q.tangent()), unknown: make([]int32, g.Size)}
	c.in, c.out = c.tangent.newState(), c.tangent.newState()
	for k, a := range g.Axes {
		// A flux widens the stencil, and so does a one-sided closure.
		hasFlux := slices.ContainsFunc(q.fluxes, func(f flux) bool { return f.axis == k })
		switch {
		case a.Periodic && !hasFlux:
			c.reach[k] = q.order / 2
		case a.Periodic || !hasFlux:
			c.reach[k] = q.order
		default:
			c.reach[k] = q.order + 2
		}
	}
	for _, row := range g.Rows {
		for n := range g.Axes[0].Nodes {
			at := row + n
			if a := g.Axes[0]; a.Periodic { // Folding the axis in two keeps its ends near each other.
				at = row + [2]int{n / 2, a.Nodes - 1 - n/2}[n%2]
			}
			c.unknown[at] = int32(len(c.place) / len(s.fields))
			for i := range s.fields {
				c.place = append(c.place, i*g.Size+at)
			}
		}
	}
	c.constant = isLinear(q)
	return c
}

// isLinear reports whether the equations are linear in the state, with coefficients that do not change.
func isLinear(q *equations) bool {
	exprs := q.formulas()
	for _, u := range q.species {
		for _, sides := range u.boundary {
			exprs = append(exprs, sides[0].Value, sides[1].Value)
		}
	}
	return !slices.ContainsFunc(exprs, func(e expr.Expr) bool {
		return e.Given() && slices.ContainsFunc(expr.Fields(e), func(v expr.Symbol) bool {
			return q.table.known.Any(e.Diff(v), expr.OnState|expr.OnTime)
		})
	})
}

// colours returns the nodes of each colour along an axis. They are dealt out in
// blocks of nearly equal length, so that they stay apart round a periodic axis too.
func colours(a *grid.Axis, reach int) (nodes [][]int) {
	blocks := max(a.Nodes/(2*reach+1), 1)
	for b := range blocks {
		first := b * a.Nodes / blocks
		for n := first; n < (b+1)*a.Nodes/blocks; n++ {
			if n-first == len(nodes) {
				nodes = append(nodes, nil)
			}
			nodes[n-first] = append(nodes[n-first], n)
		}
	}
	return nodes
}

// entries calls set for each entry that may be other than zero. It reports false,
// and does nothing, if they cannot have changed since the last call.
func (c *colouring) entries(t float64, u []float64, set func(row, column int, v float64)) bool {
	if c.constant && c.current {
		return false
	}
	c.current, c.tangent.origin = true, c.system.origin
	g, species := c.system.grid, len(c.system.fields)
	copy(c.in, u)
	change, response := c.in[len(u):], c.out[len(u):]
	for s := range species {
		var reach, lastColour grid.Node
		if c.system.needsNeighbours(s) {
			reach = c.reach
		}
		byAxis := [expr.MaxAxes][][]int{{{0}}, {{0}}, {{0}}}
		for k := range g.Axes {
			byAxis[k] = colours(&g.Axes[k], reach[k])
			lastColour[k] = len(byAxis[k]) - 1
		}
		grid.Each(grid.Node{}, lastColour, func(colour grid.Node) {
			columns := func(do func(grid.Node)) {
				for _, z := range byAxis[2][colour[2]] {
					for _, y := range byAxis[1][colour[1]] {
						for _, x := range byAxis[0][colour[0]] {
							do(grid.Node{x, y, z})
						}
					}
				}
			}
			clear(change)
			columns(func(n grid.Node) { change[s*g.Size+g.Offset(n)] = 1 })
			c.tangent.Combine(c.out, t, c.in, 1, 0)
			columns(func(n grid.Node) { c.column(n, s, reach, response, set) })
		})
	}
	return true
}

// column reads the entries for species s at a node from the response round it.
func (c *colouring) column(n grid.Node, s int, reach grid.Node, response []float64, set func(row, column int, v float64)) {
	g, species := c.system.grid, len(c.system.fields)
	var first, count, nodes, stride grid.Node
	for k := range n {
		count[k], nodes[k] = 1, 1
		if k >= len(g.Axes) {
			continue
		}
		a := &g.Axes[k]
		nodes[k], stride[k] = a.Nodes, a.Stride
		if a.Periodic {
			first[k], count[k] = (n[k]+reach[k]*(a.Nodes-1))%a.Nodes, min(2*reach[k]+1, a.Nodes)
		} else {
			first[k] = max(n[k]-reach[k], 0)
			count[k] = min(n[k]+reach[k]+1, a.Nodes) - first[k]
		}
	}
	column := species*int(c.unknown[g.Offset(n)]) + s
	for z := range count[2] {
		for y := range count[1] {
			row := g.First + (first[2]+z)%nodes[2]*stride[2] + (first[1]+y)%nodes[1]*stride[1]
			for x := first[0]; x < first[0]+count[0]; x++ {
				at := row + x
				if x >= nodes[0] {
					at -= nodes[0]
				}
				for i := range species {
					v := response[i*g.Size+at]
					if !numeric.Finite(v) {
						v = 0 // The slope of a root at zero is infinite, and Newton's method can do without it.
					}
					set(species*int(c.unknown[at])+i, column, v)
				}
			}
		}
	}
}
