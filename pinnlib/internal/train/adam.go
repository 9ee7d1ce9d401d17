package train

import (
	"context"
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/rdlab-go/rdlab/internal/backend"
)

// Adam is the method of Kingma and Ba with β = 0.9 and 0.999, in the form that
// Keras uses: the bias corrections are folded into the step size.
type Adam struct {
	Rate    float64
	Decay   float64 // multiplies the rate once in 1000 steps, smoothly
	Epsilon float64
}

const beta1, beta2 = 0.9, 0.999

// stepSize returns the factor of m/(√v + ε) at a step, counted from 0.
func (a Adam) stepSize(step int) float64 {
	k := float64(step)
	return a.Rate * math.Pow(a.Decay, k/1000) * math.Sqrt(1-math.Pow(beta2, k+1)) / (1 - math.Pow(beta1, k+1))
}

// update advances the state (θ, m, v) by one step.
func (a Adam) update(state []*graph.Node, gradient, size *graph.Node) []*graph.Node {
	blend := func(old, fresh *graph.Node, beta float64) *graph.Node {
		return graph.Add(graph.MulScalar(old, beta), graph.MulScalar(fresh, 1-beta))
	}
	m, v := blend(state[1], gradient, beta1), blend(state[2], graph.Square(gradient), beta2)
	change := graph.Div(graph.Mul(m, size), graph.AddScalar(graph.Sqrt(v), a.Epsilon))
	return []*graph.Node{graph.Sub(state[0], change), m, v}
}

// An AdamState is all that a run needs to go on. Its vectors hold the members
// one after another.
type AdamState struct {
	Theta, M, V []float64
	Step        int
}

// An AdamRun keeps its state on the device between calls.
type AdamRun struct {
	Adam
	objective *Objective
	state     []*tensors.Tensor
	step      int
	group     int // steps in one call; 0 if each step is spread over cores
	program   *backend.Program
}

// Start begins or resumes a run. The caller must Close it.
func (a Adam) Start(o *Objective, from AdamState) *AdamRun {
	if from.M == nil {
		from.M = make([]float64, len(from.Theta))
		from.V = from.M
	}
	r := &AdamRun{Adam: a, objective: o, step: from.Step, state: mapped([][]float64{from.Theta, from.M, from.V}, o.tensor)}
	if o.Compiled {
		r.group, r.program = 250, o.Compile(r.loop)
	} else {
		r.program = o.Compile(func(in []*graph.Node) []*graph.Node { return a.update(in[:3], in[3], in[4]) })
	}
	return r
}

// loop is the graph of up to r.group steps. Its inputs are the state, the step
// sizes, the number of steps, and the arguments of each term.
func (r *AdamRun) loop(in []*graph.Node) []*graph.Node {
	o, g := r.objective, in[0].Graph()
	sizes, count, arguments := in[3], in[4], in[5:]
	columns := mapped(o.terms, func(t *term) *graph.Node {
		own := arguments
		if arguments = arguments[1:]; t.redraw != nil {
			arguments = arguments[1:]
		}
		return t.draw(own, r.group, o.DType)
	})
	zero := graph.ScalarZero(g, dtypes.Int32)
	start := append(slices.Clone(in[:3]), zeros(in[0], o.members), zero)
	closure := func(body func(state []*graph.Node, step *graph.Node) []*graph.Node) *graph.Function {
		return graph.NewClosure(g, func(g *graph.Graph) []*graph.Node {
			state := mapped(start, func(n *graph.Node) *graph.Node { return graph.Parameter(g, g.UniqueName("state"), n.Shape()) })
			return body(state, state[len(state)-1])
		})
	}
	more := closure(func(_ []*graph.Node, step *graph.Node) []*graph.Node {
		return []*graph.Node{graph.LessThan(step, count)}
	})
	advance := closure(func(state []*graph.Node, step *graph.Node) []*graph.Node {
		var loss, gradient *graph.Node
		for i, t := range o.terms {
			now := columns[i]
			if t.redraw != nil {
				now = graph.DynamicSlice(now, []*graph.Node{graph.MulScalar(step, o.members), zero, zero}, []int{o.members, len(t.columns), t.redraw.Count})
			}
			l, dl := t.sideBySide(state[0], now)
			loss, gradient = sum(loss, l), sum(gradient, dl)
		}
		size := graph.Reshape(graph.DynamicSlice(sizes, []*graph.Node{step}, []int{1}))
		return append(r.update(state, gradient, size), loss, graph.AddScalar(step, 1))
	})
	return graph.While(more, advance, start...)[:4]
}

// Advance takes some steps, fewer if ctx ends, and returns each member's loss
// before the last one.
func (r *AdamRun) Advance(ctx context.Context, steps int) (loss []float64, taken int) {
	o := r.objective
	for taken == 0 || taken < steps && ctx.Err() == nil {
		count := min(max(r.group, 1), steps-taken)
		in := slices.Clone(r.state)
		if r.group == 0 {
			var gradient []float64
			loss, gradient = o.LossAndGradient(backend.Floats(r.state[0]), r.step)
			in = append(in, o.tensor(gradient), o.Tensor(o.DType, []float64{r.stepSize(r.step)}))
			r.state = r.program.Run(in...)
		} else {
			sizes := make([]float64, r.group)
			for k := range sizes {
				sizes[k] = r.stepSize(r.step + k)
			}
			in = append(in, o.Tensor(o.DType, sizes, r.group), tensors.FromScalar(int32(count)))
			all := in
			for _, t := range o.terms {
				all = append(all, t.arguments(r.step)...)
			}
			out := r.program.Run(all...)
			r.state, loss, in = out[:3], backend.Floats(out[3]), append(in, out[3])
		}
		backend.Free(in...)
		r.step, taken = r.step+count, taken+count
	}
	return loss, taken
}

// State returns a copy of the run's state.
func (r *AdamRun) State() AdamState {
	all := mapped(r.state, backend.Floats)
	return AdamState{Theta: all[0], M: all[1], V: all[2], Step: r.step}
}

// Close releases what the run holds on the device.
func (r *AdamRun) Close() {
	backend.Free(r.state...)
	r.program.Close()
}

// sideBySide returns the loss and gradient with the points cut into tiles that
// lie along the batch axis. A weight's gradient is a long sum into a small
// matrix, which would otherwise fall to one block of a GPU's threads.
func (t *term) sideBySide(theta, columns *graph.Node) (loss, gradient *graph.Node) {
	members, rows, points := columns.Shape().Dim(0), columns.Shape().Dim(1), columns.Shape().Dim(2)
	tiles := max(1, points/32)
	for points%tiles != 0 {
		tiles--
	}
	columns = graph.Transpose(graph.Reshape(columns, members, rows, tiles, -1), 1, 2)
	theta = graph.BroadcastToDims(graph.InsertAxes(theta, 1), members, tiles, t.net.Size())
	loss, gradient = t.evaluate(graph.Reshape(theta, members*tiles, -1), graph.Reshape(columns, members*tiles, rows, -1)).lossAndGradient()
	return graph.ReduceSum(graph.Reshape(loss, members, tiles), 1), graph.ReduceSum(graph.Reshape(gradient, members, tiles, -1), 1)
}
