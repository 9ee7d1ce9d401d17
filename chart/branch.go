package chart

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/pde"
)

// Branch draws a bifurcation diagram, with a panel for each species: its peak against the
// parameter, on the branch and its offshoots. Unstable states are dashed, and events are marked.
func Branch(b *pde.Branch) *Chart {
	if b == nil {
		return failure("no branch was given")
	}
	var panels []*Chart
	for k, species := range b.Problem.Species {
		panels = append(panels, XY(branchSeries(b, k)...).Labels(b.Parameter, "peak of "+species.Name))
	}
	c := Row(panels...)
	if b.Report.Status == pde.Inaccurate {
		c.fig.Warnings = append(c.fig.Warnings, "The diagram is inaccurate: "+b.Report.Message)
	}
	return c
}

// branchSeries returns the curves and the marks of species k.
func branchSeries(b *pde.Branch, k int) []Series {
	const blue, vermilion, green, purple = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
	series := []Series{
		{Name: "stable", Color: blue}, {Name: "unstable", Style: Dashed, Color: vermilion},
		{Name: pde.Fold.Name(), Style: Dots, Color: Ink}, {Name: pde.Crossing.Name(), Style: Rings, Color: green}, {Name: pde.Hopf.Name(), Style: Dots, Color: purple},
	}
	if !b.Problem.HasRates() {
		series[0].Name = "steady states"
	}
	add := func(s *Series, x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }
	for _, curve := range append([]*pde.Branch{b}, b.Offshoots...) {
		var last *Series
		for i, p := range curve.Points[1:] {
			before := curve.Points[i]
			s := &series[min(max(before.Unstable, p.Unstable), 1)]
			if s != last && s.X != nil {
				add(s, math.NaN(), math.NaN())
			}
			if s != last {
				add(s, before.Value, before.Peak(k))
			}
			add(s, p.Value, p.Peak(k))
			last = s
		}
		for _, e := range curve.Events {
			add(&series[slices.IndexFunc(series, func(s Series) bool { return s.Name == e.Kind.Name() })], e.Value, curve.Points[e.Point].Peak(k))
		}
	}
	return slices.DeleteFunc(series, func(s Series) bool { return s.X == nil })
}
