package train

import (
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/internal/backend"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// A Term adds Weight times the mean, over its points, of its squared residuals.
type Term struct {
	Residuals []expr.Expr
	Operator  Operator // optional: see newPlan
	Weight    float64
	// Points gives, for each member, the columns that the formulas name.
	Points []pde.Points
	// Redraw replaces Points by a fresh sample at each Adam step.
	Redraw *Redraw
}

// A Machine says where and how graphs run.
type Machine struct {
	*backend.Device
	DType   dtypes.DType
	Workers int // the most cores to spread tiles over
	Tile    int // the most points in a tile, on the go backend
}

// An Objective is a sum of Terms, ready to run for some members of a Net.
type Objective struct {
	Machine
	net     *Net
	members int
	terms   []*term
}

type term struct {
	*plan
	redraw   *drawing // nil for fixed points
	weight   float64
	tiles    []*tensors.Tensor // columns
	programs map[string]*backend.Program
}

// A job is one tile of one term: the unit of work for a core.
type job struct {
	*term
	columns *tensors.Tensor
}

// share is the column that holds the root of each point's weight in the sum.
var share = expr.Symbol{Name: "#share"}

// NewObjective prepares the terms. The caller must Close the result.
func NewObjective(m Machine, net *Net, members int, terms []Term) *Objective {
	o := &Objective{Machine: m, net: net, members: members}
	for i, t := range terms {
		factor := expr.Var(share)
		if t.Redraw != nil {
			factor = expr.Num(math.Sqrt(t.Weight / float64(t.Redraw.Count)))
		}
		o.terms = append(o.terms, &term{
			plan:   newPlan(net, mapped(t.Residuals, factor.Mul), t.Operator),
			weight: t.Weight, programs: map[string]*backend.Program{},
		})
		if t.Redraw == nil {
			o.SetPoints(i, t.Points)
		} else {
			o.terms[i].redraw = o.newDrawing(t.Redraw)
		}
	}
	return o
}

// SetPoints replaces the fixed points of the ith term.
func (o *Objective) SetPoints(i int, points []pde.Points) {
	t, n := o.terms[i], points[0].Len()
	backend.Free(t.tiles...)
	t.tiles = nil
	shares := slices.Repeat([]float64{math.Sqrt(t.weight / float64(n))}, n)
	columns := mapped(points, func(p pde.Points) [][]float64 {
		return t.columnsAt(n, func(s expr.Symbol) []float64 {
			if s == share {
				return shares
			}
			return p.Column(s)
		})
	})
	size := o.tileSize(n)
	for from := 0; from < n; from += size {
		var block []float64
		for _, member := range columns {
			for k, column := range member {
				// Padding repeats the last point, with no share in the sum.
				pad := column[n-1]
				if t.columns[k] == expr.Var(share) {
					pad = 0
				}
				block = appendPadded(block, column[from:], size, pad)
			}
		}
		t.tiles = append(t.tiles, o.Tensor(o.DType, block, o.members, len(t.columns), size))
	}
}

func (p *plan) columnsAt(n int, column func(expr.Symbol) []float64) [][]float64 {
	return mapped(p.columns, func(e expr.Expr) []float64 { return e.Eval(n, column) })
}

// appendPadded appends exactly size values: those given, then pad.
func appendPadded(to, values []float64, size int, pad float64) []float64 {
	to = append(to, values[:min(size, len(values))]...)
	for range size - len(values) {
		to = append(to, pad)
	}
	return to
}

// tileSize splits n points evenly into tiles.
func (o *Objective) tileSize(n int) int {
	const vector = 16
	if o.Compiled {
		return n
	}
	tiles := (n + o.Tile - 1) / o.Tile
	return ((n+tiles-1)/tiles + vector - 1) / vector * vector
}

func (o *Objective) jobs() []job {
	var jobs []job
	for _, t := range o.terms {
		for _, columns := range t.tiles {
			jobs = append(jobs, job{t, columns})
		}
	}
	return jobs
}

// program returns the term's named program, which build describes.
func (o *Objective) program(t *term, name string, build func(t *term, in []*graph.Node) []*graph.Node) *backend.Program {
	if t.programs[name] == nil {
		t.programs[name] = o.Compile(func(in []*graph.Node) []*graph.Node { return build(t, in) })
	}
	return t.programs[name]
}

// run executes the named program on every job, spread over the workers, and then any chores.
func (o *Objective) run(name string, build func(t *term, in []*graph.Node) []*graph.Node, use func(i int, j job, p *backend.Program), chores ...func()) {
	for _, t := range o.terms {
		o.program(t, name, build)
	}
	jobs := o.jobs()
	parallel(o.Workers, len(jobs)+len(chores), func(i int) {
		if i < len(jobs) {
			use(i, jobs[i], jobs[i].programs[name])
		} else {
			chores[i-len(jobs)]()
		}
	})
}

// Loss returns the loss of one member on fixed points.
func (o *Objective) Loss(theta []float64) float64 {
	weights := o.tensor(theta)
	defer backend.Free(weights)
	parts := make([]float64, len(o.jobs()))
	o.run("loss", func(t *term, in []*graph.Node) []*graph.Node {
		return []*graph.Node{graph.ReduceAllSum(graph.Square(t.evaluate(in[0], in[1]).values()))}
	}, func(i int, j job, p *backend.Program) {
		out := p.Run(weights, j.columns)
		parts[i] = backend.Floats(out[0])[0]
		backend.Free(out...)
	})
	return floats.Sum(parts)
}

// LossAndGradient returns each member's loss and gradient, on the points of the
// given step. Tiles are summed in order, so the number of workers does not matter.
func (o *Objective) LossAndGradient(theta []float64, step int) (loss, gradient []float64) {
	o.takeTiles(step)
	weights := o.tensor(theta)
	defer backend.Free(weights)
	parts := make([][]*tensors.Tensor, len(o.jobs()))
	o.run("gradient", func(t *term, in []*graph.Node) []*graph.Node {
		loss, gradient := t.evaluate(in[0], in[1]).lossAndGradient()
		return []*graph.Node{loss, gradient}
	}, func(i int, j job, p *backend.Program) {
		parts[i] = p.Run(weights, j.columns)
	}, func() { o.drawTiles(step + 1) }) // falls to the worker that finishes first
	loss, gradient = make([]float64, o.members), make([]float64, len(theta))
	for _, part := range parts {
		backend.AddTo(loss, part[0])
		backend.AddTo(gradient, part[1])
		backend.Free(part...)
	}
	return loss, gradient
}

// tensor returns a value for each weight of each member.
func (o *Objective) tensor(values []float64) *tensors.Tensor {
	return o.Tensor(o.DType, values, o.members, o.net.Size())
}

// Close releases what the objective holds on the device.
func (o *Objective) Close() {
	for _, t := range o.terms {
		backend.Free(t.tiles...)
		if d := t.redraw; d != nil {
			backend.Free(append(d.ready, d.pattern)...)
		}
		for _, p := range t.programs {
			p.Close()
		}
	}
}
