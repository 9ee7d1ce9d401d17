package chart

import (
	"slices"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
	"github.com/rdlab-go/rdlab/chart/internal/web"
)

// Row puts charts side by side.
func Row(charts ...*Chart) *Chart {
	panels := 0
	for _, c := range charts {
		panels += len(c.fig.Panels)
	}
	return Grid(max(panels, 1), charts...)
}

// Column puts charts one above another.
func Column(charts ...*Chart) *Chart { return Grid(1, charts...) }

// Grid lays out the panels of the charts in rows. They share one legend, and the
// charts' titles become those of their panels. Charts with sliders must have the
// same, over the same ranges.
func Grid(columns int, charts ...*Chart) *Chart {
	if columns < 1 {
		return failure("a grid needs at least one column, not %d", columns)
	}
	return together(charts, maxFrames, func(charts []*Chart) *Chart { return grid(columns, charts) })
}

func grid(columns int, charts []*Chart) *Chart {
	all := &Chart{fig: figure.Figure{Columns: columns}, retrace: map[int]func(*figure.Panel){}}
	for _, c := range charts {
		if err := c.composable(); err != nil {
			return &Chart{err: err}
		}
		f, first := &all.fig, len(all.fig.Panels)
		if f.Sliders == nil {
			f.Sliders = c.fig.Sliders
		} else if c.fig.Sliders != nil && !sameSliders(f.Sliders, c.fig.Sliders) {
			return failure("charts in a grid must have the same sliders; fix an axis with chart.At, or show them one by one")
		}
		for _, p := range c.fig.Panels {
			if len(c.fig.Panels) == 1 && c.fig.Title != "" {
				p.Title = ""
			}
			p.Title = figure.Join(": ", c.fig.Title, p.Title)
			// A note such as "t = 1" belongs to its own panels, unless all have it.
			for _, note := range c.fig.Notes {
				if slices.ContainsFunc(charts, func(d *Chart) bool { return !slices.Contains(d.fig.Notes, note) }) {
					p.Title = figure.Join(", ", p.Title, note)
				} else {
					f.Notes = union(f.Notes, []string{note})
				}
			}
			f.Panels = append(f.Panels, p)
		}
		f.Warnings, f.Dark = union(f.Warnings, c.fig.Warnings), f.Dark || c.fig.Dark
		for i, retrace := range c.retrace {
			all.retrace[first+i] = retrace
		}
		for _, edit := range c.edits {
			all.edits = append(all.edits, func(panel int, options web.Chart) {
				if panel >= first && panel < first+len(c.fig.Panels) {
					edit(panel-first, options)
				}
			})
		}
	}
	return all
}

func (c *Chart) composable() error {
	return c.orFail(c.fig.Drawing == nil && c.custom == nil, "a diagram or a custom chart cannot be combined with others; put them on a Page").err
}

func sameSliders(a, b []figure.Slider) bool {
	return slices.EqualFunc(a, b, func(a, b figure.Slider) bool { return a.Name == b.Name && slices.Equal(a.Values, b.Values) })
}

// maxFrames bounds the size of a chart with sliders.
const maxFrames = 2000

// Sweep adds a slider over a parameter: draw gives the chart for each value. The
// charts must be of one kind. The axes hold them all, and only the titles and
// notes that all share are kept.
func Sweep(name string, values []float64, draw func(value float64) *Chart) *Chart {
	if len(values) < 2 || slices.ContainsFunc(values, func(v float64) bool { return !figure.Finite(v) }) {
		return failure("a sweep over %s needs at least two values, all finite", name)
	}
	charts := make([]*Chart, len(values))
	for i, value := range values {
		c := draw(value)
		if err := c.composable(); err != nil {
			return &Chart{err: err}
		}
		charts[i] = c
		if c.fewestFrames()*len(values) > maxFrames {
			return failure("a sweep over %d values of %s would have more than %d frames", len(values), name, maxFrames)
		}
	}
	slider := figure.Slider{Name: name, Values: slices.Clone(values)}
	return together(charts, maxFrames/len(values), func(charts []*Chart) *Chart { return sweep(slider, charts) })
}

func sweep(slider figure.Slider, charts []*Chart) *Chart {
	labels := slider.Labels()
	var all *Chart
	for i, c := range charts {
		if i == 0 {
			all = c.withPanels(func(p *figure.Panel) { p.Frames, p.Overlay = nil, nil })
			all.fig.Warnings, all.fig.Notes, all.retrace, all.animation = nil, slices.Clone(c.fig.Notes), nil, nil
		}
		if !sameSliders(all.fig.Sliders, c.fig.Sliders) || !slices.EqualFunc(all.fig.Panels, c.fig.Panels, sameKind) {
			return failure("the charts for %s and %s differ in their panels or sliders", labels[0], labels[i])
		}
		for k, p := range c.fig.Panels {
			into := &all.fig.Panels[k]
			for j := range c.fig.FrameCount() {
				frame := p.Frame(j)
				frame.Series = slices.Concat(frame.Series, p.Overlay)
				into.Frames = append(into.Frames, frame)
			}
			if p.Title != into.Title {
				into.Title = ""
			}
			for _, pair := range [][2]*figure.Axis{{&into.X, &p.X}, {&into.Y, &p.Y}, {&into.Z, &p.Z}} {
				if a, b := pair[0], pair[1]; a.Min < a.Max && b.Min < b.Max {
					a.Min, a.Max = min(a.Min, b.Min), max(a.Max, b.Max)
				}
			}
			if p.Z.Holds.Seen {
				into.Z.Holds.Add(p.Z.Holds.Min, p.Z.Holds.Max)
			}
		}
		if c.fig.Title != all.fig.Title {
			all.fig.Title = ""
		}
		all.fig.Notes = slices.DeleteFunc(all.fig.Notes, func(note string) bool { return !slices.Contains(c.fig.Notes, note) })
		for _, warning := range c.fig.Warnings {
			all.fig.Warnings = append(all.fig.Warnings, "At "+labels[i]+", "+warning)
		}
	}
	all.fig.Sliders = slices.Insert(all.fig.Sliders, 0, slider)
	return all
}

func sameKind(a, b figure.Panel) bool {
	return a.Surface == b.Surface && (a.Palette == nil) == (b.Palette == nil)
}
