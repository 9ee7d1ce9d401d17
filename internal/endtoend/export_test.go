package endtoend

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/rdlab-go/rdlab/internal/browser"
	"github.com/rdlab-go/rdlab/internal/testenv"
	"github.com/rdlab-go/rdlab/kernel/notebook"
)

// lessonText has eight formulas and two pictures.
const lessonText = `# Fronts in $ u_t $

$\newcommand{\dd}[1]{\partial_{#1}}$ The rate \\(\dd{t} u\\) is given by \eqref{fisher}:

\begin{equation} \dd{t} u = u_{xx} + u(1 - u) \label{fisher} \end{equation}

\begin{cases} 1 & x < 0 \\ 0 & x \ge 0 \end{cases} is *the start*, and

\begin{eqnarray} a &=& b_1 \\ c &=& d_2 \end{eqnarray}

\\[ \ce{A + 2B -> 3B} \\]

<img src="a dot.png" width="40"> <img src="attachment:dot.png" width="40">`

// writeLesson writes test.ipynb with lessonText, a problem, a table, a chart, and two scripts of its own: in HTML and in a chart.
func writeLesson(t *testing.T, dir string) {
	t.Helper()
	var dot bytes.Buffer
	png.Encode(&dot, image.NewGray(image.Rect(0, 0, 3, 3)))
	write(t, filepath.Join(dir, "a dot.png"), dot.String())
	writeNotebook(t, dir, `var p = pde.MustClassic("nagumo")`+"\np", "sol := fdm.MustSolve(p)\nchart.Summary(sol).Show()\nchart.Profiles(sol)",
		`display.HTML("<script>window.own = true</script>")`, `chart.XY(chart.Line("", []float64{0, 1}, []float64{0, 1})).ECharts(func(_ int, e *charts.Line) {
			e.Tooltip.Formatter = opts.FuncOpts("(window.callback = true, String)")
		})`)
	file, err := notebook.Open(filepath.Join(dir, "test.ipynb"))
	if err != nil {
		t.Fatal(err)
	}
	file.Cells = append([]notebook.Cell{{Type: notebook.Markdown, Source: lessonText,
		Attachments: map[string]notebook.Bundle{"dot.png": {"image/png": base64.StdEncoding.EncodeToString(dot.Bytes())}}}}, file.Cells...)
	if err := file.Save(filepath.Join(dir, "test.ipynb")); err != nil {
		t.Fatal(err)
	}
}

// checkLessonPage opens a page of that notebook, alone in a folder and with no network.
func checkLessonPage(t *testing.T, p *browser.Page, page string, scriptsRun bool) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	write(t, path, page)
	p.Open((&url.URL{Scheme: "file", Path: path}).String())
	moveSlider(t, p)
	p.Wait(`document.querySelectorAll(".math math").length == 8 + 1`)
	for _, claim := range []string{
		`!document.querySelector("merror, mtext[mathcolor=red]")`,
		`document.querySelector(".MathJax_ref").closest(".math").textContent == "(1)"`,
		`document.querySelector("em").textContent == "the start"`,
		`[...document.querySelectorAll("p img")].map(i => i.naturalWidth).join() == "3,3"`,
		`document.querySelector(".output th").textContent == "method"`,
		`!/[$\\]|<div|<table/.test([...document.querySelectorAll("h1, p, .output")].map(e => e.innerText).join())`,
	} {
		if !browser.Eval[bool](p, claim) {
			t.Error("not true of the page:", claim)
		}
	}
	p.Wait(`[...document.querySelectorAll(".rdlab-chart")].every(c => /ready|picture/.test(c.dataset.state))`)
	for _, mark := range []string{"own", "callback"} {
		if ran := browser.Eval[bool](p, "window."+mark+" === true"); ran != scriptsRun {
			t.Errorf("the notebook's script that sets %s ran: %v", mark, ran)
		}
	}
	for _, fault := range p.Faults() {
		if scriptsRun || !strings.Contains(fault, "Content Security Policy") {
			t.Error(fault)
		}
	}
}

func TestRunRendersJupyterLabsMarkdown(t *testing.T) {
	t.Parallel()
	p, dir := browser.New(t), folder(t)
	writeLesson(t, dir)
	run(t, dir, program, "run", "test.ipynb", "--kernel=builtin", "--html=test.html")
	checkLessonPage(t, p, read(t, dir, "test.html"), true)
	p.Screenshot("run-page")
}

func TestLabsExportWorksOffline(t *testing.T) {
	t.Parallel()
	p, dir := browser.New(t), folder(t)
	writeLesson(t, filepath.Join(dir, "notebooks"))
	write(t, filepath.Join(dir, "notebooks", "python.ipynb"), `{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": []}`)
	address, stop := startLab(t, dir, "--kernel=builtin")
	if _, err := chromedp.Call(p.Context, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}); err != nil {
		t.Fatal(err)
	}
	p.Open(address)
	p.Wait(panel + `?.context?.path == "start.ipynb"`)
	p.Do(`await jupyterapp.commands.execute("docmanager:open", {path: "test.ipynb"})`)
	runAll(t, p, "test.ipynb")

	// The menu's command, with its dialog as it comes, ends by opening an address.
	p.Do(`window.open = (address) => window.exported = address; jupyterapp.commands.execute("notebook:export-to-format", {format: "html"})`)
	p.Wait(`document.querySelector(".jp-Dialog .jp-mod-accept")?.click(), window.exported`)
	download := func(address string) string {
		quoted, _ := json.Marshal(address)
		return browser.Eval[string](p, `fetch(`+string(quoted)+`).then(r => r.text())`)
	}
	exported := browser.Eval[string](p, `exported`)
	testenv.WantText(t, exported, "sanitize_html=true")
	sanitized, whole := download(exported), download(strings.Replace(exported, "sanitize_html=true", "", 1))
	testenv.WantText(t, download(strings.Replace(exported, "test.ipynb", "python.ipynb", 1)), "jp-Notebook")
	p.Open("about:blank")
	stop()
	for _, fault := range p.Faults() {
		if !strings.Contains(fault, "attachment:dot.png") { // JupyterLab asks for it before it resolves it
			t.Error(fault)
		}
	}

	checkLessonPage(t, p, whole, true)
	checkLessonPage(t, p, sanitized, false)
	p.Screenshot("exported-page")
}
