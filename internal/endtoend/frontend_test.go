package endtoend

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/internal/testenv"
	"github.com/rdlab-go/rdlab/kernel"
	"github.com/rdlab-go/rdlab/kernel/notebook"
)

func TestKernelPassesJupytersChecks(t *testing.T) {
	t.Parallel()
	dir, python := folder(t), jupyter(t, "python")
	if _, code := try(t, dir, python, "-c", "import jupyter_kernel_test"); code != 0 {
		testenv.Missing(t, `jupyter_kernel_test, which "make test" installs`)
	}
	data := "JUPYTER_DATA_DIR=" + dir
	run(t, dir, data, program, "kernel", "install", "--kernel=builtin")
	script := filepath.Join(testenv.Root(t), "internal", "endtoend", "testdata", "conformance.py")
	testenv.WantText(t, run(t, dir, data, python, script, "-v"), "test_is_complete) ... ok")
}

// pathWithout returns PATH less the folders that hold a program of that name and are chosen.
func pathWithout(program string, chosen func(dir string) bool) string {
	return "PATH=" + strings.Join(slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, program))
		return err == nil && chosen(dir)
	}), string(filepath.ListSeparator))
}

// shellPath is PATH without the downloaded toolchain that "go test" puts on it.
func shellPath() string {
	return pathWithout("go", func(dir string) bool { return strings.Contains(dir, "toolchain@") })
}

// A front end that is started from a desktop has none of the shell's settings.
func TestKernelStartsWithoutGoOnPath(t *testing.T) {
	t.Parallel()
	dir := folder(t)
	data := "JUPYTER_DATA_DIR=" + dir
	run(t, dir, data, shellPath(), program, "kernel", "install", "--kernel=builtin")
	write(t, filepath.Join(dir, "cell.go"), "%env ANSWER 42\n!echo is $ANSWER")
	bare := pathWithout("go", func(string) bool { return true })
	testenv.WantText(t, run(t, dir, data, bare, "GOROOT=", jupyter(t, "jupyter-run"), "--kernel=rdlab", "cell.go"), "is 42")
}

func TestCellsBuildWithoutTheChecksumDatabase(t *testing.T) {
	t.Parallel()
	dir := folder(t)
	writeNotebook(t, dir, "6 * 7")
	testenv.WantText(t, run(t, dir, shellPath(), "GOROOT=", "GOSUMDB=off", program, "run", "test.ipynb", "--kernel=builtin"), "42")
}

func TestMessagesSuitTheirReader(t *testing.T) {
	t.Parallel()
	dir := folder(t)
	writeNotebook(t, dir, `fdm.MustSolve(pde.MustClassic("nagumo"), fdm.Options{Cells: 100, Scheme: "euler", Dt: 0.5})`)
	inCell, _ := try(t, dir, program, "run", "test.ipynb", "--kernel=builtin")
	inShell, _ := try(t, dir, program, "solve", "nagumo", "--cells=100", "--scheme=euler", "--dt=0.5")
	testenv.WantText(t, inCell, "or Options.AllowUnstable to")
	testenv.WantText(t, inShell, "or --allow-unstable to")
}

// TestGoNBsOwnKernelspec runs the start notebook in a stock GoNB, after the cell that the manual gives.
func TestGoNBsOwnKernelspec(t *testing.T) {
	if _, _, err := kernel.Choose("gonb"); err != nil {
		t.Skip("not run under GoNB: ", err)
	}
	t.Parallel()
	root := testenv.Root(t)
	_, section, _ := strings.Cut(read(t, root, "docs", "notebooks.md"), "### Under GoNB's own kernelspec")
	step := strings.TrimPrefix(strings.Split(section, "```")[1], "text\n")
	file, err := notebook.Open(filepath.Join(root, "notebooks", "start.ipynb"))
	if err != nil {
		t.Fatal(err)
	}
	file.Cells = slices.Insert(file.Cells, 0, notebook.Cell{Type: notebook.Code, Source: notebook.Text(step)})
	stock := kernel.Spec{Argv: []string{"gonb", "--raw_error", "--logtostderr=false", "--stderrthreshold=FATAL", "--kernel"}}
	path := strings.Replace(shellPath(), "=", "="+filepath.Dir(program)+string(filepath.ListSeparator), 1)
	err = kernel.Run(t.Context(), file.Notebook, stock, folder(t), path, "TMPDIR="+t.TempDir(), "GOROOT=", "GOEXPERIMENT=", "GOTOOLCHAIN=auto")
	if err != nil {
		t.Fatal(err)
	}
	testenv.WantText(t, string(file.HTML(notebook.PageOptions{})), "data-figure=")
}
