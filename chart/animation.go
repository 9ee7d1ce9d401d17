package chart

import (
	"fmt"
	"slices"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// An animation can draw its chart again at other times, as it must to share a
// slider with other charts.
type animation struct {
	timing
	draw func(times []float64) *Chart
}

const (
	// maxRefinement is how many times its usual frames an animation may take.
	maxRefinement = 8
	// frameBudget stops that sooner where other sliders multiply the frames.
	frameBudget = 400
)

// animate returns the chart that draw makes of the scene's frames. It plots the
// first free axes and has sliders for the others. A slider has at most steps
// intervals, except that time takes more if the motion needs them.
func (s *scene) animate(plotted, steps int, draw func(c *Chart, frames pde.Points) *Chart) *Chart {
	c, sliders := s.begin(plotted, steps)
	if c.err != nil {
		return c
	}
	k := indexOf(s.free[plotted:], expr.T.Name)
	if k < 0 {
		return draw(s.withSliders(c, sliders))
	}
	a := &animation{timing: s.timing(len(sliders[k])-1, s.free[plotted+k])}
	others := 1
	for _, values := range slices.Delete(slices.Clone(sliders), k, k+1) {
		others *= len(values)
	}
	a.most = min(a.most, frameBudget/others)
	motions := a.motions
	a.draw = func(times []float64) *Chart {
		c, sliders := c.with(func(*figure.Figure) {}), slices.Clone(sliders)
		sliders[k] = times
		if slices.ContainsFunc(motions, func(m *motion) bool { return !m.followedBy(times) }) {
			const advice = "%d frames are too few for this motion, which may seem slower or reversed; narrow the time with chart.Within."
			c.fig.Warnings = append(c.fig.Warnings, fmt.Sprintf(advice, len(times)))
		}
		return draw(s.withSliders(c, sliders))
	}
	return a.chart()
}

// timing follows the solutions themselves, even in a chart of their errors, which are noise in time.
func (s *scene) timing(steps int, span pde.Axis) timing {
	t := timing{span: span, least: steps, most: maxRefinement * steps}
	others := slices.DeleteFunc(slices.Concat(s.free, s.fixed), func(a pde.Axis) bool { return a.Name == span.Name })
	for _, v := range s.views {
		t.motions = append(t.motions, newMotion(s.selecting(v.Problem(), v.Eval), span, others))
		solution, ok := v.Solution.(stepped)
		if !ok {
			continue
		}
		stored := slices.DeleteFunc(slices.Clone(solution.Times()), func(time float64) bool { return !span.Contains(time) })
		if len(stored) > 0 {
			t.stored = append(t.stored, stored)
		}
	}
	return t
}

func (a *animation) chart() *Chart {
	c := a.draw(a.times())
	if c.err == nil {
		c.animation = a
	}
	return c
}

// times returns the values of the last slider for time, which is an animation's own, or nil.
func (c *Chart) times() (times []float64) {
	for _, s := range c.fig.Sliders {
		if s.Name == expr.T.Name {
			times = s.Values
		}
	}
	return times
}

func (c *Chart) framesAtOneTime() int { return c.fig.FrameCount() / len(c.times()) }

// fewestFrames returns how many frames c has if its time is not refined.
func (c *Chart) fewestFrames() int {
	if c.animation == nil {
		return c.fig.FrameCount()
	}
	return c.framesAtOneTime() * (c.animation.least + 1)
}

// at returns c with its frames at the given times, if it is an animation.
func (c *Chart) at(times []float64) *Chart {
	if c.animation == nil || c.err != nil || slices.Equal(c.times(), times) {
		return c
	}
	d := c.animation.draw(times)
	d.animation, d.edits = c.animation, c.edits
	return d
}

// pin returns c with a frame at the given time, if it is an animation that spans it.
func (c *Chart) pin(time float64) *Chart {
	if c.animation == nil || !c.animation.span.Contains(time) {
		return c
	}
	a, d := *c.animation, *c
	a.pinned, d.animation = append(slices.Clip(a.pinned), time), &a
	return d.at(a.times())
}

// together combines charts after giving the animations among them the same times,
// in at most limit frames each where their usual frames allow that.
func together(charts []*Chart, limit int, combine func([]*Chart) *Chart) *Chart {
	var joint *animation
	for _, c := range charts {
		a := c.animation
		switch {
		case a == nil:
			continue
		case joint == nil:
			joint = &animation{timing: timing{span: a.span, most: a.most}}
		case a.span != joint.span:
			return combine(charts) // which reports that the sliders differ
		}
		joint.pinned = union(joint.pinned, a.pinned)
		joint.least, joint.most = max(joint.least, a.least), min(joint.most, a.most, limit/c.framesAtOneTime()-1-len(joint.pinned))
		joint.motions, joint.stored = append(joint.motions, a.motions...), append(joint.stored, a.stored...)
	}
	if joint == nil {
		return combine(charts)
	}
	charts = slices.Clone(charts)
	joint.draw = func(times []float64) *Chart {
		retimed := make([]*Chart, len(charts))
		for i, c := range charts {
			retimed[i] = c.at(times)
		}
		return combine(retimed)
	}
	// A sweep of the user's own over time cannot be drawn again, so it sets the times.
	for _, c := range charts {
		times := c.times()
		if c.animation == nil && times != nil && joint.span.Contains(slices.Min(times)) && joint.span.Contains(slices.Max(times)) {
			return joint.draw(times)
		}
	}
	return joint.chart()
}
