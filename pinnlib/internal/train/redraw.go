package train

import (
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/rdlab-go/rdlab/internal/backend"
	"github.com/rdlab-go/rdlab/internal/expr"
)

// A Redraw describes points that are drawn inside the graph.
type Redraw struct {
	Count, Dimensions int
	Sampling          Sampling
	Region            map[expr.Symbol]expr.Expr // the coordinates, in terms of Unit
	Keys              []uint64                  // one for each member
}

// A drawing is a Redraw on a device.
type drawing struct {
	*Redraw
	pattern *tensors.Tensor
	ready   []*tensors.Tensor // the tiles of step, until they are taken
	step    int
}

func (o *Objective) newDrawing(r *Redraw) *drawing {
	var patterns []float64
	for _, key := range r.Keys {
		patterns = append(patterns, slices.Concat(r.Sampling.pattern(rand.New(rand.NewPCG(key, 0)), r.Dimensions, r.Count)...)...)
	}
	return &drawing{Redraw: r, pattern: o.Machine.Device.Tensor(dtypes.Float64, patterns, o.members, r.Dimensions, r.Count)}
}

// drawTiles makes the tiles of a step ready, for each redrawn term.
func (o *Objective) drawTiles(step int) {
	for _, t := range o.terms {
		d := t.drawing
		if d == nil || d.ready != nil && d.step == step {
			continue
		}
		backend.Free(d.ready...)
		d.step, d.ready = step, o.program(t, drawProgram, func(t *term, in []*graph.Node) (tiles []*graph.Node) {
			columns := t.draw(in[0], in[1], 1, o.Machine.DType)
			for from, size := 0, o.tileSize(d.Count); from < d.Count; from += size {
				tiles = append(tiles, span(columns, 2, from, min(from+size, d.Count)))
			}
			return tiles
		}).Run(t.arguments(step)...)
	}
}

// takeTiles gives each redrawn term the tiles of a step.
func (o *Objective) takeTiles(step int) {
	o.drawTiles(step)
	for _, t := range o.terms {
		if d := t.drawing; d != nil {
			backend.Free(t.tiles...)
			t.tiles, d.ready = d.ready, nil
		}
	}
}

// arguments returns what a graph needs to make all of the term's columns at a step.
func (t *term) arguments(step int) []*tensors.Tensor {
	if r := t.drawing; r != nil {
		return []*tensors.Tensor{r.pattern, philoxStates(r.Keys, step, r.Dimensions, r.Count)}
	}
	return t.tiles
}

// draw returns a redrawn term's columns for several steps, stacked along the first axis.
func (t *term) draw(pattern, states *graph.Node, steps int, dtype dtypes.DType) *graph.Node {
	d := t.drawing
	unit := d.Sampling.redraw(pattern, states, steps)
	l := newLowering(unit)
	for k := range d.Dimensions {
		l.bind(Unit(k), row(unit, k))
	}
	columns := mapped(t.plan.columns, func(e expr.Expr) expr.Expr { return e.Substitute(d.Region) })
	return graph.ConvertDType(l.rows(columns, unit.Shape().Dim(0), d.Count), dtype)
}
