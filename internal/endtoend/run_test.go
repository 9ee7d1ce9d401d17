package endtoend

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/internal/testenv"
)

func TestRunReportsAFailingCellAndWritesNothing(t *testing.T) {
	t.Parallel()
	underBothKernels(t, func(t *testing.T, flag string) {
		dir := folder(t)
		writeNotebook(t, dir, "var p = pde.MustParse(`u_t = u(1-u)`)", "!touch later")
		before := read(t, dir, "test.ipynb")
		out, code := try(t, dir, program, "run", "test.ipynb", flag, "--out=test.ipynb", "--html=test.html")
		testenv.WantText(t, out, "cell [1] failed", "u(1-u)")
		if files, _ := os.ReadDir(dir); code != 1 || strings.Contains(out, "goroutine") || len(files) != 1 || read(t, dir, "test.ipynb") != before {
			t.Errorf("exit code %d, leaving %v:\n%s", code, files, out)
		}
	})
}

func TestRunRefusesBadInput(t *testing.T) {
	t.Parallel()
	dir := folder(t)
	writeNotebook(t, dir)
	write(t, filepath.Join(dir, "cut.ipynb"), `{"cells": [`)
	for args, want := range map[string]string{
		"none.ipynb":                    "no such file",
		"cut.ipynb":                     "not a notebook",
		"test.ipynb --html test.ipynb":  "place of a notebook",
		"test.ipynb --out none/a.ipynb": "cannot write",
		"test.ipynb --kernel python":    "gonb or builtin",
	} {
		if out, code := try(t, dir, append([]string{program, "run"}, strings.Fields(args)...)...); code != 2 || !strings.Contains(out, want) {
			t.Errorf("run %s exited with %d:\n%s", args, code, out)
		}
	}
}

func TestBackendReachesCells(t *testing.T) {
	t.Parallel()
	dir := folder(t)
	writeNotebook(t, dir, "!echo $GOMLX_BACKEND cgo=$CGO_ENABLED $GOFLAGS")
	testenv.WantText(t, run(t, dir, program, "run", "test.ipynb", "--backend=xla:cpu"), "xla:cpu cgo=1", "-tags=xla")
	testenv.WantText(t, run(t, dir, program, "run", "test.ipynb", "--backend=go"), "go cgo=0")
}

// TestJupytersOwnClients runs the installed kernelspec under nbclient and nbconvert.
func TestJupytersOwnClients(t *testing.T) {
	t.Parallel()
	underBothKernels(t, func(t *testing.T, flag string) {
		dir := folder(t)
		data := "JUPYTER_DATA_DIR=" + dir
		other := filepath.Join(dir, "kernels", "gonb", "kernel.json")
		write(t, other, "{}")
		run(t, dir, data, program, "kernel", "install", flag)
		if read(t, other) != "{}" {
			t.Error("another kernelspec was changed")
		}

		writeNotebook(t, dir, "var n = 6", "%%\nfmt.Println(\"answer\", n*7)\ndisplay.HTML(\"<b>bold</b>\")")
		run(t, dir, data, jupyter(t, "jupyter-nbconvert"), "--execute", "--to=html", "test.ipynb")
		testenv.WantText(t, read(t, dir, "test.html"), "answer 42", "<b>bold</b>")

		run(t, dir, program, "run", "test.ipynb", flag, "--out=ours.ipynb")
		run(t, dir, jupyter(t, "python"), "-c", "import json, nbformat; nbformat.validate(json.load(open('ours.ipynb')))")

		writeNotebook(t, dir, "%%\nmissing()")
		if out, code := try(t, dir, data, jupyter(t, "jupyter-execute"), "test.ipynb"); code == 0 || !strings.Contains(out, "CellExecutionError") {
			t.Errorf("nbclient exited with %d:\n%s", code, out)
		}
	})
}

// TestSolvesAreCached tells solves apart by the time that each one took.
func TestSolvesAreCached(t *testing.T) {
	t.Parallel()
	underBothKernels(t, func(t *testing.T, flag string) {
		const show = "%%\nfmt.Println(\"took\", grid.Report().Seconds, net.Report().Seconds)"
		dir := folder(t)
		writeNotebook(t, dir,
			"var p = pde.MustClassic(\"nagumo\")\nvar grid, net = fdm.MustSolve(p), pinnlib.MustSolve(p)\n"+show,
			show,
			"var p = pde.MustClassic(\"nagumo\").MustSet(\"t=0:2\")\n"+show,
			"!for entry in \"$RDLAB_CACHE\"/*; do echo >> \"$entry\"; done\n"+show)
		out := run(t, dir, "RDLAB_CACHE="+filepath.Join(dir, "cache"), program, "run", "test.ipynb", flag)
		took := regexp.MustCompile(`took (\S+) (\S+)`).FindAllStringSubmatch(out, -1)
		for solver := 1; solver <= 2; solver++ {
			if len(took) != 4 || took[1][solver] != took[0][solver] || took[2][solver] == took[1][solver] || took[3][solver] == took[2][solver] {
				t.Errorf("want a solve, a hit, a solve of the changed problem, and one after damage:\n%s", out)
			}
		}
	})
}
