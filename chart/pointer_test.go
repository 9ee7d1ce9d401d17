package chart

import (
	"fmt"
	"math"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/rdlab-go/rdlab/chart/internal/picture"
	"github.com/rdlab-go/rdlab/internal/browser"
	"github.com/rdlab-go/rdlab/pde"
)

// shows waits until the page's text matches a regular expression.
func shows(b *browser.Page, pattern string) {
	b.Wait(`/` + pattern + `/.test(document.body.innerText)`)
}

func TestTooltipsReadEverySeries(t *testing.T) {
	t.Parallel()
	b := browser.New(t)
	square := Func("model", 0, 5, func(x float64) float64 { return x * x })
	open(t, b, XY(square, Points("measured", []float64{1, 3.003}, []float64{5, 20})))
	hover(b, 2, 10)
	shows(b, `x = 2\n● model: 4\s*$`)
	hover(b, 3.02, 20)
	shows(b, `x = 3.003\n● model: ≈ 9.02\n● measured: 20\s*$`)
	b.Screenshot("chart-tooltip-dots")
	b.Click(`document.querySelector("[aria-pressed]")`)
	hover(b, 3.02, 20)
	shows(b, `x = 3.003\n● measured: 20\s*$`)

	// Each snapshot is sampled at places of its own.
	wave := solved(fisher.MustSet("rho=2000"), "FDM", 0)
	open(t, b, Snapshots(wave))
	for _, x := range []float64{0.07, 0.21, 0.4} {
		hover(b, x, 0.5)
		b.Wait(fmt.Sprintf(`Math.abs(/x = (.*)/.exec(document.body.innerText)?.[1] - %g) < 0.04`, x))
		numbers := browser.Eval[[]float64](b, `[...document.body.innerText.matchAll(/(?:x =|:(?: ≈)?) ([\d.]+)(?:×10−(\d+))?/g)].map(m => m[1] / 10 ** (m[2] ?? 0))`)
		if len(numbers) != 7 {
			t.Fatalf("near x = %g the tooltip has the numbers %g", x, numbers)
		}
		for i, time := range pde.Linspace(0, 0.004, 6) {
			if want := pde.At(wave, numbers[0], time); math.Abs(numbers[i+1]-want) > 1e-3 {
				t.Errorf("u(%g, %g) is read as %g, not %g", numbers[0], time, numbers[i+1], want)
			}
		}
	}
	b.Dark(true)
	b.Wait(`document.querySelector("[data-theme=dark]")`)
	hover(b, 0.3, 0.5)
	b.Screenshot("chart-tooltip-snapshots")

	// A closed path is not a function of x.
	open(t, b, XY(Line("loop", []float64{0, 1, 1, 0, 0}, []float64{0, 0, 1, 1, 0})))
	hover(b, 0.99, 0.99)
	shows(b, `x = 1\n● loop: 1\s*$`)
}

func TestZoomKeepsThePointUnderThePointer(t *testing.T) {
	t.Parallel()
	b := browser.New(t)
	power := XY(Func("", 1e-3, 100, func(x float64) float64 { return x * x }))
	for name, c := range map[string]*Chart{"linear": power, "log": power.LogX().LogY()} {
		open(t, b, c)
		pixelOf := func(x, y float64) []float64 {
			return browser.Eval[[]float64](b, fmt.Sprintf(`%s.convertToPixel("grid", [%g, %g])`, firstPanel, x, y))
		}
		apart := func() float64 { return pixelOf(11, 2000)[0] - pixelOf(10, 2000)[0] }
		before, gap := pixelOf(10, 2000), apart()
		left, top := hover(b, 10, 2000)
		for range 8 {
			browser.Run(b, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, left, top, chromedp.ButtonModifiers(chromedp.ModifierCtrl),
				func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1, -100 }))
		}
		b.Wait(fmt.Sprintf(`(at => at(11) - at(10))(x => %s.convertToPixel("grid", [x, 2000])[0]) > %g`, firstPanel, 7*gap))
		// The pointer is on a whole pixel, whose rounding the zoom magnifies.
		after := pixelOf(10, 2000)
		if math.Hypot(after[0]-before[0], after[1]-before[1]) > 10 {
			t.Errorf("%s: the point moved from %g to %g", name, before, after)
		}
		b.Screenshot("chart-zoom-" + name)

		held := func(p *input.DispatchMouseEventParams) { p.Buttons = 1 }
		browser.Run(b, chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, left, top, chromedp.ButtonLeft, held))
		browser.Run(b, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, left-20, top, chromedp.ButtonLeft, held))
		browser.Run(b, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, left-20, top, chromedp.ButtonLeft))
		b.Wait(fmt.Sprintf(`Math.abs(%s.convertToPixel("grid", [10, 2000])[0] - %g) < 1.5`, firstPanel, after[0]-20))
	}
}

// The reader's machine may lack the font that a diagram was laid out for.
func TestDiagramTextFitsInAnyFont(t *testing.T) {
	t.Parallel()
	b := browser.New(t)
	svg := pde.Must(picture.SVG(resolved(t, Flow("Adam step k at rate 0.001 × 0.95^(k/1000)").Note("a note that fills the whole of its line, if it can be")), true))
	b.Load([]byte(`<!doctype html><style>text{font-family:monospace !important}</style>` + string(svg)))
	boxes := browser.Eval[[][2]float64](b, `["svg", "text", "path", "text:last-of-type"].map(s => document.querySelector(s).getBoundingClientRect()).map(r => [r.left, r.right])`)
	whole, note, box, label := boxes[0], boxes[1], boxes[2], boxes[3]
	if note[1] > whole[1] || label[1] > box[1] || math.Abs(label[0]+label[1]-box[0]-box[1]) > 4 {
		t.Errorf("the note spans %g of %g, and the label %g of %g", note, whole, label, box)
	}
}
