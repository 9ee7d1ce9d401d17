package web

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
)

// Packed is a figure in the form that runtime.js reads.
type Packed struct {
	Data    string   // base64 of gzip of: one line of JSON, then the rasters
	scripts []string // the libraries that it needs

	untrusted bool // so it is drawn only if it is plain data
}

type (
	figureSpec struct {
		Title, Summary           string
		Notes, Warnings, Scripts []string
		Width, Height            float64
		Columns                  int
		Sliders                  []sliderSpec
		Panels                   []panelSpec
		Pictures                 map[string]string `json:",omitempty"`
	}
	sliderSpec struct {
		Name   string
		Labels []string
		Start  int
	}
	panelSpec struct {
		Title   string
		Option  map[string]any
		X, Y, Z figure.Axis
		Palette figure.Palette
		Margin  figure.Margin
		Aspect  float64
		Surface bool
		Frames  []frameSpec // nil for a chart of the user's own
	}
	frameSpec struct {
		Series []any // the data of each series in Option
		Raster *rasterSpec
	}
	rasterSpec struct{ Width, Height, Offset, Steps int }
)

// Pack packs a resolved figure, given the go-echarts chart of each panel.
func Pack(f *figure.Figure, options []Chart) (Packed, error) {
	spec := figureSpec{Title: f.Title, Notes: append([]string{}, f.Notes...), Warnings: append([]string{}, f.Warnings...),
		Width: f.Width, Height: f.Height, Columns: f.Columns, Sliders: []sliderSpec{}}
	for _, s := range f.Sliders {
		spec.Sliders = append(spec.Sliders, sliderSpec{s.Name, s.Labels(), s.Start})
	}
	var rasters []byte
	for i := range f.Panels {
		p := &f.Panels[i]
		options[i].Validate()
		panel := panelSpec{p.Title, options[i].JSON(), p.X, p.Y, p.Z, p.Palette, p.Margin, p.Aspect, p.Surface, nil}
		for _, frame := range p.Frames {
			var packed frameSpec
			for _, s := range series(p, frame) {
				if len(p.Frames) == 1 && s.Type != "custom" {
					s.Data = nil // the option has it
				}
				packed.Series = append(packed.Series, s.Data)
			}
			if r := frame.Raster; r != nil {
				packed.Raster = &rasterSpec{r.Width, r.Height, len(rasters), 4000}
				if len(p.Frames) > 1 && !p.Surface {
					packed.Raster.Steps = 200
				}
				rasters = appendRaster(rasters, r, packed.Raster.Steps)
			}
			panel.Frames = append(panel.Frames, packed)
		}
		spec.Panels = append(spec.Panels, panel)
	}
	spec.Scripts = []string{"echarts"}
	if slices.ContainsFunc(spec.Panels, func(p panelSpec) bool { return p.Option["grid3D"] != nil }) {
		spec.Scripts = append(spec.Scripts, "echarts-gl")
	}
	return pack(spec, rasters)
}

// PackPictures packs a figure that is not interactive, as an SVG for each theme.
func PackPictures(f *figure.Figure, light, dark []byte) (Packed, error) {
	return pack(figureSpec{Summary: f.Summary(), Width: f.Width, Scripts: []string{},
		Pictures: map[string]string{"light": string(light), "dark": string(dark)}}, nil)
}

func pack(spec figureSpec, rasters []byte) (Packed, error) {
	var out bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&out, 4)
	if err := json.NewEncoder(zipper).Encode(spec); err != nil {
		return Packed{}, err
	}
	zipper.Write(rasters) // a buffer cannot fail
	zipper.Close()
	return Packed{Data: base64.StdEncoding.EncodeToString(out.Bytes()), scripts: spec.Scripts}, nil
}

// appendRaster rounds the levels to 16-bit codes, with 0 for NaN, and stores how
// each differs from the plane through its three earlier neighbours. For a smooth
// field these differences are tiny, so their low bytes, then their high bytes,
// compress well.
func appendRaster(out []byte, r *figure.Raster, steps int) []byte {
	n, lead := len(r.Levels), r.Width+1
	codes, planes := make([]int16, lead+n), make([]byte, 2*n)
	for i, level := range r.Levels {
		k := lead + i
		if !math.IsNaN(float64(level)) {
			codes[k] = 1 + int16(level*float32(steps)+0.5)
		}
		difference := codes[k] - (codes[k-1] + codes[k-r.Width] - codes[k-r.Width-1])
		zigzag := uint16(difference<<1 ^ difference>>15)
		planes[i], planes[n+i] = byte(zigzag), byte(zigzag>>8)
	}
	return append(out, planes...)
}
