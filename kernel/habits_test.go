package kernel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/internal/testenv"
	"github.com/rdlab-go/rdlab/kernel/notebook"
)

// shown returns the text of all that a cell shows.
func shown(outputs notebook.Outputs) (text string) {
	for _, o := range outputs {
		text += o.Plain()
	}
	return text
}

func wantShown(t *testing.T, c *Client, code, want string) {
	t.Helper()
	if got := shown(mustRun(t, c, code)); got != want {
		t.Errorf("%s\nshows %q, want %q", code, got, want)
	}
}

func startForManyCells(t *testing.T, env ...string) *Client {
	t.Helper()
	if testing.Short() {
		t.Skip("builds many cells")
	}
	t.Parallel()
	return start(t, Builtin, env...)
}

func TestFailedInitialiserIsNotRemembered(t *testing.T) {
	c := startForManyCells(t)
	mustRun(t, c, "func read(name string) int { if name != \"good\" { panic(name) }; return 7 }\nvar data = read(\"good\")")
	testenv.WantText(t, mustFail(t, c, "var data = read(\"bad\")\nvar zeta, twice = 1, 2 * data\nvar _ = read(\"worse\") + zeta\nfunc f() {}"),
		"panic: bad", "var data did not finish, and is not remembered; the one from Cell[1] stays.", "var twice did not finish")
	wantShown(t, c, "%list\ndata + zeta", "var    data, zeta\nfunc   f, read\n8\n")

	for code, name := range map[string]string{
		"var a, b = func() (int, int) { os.Exit(0); return 1, 2 }()": "var a, b",
		"var a = z + 1\nvar z = []int{}[data]":                       "var z",
		"var _ = read(\"bad\")":                                      "var _",
		"func init() { log.Fatal() }":                                "func init",
	} {
		testenv.WantText(t, mustFail(t, c, code), name+" did not finish")
	}
	testenv.WantText(t, mustFail(t, c, "var kept = 1\n%%\npanic(kept)"), "panic: 1")
	wantShown(t, c, "%list", "var    data, kept, zeta\nfunc   f, read\n")
}

func TestCellRunsOnlyWhatItNeeds(t *testing.T) {
	c := startForManyCells(t)
	wantShown(t, c, "func say(s string) int { fmt.Print(s); return 1 }\nvar a, b = say(\"a\"), say(\"b\")\nvar c = a + 1\nvar _ = say(\"_\")\nfunc init() { say(\"i\") }", "_abi")
	wantShown(t, c, "b := 5\nb + c", "_ai7\n")
	// This breaks c, which must trouble only the cells that use it.
	wantShown(t, c, "var a = \"text\"", "_i")
	testenv.WantText(t, mustFail(t, c, "c"), "Cell[1]: Line 3", "forget it: %rm c")
}

func TestStopEndsTheCell(t *testing.T) {
	for _, kind := range []Kind{Builtin, GoNB} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			c := start(t, kind)
			go func() {
				for t.Context().Err() == nil {
					testenv.Eventually(t, "the work has begun", func() bool {
						return t.Context().Err() != nil || os.Remove(filepath.Join(c.process.Dir, "begun")) == nil
					})
					c.Interrupt()
				}
			}()
			// As a solver does, train catches the interrupt and returns what it has.
			mustRun(t, c, `func train() int {
	ctx, stop := display.Interruptible()
	defer stop()
	os.WriteFile("begun", nil, 0o600)
	<-ctx.Done()
	return 1
}`)
			outputs, err := c.Execute(t.Context(), "%%\nfor range 3 {\ntrain()\nfmt.Println(\"next seed\")\n}")
			if err == nil || !strings.Contains(err.Error(), "interrupted") || outputs.Stream("stdout") != "" {
				t.Errorf("the cell returned %v, and showed %q", err, shown(outputs))
			}
			testenv.WantText(t, mustFail(t, c, "var net = train()"), "interrupted", "var net")
			if kind == Builtin {
				wantShown(t, c, "1 + 1", "2\n")
				wantShown(t, c, "%list", "func   train\n")
			}
		})
	}
}

func TestNoBarOutlivesItsCell(t *testing.T) {
	t.Parallel()
	outputs, _ := start(t, Builtin).Execute(t.Context(), `display.StartProgress(context.Background(), "training")
time.Sleep(1500 * time.Millisecond)
syscall.Kill(os.Getpid(), syscall.SIGKILL)`)
	if bar := outputs[0].Data.Text("text/html"); strings.Contains(bar, "<progress") || !strings.Contains(bar, "training, stopped") {
		t.Errorf("the bar was left as %s", bar)
	}
}

func TestLastExpressionShowsItsValue(t *testing.T) {
	c := startForManyCells(t, "RDLAB_CHARTS=static", "RDLAB_CACHE="+t.TempDir())
	for code, want := range map[string]string{
		"1+1":                                 "2\n",
		"%%\nx := 2.0\nmath.Sqrt(x * 8) // c": "4\n",
		"%% strconv.Atoi(\"7\")":              "7\n",
		"var os, fmt = 1, 2\nos + fmt\n":      "3\n",
		"struct{ A []int }{\n[]int{1},\n}":    "{A:[1]}\n",
		"math.Modf(1.5)":                      "1\n0.5\n",
		"fmt.Println(1+1)":                    "2\n",
		"math.Sqrt(2);":                       "",
		"os.Chdir(\".\")":                     "",
		"os.Open(\"none\")":                   "open none: no such file or directory\n",
	} {
		wantShown(t, c, "%reset\n"+code, want)
	}
	mustRun(t, c, "%reset\nvar p = pde.MustClassic(\"nagumo\")\nvar s = fdm.MustSolve(p)")
	for code, mime := range map[string]string{
		"p": "text/latex", "chart.Summary(s)": "text/html", "%% chart.Map(s)": "image/png", "s": "image/png",
	} {
		if outputs := mustRun(t, c, code); len(outputs) == 0 || outputs[len(outputs)-1].Data[mime] == nil {
			t.Errorf("%s shows no %s, but %q", code, mime, shown(outputs))
		}
	}
}

func TestWarningsComeOnceInTheirOwnCell(t *testing.T) {
	c := startForManyCells(t)
	testenv.WantText(t, shown(mustRun(t, c, "var r float64 = 1/2\nr = r + 3")), "Line 1: 1 / 2 is 0", "Line 2: this change to r", "var r2 = r + 3")
	wantShown(t, c, "r", "0\n")
}

func TestErrorsGiveTheRemedy(t *testing.T) {
	c := startForManyCells(t)
	mustRun(t, c, "var p = \"\"\nvar sort = 1\n%%\nspeed := 1\nspeed")
	for code, want := range map[string]string{
		"# the front\nvar n = 1":                  "starts with // in Go: // the front",
		"fmt.Println('some text')":                `double quotes in Go: "some text"`,
		"strings.ToUpper('r')":                    `double quotes in Go: "r"`,
		"2**3":                                    "math.Pow(2, 3)",
		"x := 1.5\n1 + (x-1)^2":                   "math.Pow((x-1), 2)",
		"%%\nfunc f(x int) int { return x }":      "Move func f above %%",
		"f()\nfunc f() {}":                        "Move func f above %%",
		"%%\nimport \"fmt\"":                      "Move import above %%",
		"path := path.Base(\"\")\npath.Dir(path)": "variable path hides the package path",
		"var path = path.Base(\"\")":              "variable path hides the package path",
		"sort.Ints(nil)":                          "hides the package sort. Give it another name there, and forget this one: %rm sort",
		"var p = strings.ToUpper(p)":              "new name: var p2 =",
		"speed + 1":                               "speed was made among the statements of Cell[1]",
		"mu := 0.5":                               "var mu = ...",
		"print()\nvar late = 1":                   "move it above %%",
		"nu = 0.5":                                "var nu = ...",
	} {
		testenv.WantText(t, mustFail(t, c, code), want)
	}
}

func TestSkippedCellKeepsItsOutputs(t *testing.T) {
	t.Parallel()
	nb, err := notebook.Parse([]byte(`{"nbformat": 4, "cells": [{"cell_type": "code", "source": "!echo new", "execution_count": 9,
		"metadata": {"tags": ["skip-execution"]}, "outputs": [{"output_type": "stream", "name": "stdout", "text": "stored"}]}]}`))
	if err == nil {
		err = Run(t.Context(), nb, testSpec(t, Builtin), t.TempDir())
	}
	if err != nil {
		t.Fatal(err)
	}
	if cell := nb.Cells[0]; cell.Count != 9 || shown(cell.Outputs) != "stored" {
		t.Errorf("the cell became %+v", cell)
	}
}
