package fdm

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/pde"
)

// A side is one end of an axis. It fills the ghosts beyond it from a polynomial
// that meets the condition, so the central stencils act as one-sided ones there.
type side struct {
	*system
	k, end  int
	line    axis // along the side
	start   int  // the place in a field of its first node
	inward  int  // the offset to the next node inside
	step    float64
	given   lineValues // values and slopes that do not depend on the state
	derived lineValues // Robin slopes
	edges   lineValues // fluxes
	// value holds the condition's line for each species, then each flux.
	value        [][]float64
	needsGhosts  []bool
	corners      bool
	slope, fixed closure     // for the first ghost, and for the node on the side
	beyond       [][]float64 // weights that extrapolate one step, by degree
	fluxGhosts   [2][][]float64
}

// lineValues are formulas evaluated along a side.
type lineValues struct {
	exprs   []expr.Expr
	program *expr.Program
	in, out [][]float64
	species []operand // that follow the coordinate in the inputs
	t       float64
}

func (s *system) newSide(k, end int) *side {
	a := s.axes[k]
	d := &side{system: s, k: k, end: end, line: s.across(k), inward: (1 - 2*end) * a.stride, step: float64(1-2*end) * a.h}
	d.start = s.first + end*(a.nodes-1)*a.stride
	var all []expr.Expr
	for _, u := range s.species {
		all = append(all, u.rate)
	}
	for _, f := range s.fluxes {
		all = append(all, f.value)
	}
	symbols := speciesIn(all...)
	for i, u := range s.species {
		c := u.boundary[k][end]
		if c.Kind != pde.Free && len(speciesIn(c.Value)) > 0 {
			d.addValue(&d.derived, c.Value)
		} else {
			d.addValue(&d.given, c.Value)
		}
		d.needsGhosts = append(d.needsGhosts, slices.ContainsFunc(symbols, func(v expr.Symbol) bool {
			return v.Name == u.name && (v.Order[0]+v.Order[1] > 0 || len(s.fluxes) > 0)
		}))
		for j := 0; j < d.line.nodes && (c.Kind == pde.Dirichlet || u.singular[k][end]); j++ {
			s.held = append(s.held, i*s.size+d.start+j*d.line.stride)
		}
	}
	for _, f := range s.fluxes {
		if f.axis == k && !a.Periodic {
			d.addValue(&d.edges, f.edge[end])
		} else {
			d.addValue(&d.edges, expr.Expr{})
		}
	}
	d.corners = k == 0 && slices.ContainsFunc(symbols, func(v expr.Symbol) bool { return v.Order[0] == 1 && v.Order[1] == 1 })
	if a.Periodic {
		return d
	}
	d.compile(&d.given)
	d.compile(&d.derived)
	d.compile(&d.edges)
	p := s.order
	d.slope, d.fixed = newClosure(weights(run(-1, p+1), 0, 1)), newClosure(weights(run(0, p+1), 0, 1))
	for degree := range p + 1 {
		d.beyond = append(d.beyond, weights(run(1, degree+1), 0, 0))
	}
	// A flux is continued from at most five faces: six give complex eigenvalues.
	for n := 0; n < p/2 && len(s.fluxes) > 0; n++ {
		at := -0.5 - float64(n)
		d.fluxGhosts[0] = append(d.fluxGhosts[0], weights(run(0.5, min(p, 5)), at, 0))
		d.fluxGhosts[1] = append(d.fluxGhosts[1], weights(append(run(0.5, p-1), 0), at, 0))
	}
	return d
}

func (d *side) addValue(v *lineValues, e expr.Expr) {
	var line []float64
	if e.Given() {
		line = make([]float64, d.line.nodes)
		v.exprs, v.out = append(v.exprs, e), append(v.out, line)
	}
	d.value = append(d.value, line)
}

func (d *side) compile(v *lineValues) {
	if len(v.exprs) == 0 {
		return
	}
	symbols := append([]expr.Symbol{d.line.Symbol()}, speciesIn(v.exprs...)...)
	for _, s := range symbols {
		v.in = append(v.in, make([]float64, d.line.nodes))
		if s.IsField() {
			v.species = append(v.species, d.operand(s, -1))
		}
	}
	for j := range v.in[0] {
		v.in[0][j] = d.line.at(float64(j))
	}
	v.program, v.t = expr.Compile([]expr.Symbol{expr.T}, symbols, v.exprs...), math.NaN()
	if v.species == nil && !slices.Contains(expr.Symbols(v.exprs...), expr.T) {
		d.evaluate(v, 0)
		v.program = nil
	}
}

func (d *side) evaluate(v *lineValues, t float64) {
	if v.program == nil || v.species == nil && v.t == t {
		return
	}
	for n, o := range v.species {
		for j := range d.line.nodes {
			if at := d.start + j*d.line.stride; o.pairs == nil {
				v.in[n+1][j] = d.arrays[o.array][at]
			} else {
				o.stencil(v.in[n+1][j:j+1], d.arrays[o.array], at, o.pairs)
			}
		}
	}
	v.t = t
	v.program.Set(t)
	v.program.Run(v.out, v.in)
}

// impose sets the nodes on the side that a condition fixes.
func (d *side) impose(t float64) {
	d.evaluate(&d.given, t)
	for i := range d.species {
		u, field := &d.species[i], d.arrays[i]
		if u.boundary[d.k][d.end].Kind == pde.Dirichlet {
			for j, v := range d.value[i] {
				field[d.start+j*d.line.stride] = v
			}
		} else if u.singular[d.k][d.end] {
			d.meetSlopes(field, d.start, d.fixed, d.value[i])
		}
	}
}

// spread returns the weighted sum of the differences between the elements from
// at inward and the one at at. Working with differences keeps constants exact.
func (d *side) spread(field []float64, at int, w []float64) (sum float64) {
	base := field[at]
	for _, weight := range w[1:] {
		at += d.inward
		sum += weight * (field[at] - base)
	}
	return sum
}

// extend sets n elements along the side, from the one at at, to the weighted sums
// of those inward of them. The weights add up to 1.
func (d *side) extend(field []float64, at, n int, w []float64) {
	if d.line.stride != 1 {
		for range n {
			field[at] = field[at+d.inward] + d.spread(field, at+d.inward, w)
			at += d.line.stride
		}
		return
	}
	var pairs [maxWindow]vector.Pair
	for k, weight := range w[1:] {
		pairs[k] = vector.Pair{Weight: weight, A: (k + 1) * d.inward}
	}
	line := field[at : at+n]
	vector.Odd(line, field, at+d.inward, pairs[:len(w)-1])
	vector.Sum(line, 0, vector.Term{Weight: 1, Values: line}, vector.Term{Weight: 1, Values: field[at+d.inward:]})
}

// A closure gives an element from those inward of it, and the slope at the side.
type closure struct {
	values []float64
	slope  float64
}

// newClosure solves the difference formula w for its first element.
func newClosure(w []float64) closure {
	c := closure{slope: 1 / w[0]}
	for _, weight := range w[1:] {
		c.values = append(c.values, -weight/w[0])
	}
	return c
}

// meetSlopes sets the line of elements from at so that the side has these slopes.
func (d *side) meetSlopes(field []float64, at int, c closure, slopes []float64) {
	d.extend(field, at, len(slopes), c.values)
	for j, slope := range slopes {
		field[at+j*d.line.stride] += c.slope * d.step * slope
	}
}

func (d *side) fillGhosts(t float64) {
	d.evaluate(&d.derived, t)
	a, extra := d.axes[d.k], 0
	if d.corners {
		extra = d.line.ghost
	}
	for i := range d.species {
		u, field := &d.species[i], d.arrays[i]
		if !d.needsGhosts[i] {
			continue
		}
		if a.Periodic {
			d.wrap(field, extra)
			continue
		}
		// Degree p-1 keeps the global order p unless the slope is given. Degree p
		// would make advection less stable, and give diffusion complex eigenvalues.
		w, hasSlope := d.beyond[d.order-1], u.boundary[d.k][d.end].Kind == pde.Slope
		if hasSlope || d.order == 2 && !u.advected[d.k] {
			w = d.beyond[d.order]
		} else if u.advected[d.k] {
			w = d.beyond[min(d.order-1, 4)]
		}
		for n := 1; n <= a.ghost; n++ {
			at := d.start - n*d.inward
			if n > 1 || !hasSlope {
				d.extend(field, at-extra*d.line.stride, d.line.nodes+2*extra, w)
				continue
			}
			d.extend(field, at-extra*d.line.stride, extra, w)
			d.meetSlopes(field, at, d.slope, d.value[i])
			d.extend(field, at+d.line.nodes*d.line.stride, extra, w)
		}
	}
}

// wrap copies the ghosts of a periodic axis from its other end.
func (d *side) wrap(field []float64, extra int) {
	period := d.axes[d.k].nodes * d.inward
	for n := 1; n <= d.axes[d.k].ghost; n++ {
		at := d.start - n*d.inward - extra*d.line.stride
		if d.k == 1 {
			copy(field[at:at+d.line.nodes], field[at+period:])
			continue
		}
		for range d.line.nodes + 2*extra {
			field[at] = field[at+period]
			at += d.line.stride
		}
	}
}

// extendFluxes continues the fluxes beyond the side, through their value on it
// if that is known. Then whatever crosses the side is exactly what is stated.
func (d *side) extendFluxes(t float64) {
	d.evaluate(&d.edges, t)
	for n := range d.fluxes {
		if d.fluxes[n].axis != d.k {
			continue
		}
		field, edge := d.arrays[len(d.species)+n], d.value[len(d.species)+n]
		if d.axes[d.k].Periodic {
			d.wrap(field, 0)
			continue
		}
		for j := range d.line.nodes {
			inner := d.start + j*d.line.stride + d.end*d.inward // element i holds face i + 1/2
			for g, w := range d.fluxGhosts[0] {
				var change float64
				if edge == nil || !finite(edge[j]) {
					change = d.spread(field, inner, w)
				} else {
					w = d.fluxGhosts[1][g]
					change = d.spread(field, inner, w[:len(w)-1]) + w[len(w)-1]*(edge[j]-field[inner])
				}
				field[inner-(g+1)*d.inward] = field[inner] + change
			}
		}
	}
}
