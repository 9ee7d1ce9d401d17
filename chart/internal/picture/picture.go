// Package picture draws a resolved figure on gonum/plot's canvases, as PNG, SVG
// or PDF. It leaves out gonum's own axes and legends, which would link twelve
// fonts into every notebook cell and would not match the interactive chart.
package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"strings"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Preview returns a small PNG of at most 256 colours, at 1.5 dots a pixel.
func Preview(f *figure.Figure) ([]byte, error) { return encode(quantize(paint(f, 1.5))) }

// PNG returns a picture for print, at 3 dots a pixel.
func PNG(f *figure.Figure) ([]byte, error) { return encode(paint(f, 3)) }

func encode(img image.Image) ([]byte, error) {
	var out bytes.Buffer
	err := png.Encode(&out, img)
	return out.Bytes(), err
}

func paint(f *figure.Figure, density float64) *image.RGBA {
	l := layOut(f)
	canvas := vgimg.NewWith(vgimg.UseWH(vg.Length(f.Width), vg.Length(l.height)),
		vgimg.UseDPI(int(72*density)), vgimg.UseBackgroundColor(l.theme().paper))
	l.draw(&pen{Canvas: canvas})
	return canvas.Image().(*image.RGBA)
}

// SVG returns a vector picture whose text can be edited. With a clear
// background it can lie on any page of the figure's theme.
func SVG(f *figure.Figure, clear bool) ([]byte, error) {
	l := layOut(f)
	l.background = !clear
	canvas := vgsvg.New(vg.Length(f.Width), vg.Length(l.height))
	p := &pen{Canvas: canvas, liveText: true}
	l.draw(p)
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	// Arial has the metrics of Liberation Sans. Any other font is fitted to the
	// width that the layout gave each text, or it would overflow and lie off centre.
	const fitted = `xml:space="preserve" textLength="%.2f" lengthAdjust="spacingAndGlyphs" style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`
	pieces := strings.Split(out.String(), `style="font-family:Liberation Sans;`)
	for i, width := range p.widths {
		pieces[i] += fmt.Sprintf(fitted, width)
	}
	// The canvas mislabels its PNGs.
	svg := strings.ReplaceAll(strings.Join(pieces, ""), `xlink:href="data:image/jpg;`, `preserveAspectRatio="none" xlink:href="data:image/png;`)
	return []byte(svg), err
}

// PDF returns a vector picture that needs no fonts.
func PDF(f *figure.Figure) ([]byte, error) {
	l := layOut(f)
	l.background = true
	canvas := vgpdf.New(vg.Length(f.Width), vg.Length(l.height))
	l.draw(&pen{Canvas: pdfCanvas{canvas}})
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	return out.Bytes(), err
}

// pdfCanvas makes gonum's PDF canvas agree with its others.
type pdfCanvas struct{ vg.Canvas }

// DrawImage undoes the canvas's turning an image upside down.
func (c pdfCanvas) DrawImage(r vg.Rectangle, img image.Image) {
	c.Push()
	c.Translate(vg.Point{Y: r.Min.Y + r.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(r, img)
	c.Pop()
}

// SetColor keeps the canvas from applying a colour's opacity twice.
func (c pdfCanvas) SetColor(clr color.Color) {
	c.Canvas.SetColor(color.RGBA(color.NRGBAModel.Convert(clr).(color.NRGBA)))
}

// A layout is a figure with its header arranged above the panels.
type layout struct {
	*figure.Figure
	header      []func(*pen)
	top, height float64 // of the panels, and of everything
	start       int     // the frame to draw
	trail       []int   // frames to draw faintly
	background  bool
}

const inset = 12 // of the header from the edges

func layOut(f *figure.Figure) *layout {
	l := &layout{Figure: f, top: 6, start: f.Start()}
	for _, line := range titleText.wrap(f.Title, f.Width-2*inset) {
		l.addRow(22, func(p *pen, y float64) { p.text(titleText, p.ink, inset, y, start, line) })
	}
	for _, line := range tickText.wrap(l.caption(), f.Width-2*inset) {
		l.addRow(18, func(p *pen, y float64) { p.text(tickText, p.muted, inset, y, start, line) })
	}
	for _, warning := range f.Warnings {
		l.top += 3
		for _, line := range tickText.wrap(warning, f.Width-2*inset-18) {
			l.addRow(20, func(p *pen, y float64) {
				p.fill(p.warning, p.rectangle(box{inset, y - 10, f.Width - 2*inset, 20}).Path())
				p.fill(p.color("#d97706"), p.rectangle(box{inset, y - 10, 3, 20}).Path())
				p.text(tickText, p.ink, inset+10, y, start, line)
			})
		}
		l.top += 3
	}
	l.addLegend()
	rows := 1.0
	if f.Drawing == nil {
		rows = math.Ceil(float64(len(f.Panels)) / float64(f.Columns))
	}
	l.height = l.top + rows*f.Height + 2
	return l
}

// addRow adds a line to the header; draw gets the height of its middle.
func (l *layout) addRow(height float64, draw func(p *pen, y float64)) {
	y := l.top + height/2
	l.header = append(l.header, func(p *pen) { draw(p, y) })
	l.top += height
}

// caption says where the sliders stand, and chooses the frames of the trail.
func (l *layout) caption() string {
	var parts []string
	stride := 1
	for k := len(l.Sliders) - 1; k >= 0; k-- {
		s, labels := l.Sliders[k], l.Sliders[k].Labels()
		var faint []string
		for i := 0; s.Trail && i < len(s.Values); i += max((len(s.Values)-1)/4, 1) {
			if i != s.Start {
				l.trail = append(l.trail, l.start+(i-s.Start)*stride)
				faint = append(faint, strings.TrimPrefix(labels[i], s.Name+" = "))
			}
		}
		text := labels[s.Start]
		if faint != nil {
			text += " (faint: " + strings.Join(faint, ", ") + ")"
		}
		parts = append([]string{text}, parts...)
		stride *= len(s.Values)
	}
	return strings.Join(append(parts, l.Notes...), "; ")
}

func (l *layout) addLegend() {
	const sample, gap = 24, 18
	for entries := l.Legend(); len(entries) > 0; {
		n, width := 0, -float64(gap)
		for ; n < len(entries); n++ {
			wider := width + gap + sample + 6 + labelText.width(entries[n].Name)
			if n > 0 && wider > l.Width-2*inset {
				break
			}
			width = wider
		}
		row := entries[:n]
		entries = entries[n:]
		l.addRow(22, func(p *pen, y float64) {
			x := max((l.Width-width)/2, inset)
			for _, s := range row {
				if s.Dash != figure.NoLine {
					p.stroke(p.lineColor(s), s.Width, s.Dash, polyline(p.at(x, y), p.at(x+sample, y)))
				}
				p.marker(s, 7, x+sample/2, y)
				p.text(labelText, p.ink, x+sample+6, y, start, s.Name)
				x += sample + 6 + labelText.width(s.Name) + gap
			}
		})
	}
}

func (l *layout) theme() theme {
	if l.Dark {
		return dark
	}
	return light
}

func (l *layout) draw(p *pen) {
	p.theme, p.height = l.theme(), l.height
	if l.background {
		p.fill(p.paper, p.rectangle(box{0, 0, l.Width, l.height}).Path())
	}
	for _, draw := range l.header {
		draw(p)
	}
	if l.Drawing != nil {
		p.drawing(l.Drawing, l.top)
	}
	for i := range l.Panels {
		width := l.Width / float64(l.Columns)
		cell := box{float64(i%l.Columns) * width, l.top + float64(i/l.Columns)*l.Height, width, l.Height}
		if panel := &l.Panels[i]; panel.Surface {
			p.surface(panel, panel.Frame(l.start).Raster, cell)
		} else {
			p.panel(panel, l.start, l.trail, cell)
		}
	}
}
