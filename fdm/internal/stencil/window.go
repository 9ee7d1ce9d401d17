package stencil

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/pde"
)

// A windowGuard keeps steps from spanning a window of a [model.Response] at any
// node, and notices cells that span one.
type windowGuard struct {
	system    *system
	arguments *observer
	watches   []*watch
	refusals  int // since the last step that was admitted
}

// A watch follows the argument of one response.
type watch struct {
	response *model.Response
	places   []int     // at which it acts
	values   []float64 // there, after the last step
	searched expr.Interval
	windows  []expr.Interval
	// smoothAlong lists the axes along which diffusion keeps the argument continuous.
	smoothAlong []int
	since       map[cell]float64 // the time from which each cell has spanned a window
}

// A cell is the gap from a place in a field to the next along an axis.
type cell struct{ place, axis int }

const (
	// mostRefusals in a row show that the argument jumps, which no shorter step would help.
	mostRefusals = 10
	// A refused step is cut to between these shares.
	leastCut, mostCut = 0.05, 0.9
	// searchMargin widens the range that is searched for windows, so that few searches are needed.
	searchMargin = 2
	// lingering is the share of the time for which a cell may span a window. Its nodes
	// see one that moves on, but nothing of one that stays.
	lingering = 1.0 / 16
)

// newWindowGuard returns nil if the equations have no responses.
func newWindowGuard(s *system) *windowGuard {
	q, w := s.equations, &windowGuard{system: s}
	var arguments, rates []expr.Expr
	add := func(places func() []int, inside bool, exprs ...expr.Expr) {
		for _, r := range q.model.Responses(exprs...) {
			v := &watch{response: r, places: places(), searched: expr.Between(math.Inf(1), math.Inf(-1))}
			v.values = make([]float64, len(v.places))
			for k := range s.grid.Axes {
				rough := func(f expr.Symbol) bool { return f != f.Base() || !q.laws.Diffuses(q.model.Problem.Index(f.Name), k) }
				if inside && !slices.ContainsFunc(expr.Fields(r.Argument), rough) && !r.Argument.HasStep() {
					v.smoothAlong = append(v.smoothAlong, k)
				}
			}
			w.watches, arguments = append(w.watches, v), append(arguments, r.Argument)
		}
	}
	for _, species := range q.laws.Stated {
		rates = append(rates, species.Rate)
		for _, d := range s.sides {
			if c := species.Boundary[d.k][d.end]; c.Kind == pde.Slope {
				add(func() []int { return d.places }, false, c.Value)
			}
		}
	}
	add(func() (all []int) {
		grid.Each(grid.Node{}, s.grid.Last(), func(n grid.Node) { all = append(all, s.grid.Offset(n)) })
		return all
	}, true, rates...)
	if len(arguments) == 0 {
		return nil
	}
	w.arguments = s.newObserver(arguments...)
	return w
}

// begin starts from a state that no step led to.
func (w *windowGuard) begin(t float64, u []float64) {
	w.refusals = mostRefusals
	w.admit(t, u)
	for _, v := range w.watches {
		v.since = nil
	}
}

// admit implements [ode.Control.Admit]. It aims a refused step at the middle of the first window.
func (w *windowGuard) admit(t float64, u []float64) float64 {
	w.arguments.update(t, u)
	share := 1.0
	for i, v := range w.watches {
		v.search(w.arguments.extremes(i))
		for n := 0; n < len(v.places) && len(v.windows) > 0; n++ {
			from, to := v.values[n], w.arguments.at(i, v.places[n])
			if window, spans := v.spanned(from, to); spans {
				share = min(share, max((window.Middle()-from)/(to-from), leastCut), mostCut)
			}
		}
	}
	if share < 1 && w.refusals < mostRefusals {
		w.refusals++
		return share
	}
	w.refusals = 0
	for i, v := range w.watches {
		for n, at := range v.places {
			v.values[n] = w.arguments.at(i, at)
		}
	}
	return 1
}

// search makes sure that the windows are known over a range of the argument.
func (v *watch) search(e grid.Extremes) {
	if v.searched.Lo <= e.Lo && e.Hi <= v.searched.Hi {
		return
	}
	lo, hi := min(e.Lo, v.searched.Lo), max(e.Hi, v.searched.Hi)
	margin := searchMargin * (hi - lo)
	v.searched, v.windows = expr.Between(lo-margin, hi+margin), nil
	if margin > 0 && numeric.Finite(v.searched.Width()) {
		v.windows = v.response.Windows(v.searched.Lo, v.searched.Hi)
	}
}

// spanned returns the first window that lies wholly between two values, from the first.
func (v *watch) spanned(from, to float64) (first expr.Interval, spans bool) {
	for _, window := range v.windows {
		if from < window.Lo && window.Hi < to {
			return window, true
		} else if to < window.Lo && window.Hi < from {
			first, spans = window, true
		}
	}
	return first, spans
}

// noteStraddles adds the positions of the straddling cells to a result.
func (w *windowGuard) noteStraddles(t float64, r *run.Result) {
	for _, c := range w.straddles(t) {
		straddled := &r.Straddled[c.axis]
		if x := r.Grid.Axes[c.axis].At(float64(r.Grid.NodeAt(c.place)[c.axis]) + 0.5); !slices.Contains(*straddled, x) {
			*straddled = append(*straddled, x)
		}
	}
}

// straddles returns the cells that by time t have spanned a window for too long. The
// last call of admit must have been for the present state.
func (w *windowGuard) straddles(t float64) (cells []cell) {
	g, long := w.system.grid, lingering*w.system.equations.model.Problem.Time.Length()
	for i, v := range w.watches {
		since := map[cell]float64{}
		for _, k := range v.smoothAlong {
			for n := 0; n < len(v.places) && len(v.windows) > 0; n++ {
				c := cell{v.places[n], k}
				_, spans := v.spanned(v.values[n], w.arguments.at(i, c.place+g.Axes[k].Stride))
				if !spans || g.NodeAt(c.place)[k] == g.Axes[k].Nodes-1 {
					continue
				}
				first, seen := v.since[c]
				if !seen {
					first = t
				}
				since[c] = first
				if t-first > long {
					cells = append(cells, c)
				}
			}
		}
		v.since = since
	}
	return cells
}
