package linsolve

import (
	"math"
	"slices"
)

// leafSize is the number of unknowns up to which a part is left whole: a cut
// would save less arithmetic than its two further fronts cost.
const leafSize = 20

// normals are those of the planes that may cut a part. Where stencils follow
// the axes, an oblique plane needs fewer nodes for its area, so these come first
// and win ties.
var normals = [][3]int32{
	{1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1},
	{1, 1, 0}, {1, -1, 0}, {1, 0, 1}, {1, 0, -1}, {0, 1, 1}, {0, 1, -1},
	{1, 0, 0}, {0, 1, 0}, {0, 0, 1},
}

func (p Pattern) row(i int32) []int32 { return p.Columns[p.RowStart[i]:p.RowStart[i+1]] }

// undirected returns the pattern of A + Aᵀ without its diagonal, for A of order n.
func undirected(p Pattern, n int) Pattern {
	start := make([]int32, n+1)
	for i := range int32(n) {
		for _, j := range p.row(i) {
			start[i+1]++
			start[j+1]++
		}
	}
	for i := range n {
		start[i+1] += start[i]
	}
	both, next := Pattern{start, make([]int32, start[n])}, slices.Clone(start)
	for i := range int32(n) {
		for _, j := range p.row(i) {
			both.Columns[next[i]] = j
			next[i]++
			both.Columns[next[j]] = i
			next[j]++
		}
	}
	graph, seenBy := Pattern{make([]int32, n+1), both.Columns[:0]}, make([]int32, n)
	for i := range int32(n) {
		seenBy[i] = i + 1
		for _, j := range both.row(i) {
			if seenBy[j] != i+1 {
				seenBy[j] = i + 1
				graph.Columns = append(graph.Columns, j)
			}
		}
		graph.RowStart[i+1] = int32(len(graph.Columns))
	}
	return graph
}

// A dissection orders unknowns by nested dissection: a separator comes after
// the two parts that it separates, and each part is ordered likewise.
type dissection struct {
	graph   Pattern
	heights [][]int32 // of each unknown along each normal; negative once it is in a separator
	order   []int32   // the unknowns, in the order of elimination
	rank    []int32   // the inverse of order
	fronts  []*front  // children before their parents

	reach, bestReach   []int32 // for each unknown of a part, the greatest height of it and its neighbours
	starting, reaching []int   // how many unknowns of a part have each height, and each reach
	spare              []int32
}

// dissect returns the order of elimination, its inverse, and the fronts with
// their pivots and children.
func dissect(graph Pattern, position [][3]int32) (order, rank []int32, fronts []*front) {
	n := len(position)
	d := dissection{graph: graph, heights: heightsOf(position), order: make([]int32, n), rank: make([]int32, n),
		reach: make([]int32, n), bestReach: make([]int32, n), spare: make([]int32, n)}
	for i := range d.order {
		d.order[i] = int32(i)
	}
	d.divide(0, n)
	for k, i := range d.order {
		d.rank[i] = int32(k)
	}
	return d.order, d.rank, d.fronts
}

// heightsOf returns the heights of the positions above the lowest, along each
// normal that lies within the axes on which they differ.
func heightsOf(position [][3]int32) (heights [][]int32) {
	var varies [3]bool
	for _, x := range position {
		for axis := range x {
			varies[axis] = varies[axis] || x[axis] != position[0][axis]
		}
	}
	for _, v := range normals {
		if v[0] != 0 && !varies[0] || v[1] != 0 && !varies[1] || v[2] != 0 && !varies[2] {
			continue
		}
		height := make([]int32, len(position))
		for i, x := range position {
			height[i] = v[0]*x[0] + v[1]*x[1] + v[2]*x[2]
		}
		lowest := slices.Min(height)
		for i := range height {
			height[i] -= lowest
		}
		heights = append(heights, height)
	}
	return heights
}

// divide orders the part order[from:to] and returns the front of its separator.
func (d *dissection) divide(from, to int) *front {
	f := &front{first: from, pivots: to - from}
	lower, upper := d.separate(d.order[from:to])
	if lower > 0 {
		f.first += lower + upper
		f.pivots -= lower + upper
		f.children = []*front{d.divide(from, from+lower), d.divide(from+lower, f.first)}
	}
	d.fronts = append(d.fronts, f)
	return f
}

// separate arranges a part as a lower side, an upper side and their separator,
// and returns the sizes of the sides: zeros if the part stays whole. The
// separator is the unknowns below a plane that have a neighbour on or above it.
func (d *dissection) separate(part []int32) (lower, upper int) {
	if len(part) <= leafSize {
		return 0, 0
	}
	var height []int32
	var level int32
	best := math.Inf(1)
	for _, h := range d.heights {
		at, cost := d.bestLevel(part, h)
		if cost < best {
			height, level, best = h, at, cost
			d.reach, d.bestReach = d.bestReach, d.reach
		}
	}
	if height == nil {
		return 0, 0
	}
	above, separator := d.spare[:0], d.reach[:0]
	for k, i := range part {
		switch {
		case height[i] >= level:
			above = append(above, i)
		case d.bestReach[k] >= level:
			separator = append(separator, i)
		default:
			part[lower] = i
			lower++
		}
	}
	upper = copy(part[lower:], above)
	copy(part[lower+upper:], separator)
	for _, h := range d.heights {
		for _, i := range separator {
			h[i] = -1
		}
	}
	return lower, upper
}

// bestLevel returns the height of the plane whose separator is smallest for the
// sides that it leaves, and that ratio: infinity if no plane leaves two sides.
func (d *dissection) bestLevel(part, height []int32) (level int32, cost float64) {
	lowest, highest := int32(math.MaxInt32), int32(0)
	for _, i := range part {
		lowest, highest = min(lowest, height[i]), max(highest, height[i])
	}
	levels := int(highest-lowest) + 1
	d.starting = append(d.starting[:0], make([]int, levels)...)
	d.reaching = append(d.reaching[:0], make([]int, levels)...)
	for k, i := range part {
		reach := height[i]
		for _, j := range d.graph.row(i) {
			reach = max(reach, height[j])
		}
		d.reach[k] = reach
		d.starting[height[i]-lowest]++
		d.reaching[reach-lowest]++
	}
	cost = math.Inf(1)
	below, lower := 0, 0
	for l := range levels {
		below += d.starting[l]
		lower += d.reaching[l]
		// Adding 1 lets balance decide among empty separators. An empty side gives infinity.
		ratio := float64(below-lower+1) / (float64(lower) * float64(len(part)-below))
		if ratio < cost {
			level, cost = lowest+int32(l)+1, ratio
		}
	}
	return level, cost
}
