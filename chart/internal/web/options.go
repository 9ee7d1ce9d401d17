package web

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/go-echarts/go-echarts/v2/types"
	"github.com/rdlab-go/rdlab/chart/internal/figure"
)

// A Chart is any go-echarts chart.
type Chart interface {
	Validate()
	JSON() map[string]any
}

// MissingScript names a part of a chart that ECharts and echarts-gl cannot draw alone, or returns "".
func MissingScript(c Chart) string {
	const geographic = "a geographic map"
	kinds := map[string]string{types.ChartWordCloud: "a word cloud", types.ChartLiquid: "a liquid chart", types.ChartMap: geographic}
	option := c.JSON()
	if option["geo"] != nil {
		return geographic
	}
	series, _ := option["series"].(charts.MultiSeries)
	for _, s := range series {
		if kinds[s.Type] != "" {
			return kinds[s.Type]
		}
	}
	return ""
}

func axisType(a figure.Axis) string {
	if a.Log {
		return "log"
	}
	return "value"
}

// Plane returns the go-echarts chart of a flat panel at one frame.
func Plane(p *figure.Panel, frame int) *charts.Line {
	c := charts.NewLine()
	f := p.Frame(frame)
	grid := &opts.SplitLine{Show: opts.Bool(f.Raster == nil)}
	c.SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}), // the figure has one for all its panels
		charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(f.Raster == nil), Trigger: trigger(f)}),
		charts.WithXAxisOpts(opts.XAxis{Name: p.X.Label, Type: axisType(p.X), Min: p.X.Min, Max: p.X.Max,
			NameLocation: "middle", NameGap: 27, SplitLine: grid}),
		charts.WithYAxisOpts(opts.YAxis{Name: p.Y.Label, Type: axisType(p.Y), Min: p.Y.Min, Max: p.Y.Max,
			NameLocation: "middle", NameGap: int(p.Margin.Left) - 20, SplitLine: grid, AxisLabel: &opts.AxisLabel{}}))
	c.MultiSeries = series(p, f)
	return c
}

// trigger compares curves at one x, if all are functions of x.
func trigger(f figure.Frame) string {
	for _, s := range f.Series {
		x := slices.DeleteFunc(slices.Clone(s.X), math.IsNaN)
		if !s.Guide && (s.Dash == figure.NoLine || !slices.IsSorted(x)) {
			return "item"
		}
	}
	return "axis"
}

// series returns what a frame draws. Rasters, bands and bars are custom series,
// whose RenderItem names a function of runtime.js.
func series(p *figure.Panel, f figure.Frame) charts.MultiSeries {
	var all charts.MultiSeries
	if f.Raster != nil {
		all = append(all, charts.SingleSeries{Type: "custom", RenderItem: "raster"})
	}
	for i, s := range f.Series {
		line := charts.SingleSeries{
			Name: s.Name, Type: "line", Data: rows{p, [][]float64{s.X, s.Y}},
			ShowSymbol: opts.Bool(s.Marker != figure.NoMarker), Symbol: "circle", SymbolSize: s.MarkerSize(),
			ItemStyle: &opts.ItemStyle{Color: s.Color, Opacity: opts.Float(1)},
			LineStyle: &opts.LineStyle{Width: float32(s.Width), Type: []string{"solid", "dashed", "dotted", ""}[s.Dash]},
		}
		spread := types.FuncStr("band")
		if s.Dash == figure.NoLine {
			line.Type, spread = "scatter", "bars"
		}
		if s.Marker == figure.Ring {
			line.ItemStyle = &opts.ItemStyle{Color: "Canvas", BorderColor: s.Color, BorderWidth: 1.5, Opacity: opts.Float(1)}
			line.LineStyle.Color = s.Color
		}
		if s.Halo {
			line.LineStyle.Opacity = opts.Float(figure.HaloOpacity)
		}
		if s.Guide {
			line.Id = fmt.Sprint("guide", i)
		}
		all = append(all, line)
		if s.Low != nil {
			all = append(all, charts.SingleSeries{Name: s.Name, Type: "custom", RenderItem: spread,
				Data: rows{p, [][]float64{s.X, s.Low, s.High}}, ItemStyle: &opts.ItemStyle{Color: s.Color}})
		}
	}
	return all
}

// Surface returns the go-echarts chart of a surface. runtime.js fills in the heights.
func Surface(p *figure.Panel) *charts.Surface3D {
	c := charts.NewSurface3D()
	box := opts.Grid3D{BoxWidth: 130, BoxDepth: 100, BoxHeight: 70}
	if p.Aspect > 0 {
		box.BoxWidth = float32(110 / max(p.Aspect, 1))
		box.BoxDepth = box.BoxWidth * float32(p.Aspect)
	}
	c.SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}),
		charts.WithGrid3DOpts(box),
		charts.WithVisualMapOpts(opts.VisualMap{Show: opts.Bool(false), InRange: &opts.VisualMapInRange{Color: p.Palette}}),
		charts.WithXAxis3DOpts(opts.XAxis3D{Name: p.X.Label, Type: axisType(p.X), Min: p.X.Min, Max: p.X.Max}),
		charts.WithYAxis3DOpts(opts.YAxis3D{Name: p.Y.Label, Type: axisType(p.Y), Min: p.Y.Min, Max: p.Y.Max}),
		charts.WithZAxis3DOpts(opts.ZAxis3D{Name: p.Z.Label, Type: axisType(p.Z), Min: p.Z.Min, Max: p.Z.Max}))
	c.MultiSeries = charts.MultiSeries{{Type: "surface", CoordSystem: types.ChartCartesian3D, Shading: "lambert"}}
	return c
}

// rows marshals columns as [[x, y...], ...], with null for NaN and no more
// digits than a reader could zoom in on.
type rows struct {
	panel   *figure.Panel
	columns [][]float64
}

func (r rows) MarshalJSON() ([]byte, error) {
	digits := func(a figure.Axis) int { return 7 + max(0, int(math.Log10(max(-a.Min, a.Max)/(a.Max-a.Min)))) }
	precision := [2]int{digits(r.panel.X), digits(r.panel.Y)}
	out := []byte{'['}
	for i := range r.columns[0] {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, '[')
		for k, column := range r.columns {
			if math.IsNaN(column[i]) {
				out = append(out, "null"...)
			} else {
				out = strconv.AppendFloat(out, column[i], 'g', precision[min(k, 1)], 64)
			}
			out = append(out, ',')
		}
		out[len(out)-1] = ']'
	}
	return append(out, ']'), nil
}
