package endtoend

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/internal/testenv"
	"github.com/rdlab-go/rdlab/kernel"
	"github.com/rdlab-go/rdlab/kernel/notebook"
)

// program is rdlab, built from this checkout and using it for cells.
var program string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "endtoend-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "rdlab")
	if out, err := exec.Command("go", "build", "-o", program, "../../cmd/rdlab").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	source, _ := filepath.Abs("../..")
	os.Setenv("RDLAB_SOURCE", source)
	os.Setenv("RDLAB_CACHE", filepath.Join(dir, "solves"))
	os.Setenv("GOPROXY", "off") // nothing from here on may need the network
	for _, name := range []string{"JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"} {
		os.Setenv(name, filepath.Join(dir, name))
	}
	m.Run()
}

// folder returns an empty folder with a space and an accent in its path.
func folder(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "mes données")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}

// command prepares a command in dir. Leading words of the form NAME=value set its environment.
func command(dir string, words ...string) *exec.Cmd {
	n := 0
	for strings.Contains(words[n], "=") {
		n++
	}
	cmd := exec.Command(words[n], words[n+1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), words[:n]...)
	return cmd
}

// try runs a [command], and returns all it printed and its exit code.
func try(t *testing.T, dir string, words ...string) (string, int) {
	t.Helper()
	cmd := command(dir, words...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// run runs a [command] that should succeed.
func run(t *testing.T, dir string, words ...string) string {
	t.Helper()
	out, code := try(t, dir, words...)
	if code != 0 {
		t.Fatalf("%q exited with %d:\n%s", words, code, out)
	}
	return out
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// writeNotebook writes test.ipynb.
func writeNotebook(t *testing.T, dir string, cells ...string) {
	t.Helper()
	nb := notebook.Notebook{Major: 4, Minor: 4, Metadata: map[string]any{
		"kernelspec": map[string]any{"name": kernel.Name, "display_name": "Go", "language": "go"}}}
	for _, code := range cells {
		nb.Cells = append(nb.Cells, notebook.Cell{Type: notebook.Code, Source: notebook.Text(code)})
	}
	text, err := nb.JSON()
	if err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "test.ipynb"), string(text))
}

// jupyter returns the path of one of Jupyter's programs.
func jupyter(t *testing.T, name string) string {
	t.Helper()
	lab, err := kernel.FindLab(testenv.Root(t))
	if err != nil {
		testenv.Missing(t, `Jupyter, which "make test" installs`)
	}
	return filepath.Join(filepath.Dir(lab), name)
}

// underBothKernels runs a test under each kernel that is installed.
func underBothKernels(t *testing.T, test func(t *testing.T, flag string)) {
	for _, kind := range []string{"builtin", "gonb"} {
		t.Run(kind, func(t *testing.T) {
			if _, _, err := kernel.Choose(kind); err != nil {
				t.Skip("not run under GoNB: ", err)
			}
			t.Parallel()
			test(t, "--kernel="+kind)
		})
	}
}
