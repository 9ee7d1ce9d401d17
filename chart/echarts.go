package chart

import (
	"cmp"
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/rdlab-go/rdlab/chart/internal/figure"
	"github.com/rdlab-go/rdlab/chart/internal/picture"
	"github.com/rdlab-go/rdlab/chart/internal/web"
)

// ECharts hands the go-echarts chart of each flat panel to edit before it is
// shown. The edits change the interactive chart, not the pictures.
func (c *Chart) ECharts(edit func(panel int, e *charts.Line)) *Chart { return withEdit(c, edit) }

// ECharts3D is ECharts for the panels of a [Surface].
func (c *Chart) ECharts3D(edit func(panel int, e *charts.Surface3D)) *Chart { return withEdit(c, edit) }

func withEdit[E web.Chart](c *Chart, edit func(int, E)) *Chart {
	d := *c
	d.edits = append(slices.Clip(c.edits), func(panel int, options web.Chart) {
		if e, ok := options.(E); ok {
			edit(panel, e)
		}
	})
	return &d
}

// Custom shows a go-echarts chart with no network. It has no picture. Word clouds,
// liquids and geographic maps are refused, as they need scripts that rdlab lacks.
func Custom(e interface {
	Validate()
	JSON() map[string]any
}) *Chart {
	if missing := web.MissingScript(e); missing != "" {
		return failure("%s needs a script that rdlab does not carry; use go-echarts' own Render, which loads it from the network", missing)
	}
	return &Chart{custom: e, fig: figure.Figure{Height: 400, Panels: []figure.Panel{{Frames: make([]figure.Frame, 1)}}}}
}

func (c *Chart) pack(f *figure.Figure) (web.Packed, error) {
	if f.Drawing != nil {
		light, dark := *f, *f
		light.Dark, dark.Dark = false, true
		onLight, err1 := picture.SVG(&light, true)
		onDark, err2 := picture.SVG(&dark, true)
		packed, err := web.PackPictures(f, onLight, onDark)
		return packed, cmp.Or(err1, err2, err)
	}
	if c.custom != nil {
		bare := *f
		bare.Panels = make([]figure.Panel, 1)
		return web.Pack(&bare, []web.Chart{c.custom})
	}
	options := make([]web.Chart, len(f.Panels))
	for i := range f.Panels {
		if p := &f.Panels[i]; p.Surface {
			options[i] = web.Surface(p)
		} else {
			options[i] = web.Plane(p, f.Start())
		}
		for _, edit := range c.edits {
			edit(i, options[i])
		}
	}
	return web.Pack(f, options)
}
