package fft

import (
	"unsafe"

	"github.com/rdlab-go/rdlab/internal/lanes"
	"github.com/rdlab-go/rdlab/internal/team"
)

// A Plan holds the tables and workspace for one grid. One goroutine at a time may
// use it, and only if [lanes.Supported].
//
// Coefficients are stored in slabs, each of one batch of x modes and all modes of
// the other axes: [slab][z][y][batch]. A slab is transformed along y and z without
// leaving the cache. A batch of rows is then transposed out of all the slabs, and
// transformed along x.
type Plan struct {
	lines   []*line
	nodes   [MaxAxes]int
	slots   [MaxAxes]int
	slab    int // numbers in a slab
	team    *team.Team
	workers []*worker
	partial [][]float64 // fields transformed along x only, in the layout of coefficients
}

// A worker is the workspace of one core.
type worker struct {
	scratch
	rows    strip       // a batch of rows, transposed
	values  [][]float64 // a batch of rows of each field of Apply
	current [][]float64 // the part of values in use
}

// NewPlan returns a plan that works with the given team. It panics unless it [Takes] the cells of every axis.
func NewPlan(axes []Axis, t *team.Team) *Plan {
	check(axes)
	p := &Plan{team: t, nodes: [MaxAxes]int{1, 1, 1}, slots: [MaxAxes]int{1, 1, 1}, slab: batch}
	longest := 0
	for k, a := range axes {
		align := 1
		if k == 0 {
			align = batch
		}
		l := newLine(a, align)
		p.lines, p.nodes[k], p.slots[k] = append(p.lines, l), a.Nodes(), len(l.modes)
		longest = max(longest, len(l.modes))
		if k > 0 {
			for slot := range l.modes {
				l.modes[slot].Offset = slot * p.slab
			}
			p.slab *= len(l.modes)
		}
	}
	for slot := range p.lines[0].modes {
		p.lines[0].modes[slot].Offset = slot/batch*p.slab + slot%batch
	}
	buffer := func() unsafe.Pointer { return lanes.Address(make([]float64, longest*batch), 0) }
	for range t.Size() {
		p.workers = append(p.workers, &worker{scratch: scratch{buffer(), buffer()}, rows: strip{buffer(), element}})
	}
	return p
}

// Len returns the length of a field's coefficients.
func (p *Plan) Len() int { return p.slabs() * p.slab }

// Nodes returns the length of a field's values.
func (p *Plan) Nodes() int { return p.nodes[0] * p.nodes[1] * p.nodes[2] }

// Modes lists the modes of an axis. The caller must not change them.
func (p *Plan) Modes(axis int) []Mode { return p.lines[axis].modes }

// Block returns a length of blocks into which coefficients divide, such that the
// cosines and the sines of a periodic axis fill different blocks, in the same
// order. It is Len in one dimension.
func (p *Plan) Block() int {
	switch {
	case len(p.lines) == 1:
		return p.Len()
	case p.lines[1].Periodic:
		return batch * p.lines[1].sines
	}
	return batch * p.slots[1]
}

func (p *Plan) slabs() int { return p.slots[0] / batch }

// Synthesize sets values to the series, or its derivative, at the nodes.
func (p *Plan) Synthesize(values []float64, f Field) {
	partial := p.synthesizeSlabs([]Field{f})[0]
	p.eachBatch(func(w *worker, b rowBatch) { p.synthesizeRows(w, values[b.node:], partial, f, b) })
}

// Analyze sets the coefficients of f to those of the series that takes the values at the nodes.
func (p *Plan) Analyze(f Field, values []float64) {
	fields := []Field{f}
	partial := p.partials(fields)
	p.eachBatch(func(w *worker, b rowBatch) { p.analyzeRows(w, partial[0], values[b.node:], f, b) })
	p.analyzeSlabs(fields, partial)
}

// Apply sets the series out to a pointwise function of the series in. It calls the
// function on runs of nodes, starting at the given one, while they are in the cache.
// Calls for different workers of the team may overlap.
func (p *Plan) Apply(out, in []Field, pointwise func(worker, node int, out, in [][]float64)) {
	for _, w := range p.workers {
		for len(w.values) < len(in)+len(out) {
			w.values, w.current = append(w.values, make([]float64, min(batch, p.nodes[1])*p.nodes[0])), append(w.current, nil)
		}
	}
	from, to := p.synthesizeSlabs(in), p.partials(out)
	p.team.Do(p.batches(), func(worker, i int) {
		w, b := p.workers[worker], p.batch(i)
		for k := range w.values {
			w.current[k] = w.values[k][:b.rows*p.nodes[0]]
		}
		for k, f := range in {
			p.synthesizeRows(w, w.current[k], from[k], f, b)
		}
		results := w.current[len(in):][:len(out)]
		pointwise(worker, b.node, results, w.current[:len(in)])
		for k, f := range out {
			p.analyzeRows(w, to[k], results[k], f, b)
		}
	})
	p.analyzeSlabs(out, to)
}

// partials returns the place of each field when it is transformed along x only.
func (p *Plan) partials(fields []Field) [][]float64 {
	if len(p.lines) == 1 {
		whole := make([][]float64, len(fields))
		for k, f := range fields {
			whole[k] = f.Coefficients
		}
		return whole
	}
	for len(p.partial) < len(fields) {
		p.partial = append(p.partial, make([]float64, p.Len()))
	}
	return p.partial
}

// column returns the strip along y or z that starts at a row of a slab.
func (p *Plan) column(array []float64, slab, axis, row int) strip {
	first := unsafe.Add(lanes.Address(array, p.Len()), 8*slab*p.slab+row*element)
	if axis == 1 {
		return strip{first, element}
	}
	return strip{first, p.slots[1] * element}
}

// eachSlab calls do on every slab of so many fields, unless x is the only axis.
func (p *Plan) eachSlab(fields int, do func(s scratch, field, slab int)) {
	if len(p.lines) > 1 {
		p.team.Do(fields*p.slabs(), func(worker, i int) { do(p.workers[worker].scratch, i%fields, i/fields) })
	}
}

func (p *Plan) synthesizeSlabs(fields []Field) [][]float64 {
	partial := p.partials(fields)
	p.eachSlab(len(fields), func(s scratch, k, slab int) {
		f, dst, src := &fields[k], partial[k], fields[k].Coefficients
		if len(p.lines) == 3 {
			for y := range p.slots[1] {
				p.lines[2].synthesize(p.column(dst, slab, 2, y), p.column(src, slab, 2, y), f.Odd[2], f.Derivative[2], s)
			}
			src = dst
		}
		for z := range p.nodes[2] {
			row := z * p.slots[1]
			p.lines[1].synthesize(p.column(dst, slab, 1, row), p.column(src, slab, 1, row), f.Odd[1], f.Derivative[1], s)
		}
	})
	return partial
}

func (p *Plan) analyzeSlabs(fields []Field, partial [][]float64) {
	p.eachSlab(len(fields), func(s scratch, k, slab int) {
		f, dst, src := &fields[k], fields[k].Coefficients, partial[k]
		for z := range p.nodes[2] {
			row := z * p.slots[1]
			p.lines[1].analyze(p.column(dst, slab, 1, row), p.column(src, slab, 1, row), f.Odd[1], s)
		}
		if len(p.lines) == 3 {
			for y := range p.slots[1] {
				column := p.column(dst, slab, 2, y)
				p.lines[2].analyze(column, column, f.Odd[2], s)
			}
		}
	})
}

// Spectrum returns, for each axis and each number of a mode along it, the sum of the squares of the coefficients.
func (p *Plan) Spectrum(coefficients []float64) [][]float64 {
	bySlot := [MaxAxes][]float64{make([]float64, p.slots[0]), make([]float64, p.slots[1]), make([]float64, p.slots[2])}
	for slab := range p.slabs() {
		alongX := (*[batch]float64)(bySlot[0][slab*batch:])
		for z := range bySlot[2] {
			plane, inPlane := coefficients[slab*p.slab+z*p.slots[1]*batch:], 0.0
			for y := range bySlot[1] {
				inRow := 0.0
				for x, c := range (*[batch]float64)(plane[y*batch:]) {
					alongX[x] += c * c
					inRow += c * c
				}
				bySlot[1][y] += inRow
				inPlane += inRow
			}
			bySlot[2][z] += inPlane
		}
	}
	spectrum := make([][]float64, len(p.lines))
	for k, l := range p.lines {
		spectrum[k] = make([]float64, l.Highest()+1)
		for slot, m := range l.modes {
			if !m.Unused {
				spectrum[k][m.Number] += bySlot[k][slot]
			}
		}
	}
	return spectrum
}
