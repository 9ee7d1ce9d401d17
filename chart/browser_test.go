package chart

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/rdlab-go/rdlab/internal/browser"
	"github.com/rdlab-go/rdlab/pde"
)

// open loads a page of the items and waits until every chart is drawn.
func open(t *testing.T, b *browser.Page, items ...Item) {
	t.Helper()
	page, err := document("", items...)
	if err != nil {
		t.Fatal(err)
	}
	b.Load(page)
	b.Wait(`[...document.querySelectorAll(".rdlab-chart")].every(c => c.dataset.state == "ready")`)
}

// coloured counts the dots with a hue, which only data have, in a chart's canvases or image.
const coloured = `(root => [...root.querySelectorAll("canvas, img")].reduce((count, source) => {
	const context = new OffscreenCanvas(300, 200).getContext("2d");
	context.drawImage(source, 0, 0, 300, 200);
	const dots = context.getImageData(0, 0, 300, 200).data;
	for (let i = 0; i < dots.length; i += 4) count += dots[i + 3] > 60 && Math.abs(dots[i] - dots[i + 2]) > 60;
	return count;
}, 0))`

const firstPanel = `document.querySelector(".rdlab-chart").rdlabCharts[0]`

// Set RDLAB_SCREENSHOTS to a folder to look at the results.
func TestEveryKindDrawsInBothThemes(t *testing.T) {
	t.Parallel()
	b := browser.New(t)
	for group := range slices.Chunk(gallery(), 6) {
		var items []Item
		for _, e := range group {
			items = append(items, e.chart())
		}
		open(t, b, items...)
		for _, theme := range []string{"dark", "light"} {
			b.Dark(theme == "dark")
			for i, e := range group {
				b.Wait(fmt.Sprintf(`/* %s */ (c => c.dataset.theme == %q && %s(c) > 100)(document.querySelectorAll(".rdlab-chart")[%d])`, e.name, theme, coloured, i))
			}
			b.Screenshot("chart-" + group[0].name + "-" + theme)
		}
		b.Do(`for (const s of document.querySelectorAll("input")) { s.value = 1; s.dispatchEvent(new Event("input")) }`)
	}
}

// hover moves the pointer to a point of the first panel.
func hover(b *browser.Page, x, y float64) (left, top float64) {
	at := browser.Eval[[]float64](b, fmt.Sprintf(`(c => { const box = c.getDom().getBoundingClientRect(), [x, y] = c.convertToPixel("grid", [%g, %g]);
		return [box.left + x, box.top + y] })(%s)`, x, y, firstPanel))
	browser.Run(b, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at[0], at[1]))
	return at[0], at[1]
}

func TestControls(t *testing.T) {
	t.Parallel()
	b := browser.New(t)
	open(t, b, Profiles(solved(family, "PINN", 0)))

	// The two sliders select the frame whose front is where the formula puts it.
	b.Do(`const [rho, t] = document.querySelectorAll("input");
		rho.value = 4; rho.dispatchEvent(new Event("input")); t.value = 10; t.dispatchEvent(new Event("input"))`)
	if got := browser.Eval[[]string](b, `[...document.querySelectorAll("output")].map(o => o.textContent)`); !slices.Equal(got, []string{"rho = 1000", "t = 0.002"}) {
		t.Errorf("sliders read %q", got)
	}
	curve := browser.Eval[[][2]float64](b, firstPanel+`.getOption().series[0].data`)
	for _, point := range curve {
		if want := pde.At(pde.Exact(family), point[0], 0.002, 1000); math.Abs(point[1]-want) > 1e-5 {
			t.Fatalf("u(%g) is drawn as %g, want %g", point[0], point[1], want)
		}
	}
	if len(curve) < 50 {
		t.Errorf("the curve has %d points", len(curve))
	}
	b.Do(`document.querySelectorAll("[aria-label=Play]")[1].click()`)
	b.Wait(`document.querySelectorAll("output")[1].textContent == "t = 0.004" && !document.querySelector("[aria-label=Pause]")`)

	left, top := hover(b, -4, 0.5)
	b.Wait(`document.body.innerText.includes("PINN: 1")`)
	b.Screenshot("chart-tooltip")

	// The wheel zooms with Ctrl only, and a double click undoes it.
	wheel := func(delta float64, keys ...chromedp.Modifier) {
		browser.Run(b, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, left+300, top, chromedp.ButtonModifiers(keys...),
			func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1, delta }))
	}
	wheel(-400, chromedp.ModifierCtrl)
	b.Wait(firstPanel + `.getOption().xAxis[0].max < 5`)
	b.Screenshot("chart-zoom")
	b.Do(`document.body.style.height = "3000px"; await new Promise(requestAnimationFrame); await new Promise(requestAnimationFrame)`)
	wheel(50)
	b.Wait(`scrollY > 0`)
	b.Do(`document.querySelector("canvas").dispatchEvent(new MouseEvent("dblclick", {bubbles: true}))`)
	b.Wait(firstPanel + `.getOption().xAxis[0].max == 5`)

	browser.Run(b, chromedp.Click(chromedp.CSS("[aria-pressed]")))
	b.Wait(firstPanel + `.getOption().legend[0].selected.PINN === false && ` + coloured + `(document) == 0`)

	// A map gives its values under the pointer, the right way up.
	open(t, b, Map(solved(plate, "FDM", 0)).Slide("t", 1))
	hover(b, 0.7, 1.3)
	b.Wait(`document.body.innerText.includes("u ≈ 0.5")`)
	yellowness := func(x, y float64) int {
		return browser.Eval[int](b, fmt.Sprintf(`document.querySelector("canvas").getContext("2d").getImageData(...%s.convertToPixel("grid", [%g, %g]), 1, 1).data[1]`, firstPanel, x, y))
	}
	if peak, mirrored := yellowness(0.7, 1.3), yellowness(0.7, 0.7); peak < 130 || mirrored > 60 {
		t.Errorf("green is %d at the peak and %d at its mirror image", peak, mirrored)
	}
	b.Do(`const t = document.querySelector("input"); t.value = 0; t.dispatchEvent(new Event("input")); ` + firstPanel + `.getZr().flush()`)
	if peak := yellowness(0.7, 1.3); peak < 220 {
		t.Errorf("at t = 0 green is %d at the peak", peak)
	}
}

func TestExtremeScalesArePlacedRightly(t *testing.T) {
	t.Parallel()
	b := browser.New(t)
	x := []float64{1, 2, 3}
	var items []Item
	for _, y := range [][]float64{{1e-30, 2e-30, 3e-30}, {-1e-17, 0, 1e-17}, {1e200, 2e200, 3e200}, {1e9, 1e9 + 1e-3, 1e9 + 2e-3}, {0, 0, 0}} {
		items = append(items, XY(Line("", x, y).As(Joined)))
	}
	for _, y := range [][]float64{{3e-32, 3e-16, 3}, {1e-250, 1e-240, 1e-230}, {2, 2.2, 2.42}} {
		items = append(items, XY(Line("", x, y).As(Joined)).LogY())
	}
	items = append(items, XY(Line("", x, []float64{-1e200, 0.5, 1e200}).As(Dashed)).YRange(0, 1))
	open(t, b, items...)
	b.Wait(`[...document.querySelectorAll(".rdlab-chart")].every(c => ` + coloured + `(c) > 30)`)
	b.Screenshot("chart-extremes")
	// Each middle point is at half height, and each first point below it unless all are equal.
	heights := browser.Eval[[][]float64](b, `[...document.querySelectorAll(".rdlab-chart")].map(({rdlabCharts: [c]}) => {
		const {grid: [grid], series: [{data}]} = c.getOption();
		return data.map(p => 1 - (c.convertToPixel("grid", p)[1] - grid.top) / grid.height) })`)
	for i, h := range heights {
		if math.Abs(h[1]-0.5) > 0.01 || i != 4 && h[0] > 0.06 {
			t.Errorf("chart %d has its points at the heights %g", i, h)
		}
	}
}

const awkward = `</script><img src=x onerror="window.ran=1"> {a|b} __f__window.ran=1__f__ $x$ & "q"`

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	b := browser.New(t)
	line := Line(awkward, []float64{0, 1}, []float64{0, 1})
	bad := inaccurate(fisher, 0)
	bad.report.Message = awkward
	open(t, b,
		XY(line).Title(awkward).Note(awkward).Labels(awkward, awkward).XTicks([]float64{0.5}, awkward),
		Map(Named(awkward, bad)).ZLabel(awkward),
		Sweep(awkward, []float64{1, 2}, func(float64) *Chart { return XY(line) }),
		Flow(awkward), Table{Title: awkward, Header: []string{awkward}, Rows: [][]any{{awkward}}, Notes: []string{awkward}},
		Text(awkward), Heading(awkward))
	hover(b, 0.9, 0.5)
	// Title, note, legend, tooltip (2), warning (2), panel, colour bar, slider, legend, table (4), text, heading.
	b.Wait(fmt.Sprintf(`document.body.innerText.split(%q).length - 1 == 17`, awkward))
	b.Screenshot("chart-text")
	// A tick's label is on the canvas, where ECharts has a markup of its own.
	b.Do(`window.drawn = []; const fillText = CanvasRenderingContext2D.prototype.fillText;
		CanvasRenderingContext2D.prototype.fillText = function (text, ...at) { drawn.push(text.replaceAll("\u200b", "")); fillText.call(this, text, ...at) };
		scrollTo(0, 0)`)
	b.Dark(true) // which draws it again
	b.Wait(`drawn.some(text => text.includes("__f__"))`)
	if !browser.Eval[bool](b, fmt.Sprintf(`drawn.every(text => !text.includes("__f__") || text == %q)`, awkward)) {
		t.Error("a tick's label was read as markup")
	}
	if browser.Eval[bool](b, `"ran" in window || !!document.querySelector("img[src=x]")`) {
		t.Error("a label became markup")
	}
}

func TestPagesAndOutputs(t *testing.T) {
	t.Parallel()
	b := browser.New(t)
	page := Overview(solved(fisher, "FDM", 1e-3), trained{inaccurate(fisher, 30)})
	open(t, b, page.Items...)
	b.Wait(`document.querySelector(".tex .katex mtable") && !document.querySelector(".katex-error")`)
	b.Screenshot("chart-overview")
	if n := browser.Eval[int](b, `document.querySelectorAll("script[data-rdlab-script=echarts]").length`); n != 1 {
		t.Errorf("the page holds ECharts %d times", n)
	}
	if !browser.Eval[bool](b, `[...document.querySelectorAll(".rdlab-chart")].filter(c => c.innerText.includes("PINN is inaccurate")).length == 5`) {
		t.Error("a chart of an inaccurate result does not say so")
	}

	// One output draws itself beside require.js, as in nbconvert's pages.
	output := pde.Must(Surface(solved(fisher, "FDM", 0)).HTML())
	b.Load([]byte(`<!doctype html><script>define = Object.assign(() => { throw Error("define was called") }, {amd: {}})</script>` + output))
	b.Wait(`document.querySelector("[data-state=ready] canvas") && !document.body.innerText.includes("run its cell")`)
	// Without its scripts, as in an untrusted notebook, it is a picture.
	b.Load([]byte("<!doctype html>" + regexp.MustCompile(`(?s)<script.*?</script>`).ReplaceAllString(output, "")))
	b.Wait(`!document.querySelector("canvas") && document.body.innerText.includes("run its cell") && ` + coloured + `(document) > 100`)

	bar := charts.NewBar()
	bar.SetXAxis([]string{"a", "b"}).AddSeries("count", []opts.BarData{{Value: 1}, {Value: 2}},
		charts.WithLabelOpts(opts.Label{Show: opts.Bool(true), Formatter: string(opts.FuncOpts(`p => window.label = 'n' + p.value`))}))
	edited := XY(Func("sine", 0, 6, math.Sin)).ECharts(func(_ int, e *charts.Line) {
		e.MultiSeries[0].AreaStyle = &opts.AreaStyle{Color: "#ff0000"}
	})
	open(t, b, edited, Custom(bar))
	b.Wait(`window.label == "n2" && ` + firstPanel + `.getOption().series[0].areaStyle.color == "#ff0000"`)
	b.Screenshot("chart-custom")
}

func TestCustomRefusesWhatWouldBeBlank(t *testing.T) {
	cloud, liquid, atlas, globe, bar := charts.NewWordCloud(), charts.NewLiquid(), charts.NewMap(), charts.NewGeo(), charts.NewBar()
	cloud.AddSeries("", []opts.WordCloudData{{Name: "a", Value: 1}})
	liquid.AddSeries("", []opts.LiquidData{{Value: 0.5}})
	atlas.AddSeries("", []opts.MapData{{Name: "a", Value: 1}})
	bar.MultiSeries = cloud.MultiSeries
	for i, c := range []*Chart{Custom(cloud), Custom(liquid), Custom(atlas), Custom(globe), Custom(bar)} {
		if err := c.Err(); !errors.Is(err, pde.ErrInput) || !strings.Contains(err.Error(), "needs a script") {
			t.Errorf("chart %d: %v", i, err)
		}
	}
}

func TestStandaloneLeavesOtherPagesAlone(t *testing.T) {
	page := "<body><script>a</script><script>a</script></body>"
	if got := string(Standalone([]byte(page))); got != page {
		t.Errorf("got %q", got)
	}
	if got := string(Standalone([]byte(`<body><span class="tex">x</span></body>`))); !strings.Contains(got, "KaTeX_Main") || !strings.HasSuffix(got, "</body>") {
		t.Error("no typesetter was added inside the body")
	}
}
