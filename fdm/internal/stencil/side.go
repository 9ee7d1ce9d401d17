package stencil

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// A side is one end of an axis. It fills the ghosts beyond it from a polynomial
// that meets the condition, so the central stencils act as one-sided ones there.
type side struct {
	system *system
	axis   *grid.Axis
	k, end int
	inward int // the offset to the next node inside
	// lines hold the nodes of the side. margins continue them into the ghosts of
	// later axes, if a mixed derivative needs the corners.
	lines, margins []line
	places         []int // of the nodes, line after line

	given   sideFormulas // values and slopes that do not depend on the state
	derived sideFormulas // Robin slopes, and the residuals of constraints
	edges   sideFormulas // fluxes
	// conditions holds the values of each species' condition, and fluxes those of
	// each flux; nil where there is none.
	conditions, fluxes [][]float64
	differenced        []bool // says which species need ghosts
	sharper            []bool // says which are extrapolated at degree p, as their slope or curvature on the side is used
	constrained        []int  // the species whose equation a constraint replaces
	closures           closures
	held               []heldPart
}

// A line is n evenly spaced places in a field.
type line struct{ start, n, stride int }

func newSide(s *system, k, end int) *side {
	q, a := s.equations, &s.grid.Axes[k]
	d := &side{system: s, axis: a, k: k, end: end, inward: (1 - 2*end) * a.Stride, differenced: make([]bool, len(q.species))}
	corners := false
	for _, v := range q.table.in(append(q.formulas(), q.observed...)...) {
		o := q.table.operands[v]
		if o.kind == speciesArray && o.operator != identity {
			d.differenced[o.index] = true
		}
		corners = corners || o.operator == mixedDerivative
	}
	d.findLines(corners)
	for i, u := range q.species {
		c, formulas := u.boundary[k][end], &d.given
		if c.Kind != pde.Free && len(expr.Fields(c.Value)) > 0 {
			formulas = &d.derived
		}
		d.conditions = append(d.conditions, formulas.add(c.Value, len(d.places)))
		if c.Kind == pde.Constraint {
			d.constrained = append(d.constrained, i)
		}
		for j := 0; j < len(d.places) && (c.Kind == pde.Dirichlet || u.singular[k][end]); j++ {
			s.fixed = append(s.fixed, i*s.grid.Size+d.places[j])
		}
	}
	d.fluxes = make([][]float64, len(q.fluxes))
	if a.Periodic {
		return d
	}
	for n, f := range q.fluxes {
		if f.axis == k {
			d.fluxes[n] = d.edges.add(f.edge[end], len(d.places))
		}
	}
	d.findHeldParts()
	for i := range q.species { // A tangent system has each species twice.
		d.sharper = append(d.sharper, q.laws.ThirdOrder(i%len(q.laws.Species), k))
	}
	for _, v := range q.table.in(d.derived.exprs...) {
		if o := q.table.operands[v]; o.operator == sideDerivative {
			d.sharper[o.index] = true
		}
	}
	d.given.compile(d)
	d.derived.compile(d)
	d.edges.compile(d)
	d.closures = closuresOfOrder(q.order)
	return d
}

// findLines runs them along x where it can, so that they are contiguous.
func (d *side) findLines(corners bool) {
	g := d.system.grid
	var first grid.Node
	last := g.Last()
	first[d.k] = d.end * last[d.k]
	last[d.k] = first[d.k]
	along, n, stride, ghosts := 0, 1, 1, 0
	if d.k == 0 {
		along = 1
	}
	if along < len(g.Axes) {
		n, stride, last[along] = g.Axes[along].Nodes, g.Axes[along].Stride, 0
	}
	lo, hi := first, last
	for k := d.k + 1; corners && k < len(g.Axes); k++ {
		if k == along {
			ghosts = g.Axes[k].Ghost
		} else {
			lo[k], hi[k] = lo[k]-g.Axes[k].Ghost, hi[k]+g.Axes[k].Ghost
		}
	}
	grid.Each(lo, hi, func(node grid.Node) {
		at := g.Offset(node)
		for k := range node {
			if node[k] < first[k] || node[k] > last[k] {
				d.margins = append(d.margins, line{at - ghosts*stride, n + 2*ghosts, stride})
				return
			}
		}
		d.lines = append(d.lines, line{at, n, stride})
		for j := range n {
			d.places = append(d.places, at+j*stride)
		}
		if ghosts > 0 {
			d.margins = append(d.margins, line{at - ghosts*stride, ghosts, stride}, line{at + n*stride, ghosts, stride})
		}
	})
}

// sideFormulas are formulas evaluated at the nodes of a side.
type sideFormulas struct {
	exprs      []expr.Expr
	program    *expr.Program
	kernels    []kernel
	in, out    [][]float64
	dependence expr.Dependence
	t          float64 // of the values in out, or NaN
}

// add returns the slice that will hold the values of e, or nil if e is not given.
func (f *sideFormulas) add(e expr.Expr, nodes int) []float64 {
	if !e.Given() {
		return nil
	}
	f.exprs, f.out = append(f.exprs, e), append(f.out, make([]float64, nodes))
	return f.out[len(f.out)-1]
}

func (f *sideFormulas) compile(d *side) {
	if len(f.exprs) == 0 {
		return
	}
	table := d.system.equations.table
	symbols := table.in(f.exprs...)
	f.program, f.kernels = expr.Compile(d.system.uniformSymbols, symbols, f.exprs...), d.system.kernels(symbols)
	for range symbols {
		f.in = append(f.in, make([]float64, len(d.places)))
	}
	for _, e := range f.exprs {
		f.dependence |= table.known.Of(e)
	}
}

// evaluate brings the values up to date with the system's time and state.
func (f *sideFormulas) evaluate(d *side) {
	t := d.system.uniform[timeInput]
	if f.program == nil || f.dependence&expr.OnState == 0 && (f.t == t || f.dependence&expr.OnTime == 0 && !math.IsNaN(f.t)) {
		return
	}
	for n, o := range f.kernels {
		for j, at := range d.places {
			if o.pairs == nil {
				f.in[n][j] = (*o.slot)[at]
			} else {
				o.apply(f.in[n][j:j+1], *o.slot, at, o.pairs)
			}
		}
	}
	f.t = t
	f.program.Set(d.system.uniform...)
	f.program.Run(f.out, f.in)
}

func (d *side) forget() { d.given.t, d.derived.t, d.edges.t = math.NaN(), math.NaN(), math.NaN() }

// impose sets the nodes on the side that a condition fixes.
func (d *side) impose() {
	d.given.evaluate(d)
	d.imposeHeldParts()
	for i, field := range d.system.fields {
		switch u := &d.system.equations.species[i]; {
		case u.boundary[d.k][d.end].Kind == pde.Dirichlet:
			for j, v := range d.conditions[i] {
				field[d.places[j]] = v
			}
		case u.singular[d.k][d.end]:
			d.meetSlopes(field, 0, d.closures.onSide, d.conditions[i])
		}
	}
}

func (d *side) fillGhosts() {
	d.derived.evaluate(d)
	order := d.system.equations.order
	for i, field := range d.system.fields {
		if !d.differenced[i] {
			continue
		}
		if d.axis.Periodic {
			d.wrap(field, d.lines)
			d.wrap(field, d.margins)
			continue
		}
		// Degree p-1 keeps the global order p unless the slope is given or read. Degree p
		// would make advection less stable, and give diffusion complex eigenvalues.
		u := &d.system.equations.species[i]
		slopes := d.slopesOf(i)
		degree, hasSlope := order-1, slopes != nil
		if hasSlope || (order == 2 || d.sharper[i]) && !u.upwinded[d.k] {
			degree = order
		} else if u.upwinded[d.k] {
			degree = min(degree, stableDegree)
		}
		for n := 1; n <= d.axis.Ghost; n++ {
			d.extrapolate(field, d.margins, -n*d.inward, d.closures.beyond[degree])
			if n == 1 && hasSlope {
				d.meetSlopes(field, -d.inward, d.closures.firstGhost, slopes)
				d.freeHeldGhosts(i)
			} else {
				d.extrapolate(field, d.lines, -n*d.inward, d.closures.beyond[degree])
			}
		}
	}
}

// wrap copies the ghosts of a periodic axis from its other end.
func (d *side) wrap(field []float64, lines []line) {
	period := d.axis.Nodes * d.inward
	for _, l := range lines {
		for n := 1; n <= d.axis.Ghost; n++ {
			at := l.start - n*d.inward
			if l.stride == 1 {
				copy(field[at:at+l.n], field[at+period:])
				continue
			}
			for range l.n {
				field[at] = field[at+period]
				at += l.stride
			}
		}
	}
}

// robin reports whether a condition on the side depends on the state.
func (d *side) robin() bool { return len(d.derived.exprs) > 0 }

// needsNeighbours reports whether the rates depend on species i away from its own node.
func (s *system) needsNeighbours(i int) bool {
	return s.sides[0].differenced[i] || slices.ContainsFunc(s.sides, (*side).robin)
}
