package picture

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	weights "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A style is a size and weight of text.
type style struct {
	size float64
	bold bool
}

var (
	titleText = style{15, true}
	panelText = style{13, true}
	labelText = style{13, false}
	tickText  = style{12, false}
)

// Anchors are the fractions of a text's width that lie before its position.
const (
	start  = 0.0
	middle = 0.5
	end    = 1.0
)

var faces = sync.OnceValue(func() map[bool]*sfnt.Font {
	regular, _ := sfnt.Parse(liberationsansregular.TTF) // the fonts are part of the program
	bold, _ := sfnt.Parse(liberationsansbold.TTF)
	return map[bool]*sfnt.Font{false: regular, true: bold}
})

// A run is a piece of text on one baseline.
type run struct {
	text       string
	size, rise float64
}

// runs splits text at superscripts and subscripts, which the font has only in
// part, and replaces control characters by spaces.
func (s style) runs(text string) []run {
	raised, lowered, plain := []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"), []rune("₀₁₂₃₄₅₆₇₈₉₋₊"), []rune("0123456789−+")
	var runs []run
	for _, r := range text {
		next := run{string(r), s.size, 0}
		if i := slices.Index(raised, r); i >= 0 {
			next = run{string(plain[i]), 0.75 * s.size, 0.38 * s.size}
		} else if i := slices.Index(lowered, r); i >= 0 {
			next = run{string(plain[i]), 0.75 * s.size, -0.2 * s.size}
		} else if unicode.IsControl(r) {
			next.text = " "
		}
		if last := len(runs) - 1; last >= 0 && runs[last].rise == next.rise {
			runs[last].text += next.text
		} else {
			runs = append(runs, next)
		}
	}
	return runs
}

// trace returns the width of r, and adds its outline at origin to path unless
// that is nil. Outlines are the one form of text that gonum's PDF canvas can
// write beyond Latin-1, and the quickest for its image canvas.
func (s style) trace(r run, origin vg.Point, path *vg.Path) float64 {
	face := faces()[s.bold]
	em := fixed.Int26_6(face.UnitsPerEm())
	scale := r.size / float64(em)
	var buffer sfnt.Buffer
	width := 0.0
	for _, character := range r.text {
		glyph, _ := face.GlyphIndex(&buffer, character) // a missing glyph is drawn as a box
		if path != nil {
			segments, _ := face.LoadGlyph(&buffer, glyph, em, nil)
			place := func(q fixed.Point26_6) vg.Point {
				return origin.Add(vg.Point{X: vg.Length(width + scale*float64(q.X)), Y: vg.Length(-scale * float64(q.Y))})
			}
			for _, segment := range segments {
				switch a := place(segment.Args[0]); segment.Op {
				case sfnt.SegmentOpMoveTo:
					path.Move(a)
				case sfnt.SegmentOpLineTo:
					path.Line(a)
				case sfnt.SegmentOpQuadTo: // as a cubic, since PDF has no quadratics
					from, to := (*path)[len(*path)-1].Pos, place(segment.Args[1])
					path.CubeTo(from.Add(a.Scale(2)).Scale(1.0/3), to.Add(a.Scale(2)).Scale(1.0/3), to)
				}
			}
		}
		advance, _ := face.GlyphAdvance(&buffer, glyph, em, weights.HintingNone)
		width += scale * float64(advance)
	}
	return width
}

func (s style) width(text string) float64 {
	width := 0.0
	for _, r := range s.runs(text) {
		width += s.trace(r, vg.Point{}, nil)
	}
	return width
}

// LabelWidth returns the width of one line of text in a diagram.
func LabelWidth(text string) float64 { return labelText.width(text) }

// wrap breaks text at spaces into lines that fit a width.
func (s style) wrap(text string, width float64) []string {
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && s.width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// fitted returns the style, made smaller if text would exceed a width.
func (s style) fitted(text string, width float64) style {
	s.size *= max(min(1, width/s.width(text)), 0.6)
	return s
}

// text writes one line, vertically centred on y.
func (p *pen) text(s style, c color.Color, x, y, anchor float64, text string) {
	p.write(s, c, p.at(x-anchor*s.width(text), y+0.35*s.size), text)
}

// upright writes one line from bottom to top, centred on (x, y).
func (p *pen) upright(s style, c color.Color, x, y float64, text string) {
	p.Push()
	p.Translate(p.at(x, y))
	p.Rotate(math.Pi / 2)
	p.write(s, c, vg.Point{X: vg.Length(-s.width(text) / 2), Y: vg.Length(-0.35 * s.size)}, text)
	p.Pop()
}

func (p *pen) write(s style, c color.Color, origin vg.Point, text string) {
	p.SetColor(c)
	var path vg.Path
	for _, r := range s.runs(text) {
		at := origin.Add(vg.Point{Y: vg.Length(r.rise)})
		if !p.liveText {
			origin.X += vg.Length(s.trace(r, at, &path))
			continue
		}
		face := font.Face{Font: font.Font{Variant: "Sans", Size: vg.Length(r.size)}, Face: faces()[s.bold]}
		if s.bold {
			face.Font.Weight = weights.WeightBold
		}
		p.FillString(face, at, r.text)
		width := s.trace(r, at, nil)
		p.widths, origin.X = append(p.widths, width), origin.X+vg.Length(width)
	}
	if len(path) > 0 {
		p.Fill(path)
	}
}
