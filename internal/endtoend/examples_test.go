package endtoend

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab"
	"github.com/rdlab-go/rdlab/internal/testenv"
)

// TestNotebooks runs each notebook of the checkout as an installed rdlab hands it out,
// followed by the solutions of its exercises, and checks the figures that it prints.
func TestNotebooks(t *testing.T) {
	t.Parallel()
	err := fs.WalkDir(os.DirFS(testenv.Root(t)), "notebooks", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".ipynb" || strings.Contains(path, "/.") {
			return err
		}
		t.Run(strings.TrimPrefix(path, "notebooks/"), func(t *testing.T) {
			t.Parallel()
			underBothKernels(t, func(t *testing.T, flag string) {
				dir := folder(t)
				run(t, dir, program, "notebooks")
				shipped := addSolutions(t, filepath.Join(dir, path))
				run(t, dir, program, "run", path, flag, "--static", "--out=done.ipynb")
				cells := cellsOf(t, dir, "done.ipynb")
				checkFigures(t, path, cells[:shipped])
				checkVerdicts(t, cells[:shipped], cells[shipped:])
			})
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

var goBlock = regexp.MustCompile("(?ms)^```go\n(.*?)^```$")

// TestManual runs the Go blocks of each page, in order, as the cells of one notebook.
func TestManual(t *testing.T) {
	t.Parallel()
	root := testenv.Root(t)
	pages, _ := fs.Glob(os.DirFS(root), "docs/*.md")
	for _, page := range append(pages, "README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			var cells []string
			for _, block := range goBlock.FindAllStringSubmatch(read(t, root, page), -1) {
				cells = append(cells, block[1])
			}
			dir := folder(t)
			writeNotebook(t, dir, cells...)
			run(t, dir, program, "notebooks") // for their data
			run(t, dir, program, "run", "test.ipynb", "--kernel=builtin")
		})
	}
}

func TestProgramCarriesEveryLibrary(t *testing.T) {
	files, _ := fs.Glob(os.DirFS(testenv.Root(t)), "*/*.go")
	for _, file := range files {
		if _, err := fs.Stat(rdlab.Source, file); err != nil && filepath.Dir(file) != "bench" {
			t.Errorf("rdlab.go does not embed %s", file)
		}
	}
}
