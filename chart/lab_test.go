package chart

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/rdlab-go/rdlab/internal/browser"
	"github.com/rdlab-go/rdlab/internal/testenv"
	"github.com/rdlab-go/rdlab/kernel"
	"github.com/rdlab-go/rdlab/pde"
)

// savedNotebook returns a notebook that shows the exhibits in a mode of Env.
func savedNotebook(mode string, exhibits []exhibit) []byte {
	type object = map[string]any
	var cells []object
	for i, e := range exhibits {
		c := e.chart()
		data := pde.Must(c.bundle(pde.Must(c.resolve()), mode))
		cells = append(cells, object{"cell_type": "code", "id": fmt.Sprint(mode, i), "source": e.name, "metadata": object{}, "execution_count": 1,
			"outputs": []object{{"output_type": "display_data", "data": data, "metadata": object{}}}})
	}
	return pde.Must(json.MarshalIndent(object{"cells": cells, "metadata": object{}, "nbformat": 4, "nbformat_minor": 5}, "", " "))
}

func TestSavedNotebooksAreSmall(t *testing.T) {
	for mode, limit := range map[string]int{Lab: 3e6, Static: 1e6} {
		size := len(savedNotebook(mode, gallery()))
		t.Logf("%d charts in mode %q take %d bytes", len(gallery()), mode, size)
		if size > limit {
			t.Errorf("that is more than %d", limit)
		}
	}
}

func TestReopenedInJupyterLab(t *testing.T) {
	t.Parallel()
	lab, err := kernel.FindLab(testenv.Root(t))
	if err != nil {
		testenv.Missing(t, `Jupyter, which "make test" installs`)
	}
	b, dir, token := browser.New(t), t.TempDir(), rand.Text()
	if err := os.CopyFS(filepath.Join(dir, "data", "labextensions", ExtensionName), Extension()); err != nil {
		t.Fatal(err)
	}
	all := gallery()
	withCode := XY(Func("", 0, 1, math.Sqrt)).ECharts(func(_ int, e *charts.Line) {
		e.Tooltip.Formatter = opts.FuncOpts(`(window.ran = true, () => "")`)
	})
	for name, content := range map[string][]byte{
		"trusted.ipynb":   savedNotebook(Lab, []exhibit{all[0], all[11]}),
		"html.ipynb":      savedNotebook("", all[5:6]),
		"untrusted.ipynb": savedNotebook(Lab, []exhibit{all[0], {"code", func() *Chart { return withCode }}}),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	jupyter := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(lab), name), args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "JUPYTER_TOKEN="+token, "JUPYTER_DATA_DIR="+filepath.Join(dir, "data"),
			"JUPYTER_CONFIG_DIR="+filepath.Join(dir, "config"), "JUPYTER_RUNTIME_DIR="+filepath.Join(dir, "run"))
		return cmd
	}
	if out, err := jupyter("jupyter-trust", "trusted.ipynb", "html.ipynb").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	server := jupyter("jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser", "--LabApp.news_url=",
		"--LabApp.extension_manager=readonly", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
	log := pde.Must(server.StderrPipe())
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		b.Do(`window.opened?.dispose()`)
		b.Open("about:blank")
		server.Process.Signal(syscall.SIGTERM)
		server.Wait()
		for _, fault := range b.Faults() {
			// JupyterLab's own toolbar can still be measuring a notebook that was just closed.
			if !strings.Contains(fault, "computing the ReactiveToolbar") {
				t.Error("browser:", fault)
			}
		}
	}()
	address, _ := testenv.AwaitLab(t, log)
	address, _, _ = strings.Cut(address, "?") // the log hides a token that was given to it

	b.Open(address + "?token=" + token)
	b.Wait(`window.jupyterapp`)
	const current = `opened.node`
	show := func(name string) {
		b.Do(`await jupyterapp.restored; window.opened?.dispose();
			window.opened = await jupyterapp.commands.execute("docmanager:open", {path: "` + name + `", kernelPreference: {shouldStart: false, canStart: false}})`)
	}
	show("trusted.ipynb")
	b.Wait(current + `.querySelectorAll("[data-state=ready][data-theme=light]").length == 2`)
	b.Screenshot("chart-lab")
	b.Do(`await jupyterapp.commands.execute("apputils:change-theme", {theme: "JupyterLab Dark"})`)
	b.Wait(current + `.querySelectorAll("[data-theme=dark]").length == 2 && !document.querySelector("#jupyterlab-splash")`)
	b.Screenshot("chart-lab-dark")
	show("html.ipynb")
	b.Wait(current + `.querySelector("[data-state=ready] canvas")`)
	show("untrusted.ipynb")
	b.Wait(current + `.querySelector("[data-state=ready] canvas")`)
	b.Wait(current + `.querySelector("[data-state=picture]:has(img)")?.textContent.includes("run its cell again") && !window.ran`)
	b.Screenshot("chart-lab-untrusted")
	b.Do(`for (const cell of opened.model.cells) cell.trusted = true`)
	b.Wait(current + `.querySelectorAll("[data-state=ready]").length == 2 && window.ran`)
}

func TestOnlyPlainFiguresAreDrawnWithoutTrust(t *testing.T) {
	t.Parallel()
	b := browser.New(t)
	b.Load([]byte("<!doctype html><script>" + string(pde.Must(fs.ReadFile(Extension(), "static/plain.js"))) + "</script>"))
	// plain asks about a chart's figure f, after statements that change it.
	plain := func(c *Chart, change string) bool {
		zipped := pde.Must(base64.StdEncoding.DecodeString(pde.Must(c.pack(resolved(t, c))).Data))
		spec := pde.Must(bufio.NewReader(pde.Must(gzip.NewReader(bytes.NewReader(zipped)))).ReadString('\n'))
		return browser.Eval[bool](b, `(f => { const o = f.Panels?.[0].Option; `+change+`; return rdlabPlain2(f) })(`+spec+`)`)
	}
	for _, e := range gallery() {
		if !plain(e.chart(), "") {
			t.Errorf("%s needs trust", e.name)
		}
	}
	for _, change := range []string{
		`o.tooltip.formatter = "<b>markup</b>"`, `o.title.link = "page.html"`, `o.series[0].symbol = "image://dot.png"`,
		`o.series[0].itemStyle.color = "__f__1__f__"`, `o.series[0].data[0] = {tooltip: {}}`, `o.graphic = {}`, `o.constructor = {}`,
		`f.Width = "1px;position:fixed"`, `f.Panels[0].Palette = ["red), url(dot.png"]`, `f.Panels[0].Frames = null`,
	} {
		if plain(XY(Func("", 0, 1, math.Sqrt)), change) {
			t.Errorf("a figure with %s is drawn without trust", change)
		}
	}
}

func TestAStoredPictureSaysHowToPlayIt(t *testing.T) {
	s := solved(fisher, "FDM", 0)
	for mode, want := range map[string]int{Static: 1, Lab: 1, "": 0} {
		if played, flat := still(resolved(t, Profiles(s)), mode), still(resolved(t, Map(s)), mode); len(played.Notes) != want || flat.Notes != nil {
			t.Errorf("in mode %q the pictures have the notes %q and %q", mode, played.Notes, flat.Notes)
		}
	}
}
