package endtoend

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/rdlab-go/rdlab/internal/browser"
)

const (
	firstLesson = "course/1-diffusion.ipynb"
	// playedCell is the one whose chart has a slider, in the notebook called opened.
	playedCell = `opened.content.widgets.find(c => c.model.sharedModel.source.includes("chart.Sweep"))`
)

func openFirstLesson(tab browser.Tab, address string) {
	tab.Open(strings.Replace(address, "start.ipynb", firstLesson, 1))
	tab.Wait(`window.opened = [...window.jupyterapp?.shell.widgets("main") ?? []].find(w => w.context?.path == "` + firstLesson + `")`)
	tab.Do(`await jupyterapp.restored; await opened.context.ready; await opened.revealed`)
	tab.Wait(`!document.querySelector("#jupyterlab-splash")`)
}

// wantLiveSlider wants the reopened lesson to be untrusted, and yet its slider to answer the keys.
func wantLiveSlider(tab browser.Tab) {
	const slider = playedCell + `.node.querySelector("[data-state=ready] input[type=range]")`
	tab.Wait(playedCell + `.model.trusted === false`)
	tab.Do(`await opened.content.scrollToCell(` + playedCell + `)`)
	tab.Wait(slider)
	tab.Click(slider)
	for _, move := range []struct {
		key  browser.Key
		step int
	}{{browser.Home, 0}, {browser.Right, 1}, {browser.Up, 2}, {browser.End, 40}, {browser.Left, 39}, {browser.Down, 38}} {
		tab.Press(move.key)
		tab.Wait(fmt.Sprintf(`%s.node.querySelector("output").textContent == "step = %d"`, playedCell, move.step))
	}
	tab.Wait(`document.activeElement == ` + slider + ` && !opened.content.widgets.some(c => c.headingCollapsed)`)
	// Enter on the play button plays, and does not edit the cell.
	tab.Do(playedCell + `.node.querySelector("[aria-label=Play]").focus()`)
	tab.Press(browser.Enter)
	tab.Wait(playedCell + `.node.querySelector("output").textContent == "step = 40" && opened.content.mode == "command"`)
}

// Jupyter trusts a notebook only if all its outputs were made here, which the stored pictures were not.
func TestPartRunLessonReopensLive(t *testing.T) {
	t.Parallel()
	p := browser.New(t)
	address, _ := startLab(t, folder(t), "--kernel=builtin")
	_, err := chromedp.Call(p.Context, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	if err != nil {
		t.Fatal(err)
	}
	openFirstLesson(p, address)
	p.Do(`await opened.sessionContext.ready; await opened.sessionContext.session.kernel.info; opened.content.node.focus()`)
	p.Wait(panel + ` == opened`)
	p.Do(`opened.content.activeCellIndex = opened.content.widgets.indexOf(` + playedCell + `) + 1;
		await jupyterapp.commands.execute("notebook:run-all-above"); await opened.context.save()`)
	const leave = `for (const w of jupyterapp.shell.widgets("main")) if (w.context) w.context.model.dirty = false` // unasked
	p.Do(leave)

	openFirstLesson(p, address)
	wantLiveSlider(p)
	p.Screenshot("part-run")
	p.Do(leave)
	p.Open("about:blank")

	t.Run("Firefox", func(t *testing.T) {
		f := browser.NewFirefox(t)
		openFirstLesson(f, address)
		wantLiveSlider(f)
	})
}
