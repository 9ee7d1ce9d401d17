// Package figure describes a chart as plain data. [Figure.Resolve] settles
// everything that the interactive and the static drawing must agree on: ranges,
// ticks, colours, margins and thinning. Lengths are CSS pixels.
package figure

import (
	"math"
	"strings"
)

// A Figure is a grid of panels that share a title, a legend and sliders.
type Figure struct {
	Title    string
	Notes    []string // small print beside the title
	Warnings []string
	Panels   []Panel
	Columns  int
	Sliders  []Slider
	Drawing  *Drawing // instead of panels
	Width    float64  // of the whole figure
	Height   float64  // of one row of panels
	Dark     bool     // for pictures; a browser follows its page
}

// A Slider selects one of several values of a time or a parameter.
type Slider struct {
	Name   string
	Values []float64
	Start  int  // the value shown first, and in pictures
	Trail  bool // pictures add some of the other frames, faintly
}

// Labels returns the text for each of the slider's values.
func (s Slider) Labels() []string {
	var size Extent
	size.Add(s.Values...)
	labels, digits := make([]string, len(s.Values)), digitsToTell(s.Values)
	for i, v := range s.Values {
		labels[i] = s.Name + " = " + format(v, digits, !moderate(max(-size.Min, size.Max)) || math.Abs(v) < 1e-5)
	}
	return labels
}

// A Panel is one pair of axes.
type Panel struct {
	Title   string
	X, Y    Axis
	Z       Axis    // the values of a field
	Palette Palette // the colours of a field
	Surface bool    // a field is drawn as heights
	Aspect  float64 // height over width of the plotted area; 0 fills the panel
	// Frames holds one frame, or one for each position of the sliders, with the
	// last slider varying fastest.
	Frames  []Frame
	Overlay []Series // drawn in every frame; Resolve moves it there
	Margin  Margin   // set by Resolve
}

// A Margin is the room around a panel's plotted area.
type Margin struct{ Left, Right, Top, Bottom float64 }

// A Frame is what a panel shows at one position of the sliders.
type Frame struct {
	Series []Series
	Field  *Field
	Raster *Raster // made from Field by Resolve
}

// A Series is a curve or a set of points. A NaN leaves a gap.
type Series struct {
	Name      string
	X, Y      []float64
	Low, High []float64 // a band along a curve, or bars on points
	Dash      Dash
	Marker    Marker
	Color     string // "#rrggbb" or Ink
	Width     float64
	Halo      bool // drawn faintly, behind the others
	// A Guide is a backdrop with no tooltip. Its infinite coordinates stand for
	// the ends of an axis.
	Guide bool
}

// HaloOpacity is how strongly a halo shows.
const HaloOpacity = 0.2

// A Dash is the pattern of a line.
type Dash int

// The patterns.
const (
	Solid Dash = iota
	Dashed
	Dotted
	NoLine
)

// Pattern returns the lengths of a dash and a gap, or nil.
func (d Dash) Pattern() []float64 {
	switch d {
	case Dashed:
		return []float64{6, 5}
	case Dotted:
		return []float64{2, 3}
	}
	return nil
}

// A Marker is drawn at each point of a series.
type Marker int

// The markers.
const (
	NoMarker Marker = iota
	Disc
	Ring
)

// MarkerSize returns the diameter of the markers, which shrink in a crowd.
func (s Series) MarkerSize() float64 {
	if len(s.X) > 150 {
		return 4
	}
	return 7
}

// A Field holds values on a grid, row by row. X and Y increase.
type Field struct {
	X, Y   []float64
	Values []float64
	Cells  bool // each value fills a cell instead of being interpolated
}

// A Drawing is a diagram, in pixels from its top left corner.
type Drawing struct {
	Width, Height float64
	Links         []Link
	Shapes        []Shape
}

// A Shape is centred text in a box or a circle, or alone if it has no colour.
type Shape struct {
	Text                string
	X, Y, Width, Height float64 // the centre and the size
	Round               bool
	Color               string
}

// A Link is a faint connection, or an arrow.
type Link struct {
	X, Y  []float64
	Arrow bool
}

// Frame returns the i-th frame of an animated panel, or the only one.
func (p *Panel) Frame(i int) Frame { return p.Frames[i%len(p.Frames)] }

// Start returns the index of the frame that is shown first.
func (f *Figure) Start() int {
	index := 0
	for _, s := range f.Sliders {
		index = index*len(s.Values) + s.Start
	}
	return index
}

// FrameCount returns how many positions the sliders have together.
func (f *Figure) FrameCount() int {
	count := 1
	for _, s := range f.Sliders {
		count *= len(s.Values)
	}
	return count
}

// Legend returns the first series of each name.
func (f *Figure) Legend() []Series {
	var entries []Series
	seen := map[string]bool{"": true}
	for _, p := range f.Panels {
		for _, s := range p.Frames[0].Series {
			if !seen[s.Name] {
				seen[s.Name] = true
				entries = append(entries, s)
			}
		}
	}
	return entries
}

// Summary describes the figure in words, for readers who get no picture.
func (f *Figure) Summary() string {
	var parts []string
	for _, p := range f.Panels {
		what := Join(" against ", p.Y.Label, p.X.Label)
		if p.Frames[0].Raster != nil {
			what = Join(" over ", p.Z.Label, Join(" and ", p.X.Label, p.Y.Label))
		}
		parts = append(parts, Join(": ", p.Title, what))
	}
	kind := "Chart"
	if f.Drawing != nil {
		kind = "Diagram"
	}
	return Join("\n", append([]string{Join(". ", kind, f.Title, Join("; ", parts...))}, f.Warnings...)...)
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}
