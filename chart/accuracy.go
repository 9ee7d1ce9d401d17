package chart

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
	"gonum.org/v1/gonum/stat"
)

// Learning plots losses against training steps. [Band] makes a series of many runs.
func Learning(series ...Series) *Chart { return XY(series...).Labels("step", "loss").LogY() }

// A Learner is a solution that remembers its training.
type Learner interface {
	LossHistory() (steps, loss []float64)
}

// Training plots the learning curve of each solution, which must be a [Learner].
func Training(solutions ...pde.Solution) *Chart {
	views, err := viewsOf(solutions)
	if err != nil {
		return &Chart{err: err}
	}
	var series []Series
	for _, v := range views {
		learner, ok := v.Solution.(Learner)
		if !ok {
			return failure("%s was not trained, so it has no learning curve", v.name)
		}
		steps, loss := learner.LossHistory()
		series = append(series, Line(v.name, steps, loss))
	}
	return Learning(series...).Status(solutions...)
}

// Convergence plots errors against step sizes or counts on log axes. The legend
// gives each series' least-squares slope, which a dotted line shows.
func Convergence(series ...Series) *Chart {
	converted, err := convert(joined(series))
	for i, s := range converted {
		var x, y []float64
		for j := range s.X {
			if a, b := math.Log(s.X[j]), math.Log(s.Y[j]); figure.Finite(a) && figure.Finite(b) {
				x, y = append(x, a), append(y, b)
			}
		}
		if len(x) < 2 || slices.Min(x) == slices.Max(x) {
			continue
		}
		offset, slope := stat.LinearRegression(x, y, nil, false)
		name := figure.Join(", ", s.Name, "slope "+minus(strconv.FormatFloat(slope, 'f', 2, 64)))
		converted[i].Name = name
		ends := []float64{slices.Min(x), slices.Max(x)}
		converted = append(converted, figure.Series{Name: name, Color: s.Color, Dash: figure.Dotted, Width: 1.2, Guide: true,
			X: apply(ends, math.Exp), Y: apply(ends, func(x float64) float64 { return math.Exp(offset + slope*x) })})
	}
	return plot(converted, err).warnedBy(series).Labels("step size", "error").LogX().LogY()
}

func minus(number string) string {
	if number[0] == '-' {
		return "−" + number[1:]
	}
	return number
}

// joined marks the points of the series that are plain lines.
func joined(series []Series) []Series {
	series = slices.Clone(series)
	for i, s := range series {
		if s.Style == Solid {
			series[i].Style = Joined
		}
	}
	return series
}

// Cost plots errors against the seconds spent on them, on log axes. See [Runs].
func Cost(series ...Series) *Chart {
	return XY(joined(series)...).Labels("seconds", "error").LogX().LogY()
}

// Runs returns the time and the error of each solution, for [Cost]. The error is
// the RMSE against the exact solution, or without one the solver's estimate.
func Runs(name string, solutions ...pde.Solution) Series {
	s := Series{Name: name, Style: Joined}
	views, err := viewsOf(solutions)
	s.warnings, s.err = warnings(views), err
	for _, v := range views {
		r := v.Report()
		if v.Problem().HasExact() {
			r.ErrorEstimate = pde.RMSE(v.Solution)
		}
		s.X, s.Y = append(s.X, r.Seconds), append(s.Y, r.ErrorEstimate)
	}
	return s
}

// ErrorGrowth plots the RMS error over space against time, on a log axis.
func ErrorGrowth(solutions ...pde.Solution) *Chart {
	s := newScene(solutions).errors()
	k := indexOf(s.free, expr.T.Name)
	if s.err == nil && k < 1 {
		return failure("the growth of an error needs both time and a space axis that are not fixed")
	}
	c, sliders := s.begin(k+1, 20)
	if c.err != nil {
		return c
	}
	c, frames := s.withSliders(c, sliders)
	const linePoints, meshPoints = 400, 2304 // enough for an RMS value
	n := min(linePoints, int(math.Round(math.Pow(meshPoints, 1/float64(k)))))
	times := spread(s.free[k], 61)[1:] // a grid has no error at the start
	var values [][]float64
	for _, a := range s.free[:k] {
		values = append(values, spread(a, n))
	}
	mesh := pde.Mesh(s.free[:k+1], append(values, times)...)
	for _, name := range s.species {
		c.fig.Panels = append(c.fig.Panels, figure.Panel{X: axis(s.free[k]), Y: figure.Axis{Label: "RMS error in " + name, Log: true},
			Frames: make([]figure.Frame, frameCount(frames))})
	}
	for j := range frameCount(frames) {
		points := maps.Clone(mesh)
		inFrame(points, frames, j, mesh.Len())
		for i, src := range s.sources {
			for species, errors := range src.eval(points) {
				series := figure.Series{Name: s.views[i].name, X: times}
				for atOneTime := range slices.Chunk(errors, len(errors)/len(times)) {
					if s.shaped() {
						atOneTime = slices.DeleteFunc(atOneTime, math.IsNaN)
					}
					series.Y = append(series.Y, math.Sqrt(stat.MomentAbout(2, atOneTime, 0, nil)))
				}
				s.noteGaps(c, src.name, series.Y)
				frame := &c.fig.Panels[species].Frames[j]
				frame.Series = append(frame.Series, series)
			}
		}
	}
	return c
}
