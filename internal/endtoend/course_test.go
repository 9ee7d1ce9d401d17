package endtoend

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/internal/testenv"
	"github.com/rdlab-go/rdlab/kernel/notebook"
)

func parseNotebook(t *testing.T, path ...string) *notebook.Notebook {
	t.Helper()
	nb, err := notebook.Parse([]byte(read(t, path...)))
	if err != nil {
		t.Fatal(err)
	}
	return nb
}

func cellsOf(t *testing.T, path ...string) []notebook.Cell {
	t.Helper()
	return parseNotebook(t, path...).Cells
}

func textOf(cells ...notebook.Cell) string {
	var text strings.Builder
	for _, c := range cells {
		for _, o := range c.Outputs {
			text.WriteString(strings.TrimSuffix(o.Plain(), "\n") + "\n")
		}
	}
	return text.String()
}

// solutionsOf returns the Go blocks of a notebook's folded solutions.
func solutionsOf(nb *notebook.Notebook) (solutions []string) {
	for _, c := range nb.Cells {
		block := goBlock.FindStringSubmatch(string(c.Source))
		if block != nil && strings.HasPrefix(string(c.Source), "<details>") {
			solutions = append(solutions, block[1])
		}
	}
	return solutions
}

// addSolutions appends a notebook's folded solutions to its file as cells, and
// returns the number of cells that it had.
func addSolutions(t *testing.T, path string) int {
	t.Helper()
	nb := parseNotebook(t, path)
	shipped := len(nb.Cells)
	for i, solution := range solutionsOf(nb) {
		nb.Cells = append(nb.Cells, notebook.Cell{Type: notebook.Code, ID: fmt.Sprint("solution-", i), Source: notebook.Text(solution)})
	}
	text, err := nb.JSON()
	if err != nil {
		t.Fatal(err)
	}
	write(t, path, string(text))
	return shipped
}

// checkVerdicts wants each exercise to fail its check as shipped, and its
// solution to pass the same check.
func checkVerdicts(t *testing.T, shipped, solutions []notebook.Cell) {
	t.Helper()
	var exercises []notebook.Cell
	for _, c := range shipped {
		if c.HasTag("exercise") {
			exercises = append(exercises, c)
		}
	}
	if len(exercises) != len(solutions) {
		t.Fatalf("%d exercises have %d solutions", len(exercises), len(solutions))
	}
	for i, open := range exercises {
		testenv.WantText(t, textOf(open), "Not yet: ")
		testenv.WantText(t, textOf(solutions[i]), "Correct: ")
		// The check is the cell's last paragraph.
		source := string(open.Source)
		testenv.WantText(t, string(solutions[i].Source), source[strings.LastIndex(source, "\n\n")+1:])
	}
}

var notebookLink = regexp.MustCompile(`\]\(([^):]+\.ipynb)\)`)

// TestStoredLessons checks the course and the analyses as a code host shows them, without running them.
func TestStoredLessons(t *testing.T) {
	root := testenv.Root(t)
	course, _ := fs.Glob(os.DirFS(root), "notebooks/course/*.ipynb")
	analyses, _ := fs.Glob(os.DirFS(root), "notebooks/analysis/*.ipynb")
	for _, path := range append(course, analyses...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file := read(t, root, path)
			if len(file) > 1e6 || !strings.Contains(file, "image/png") {
				t.Errorf(`%d bytes; want pictures, in under 1 MB, as "make notebooks" stores them`, len(file))
			}
			if figures[path] == nil || consequences[path] == nil {
				t.Error("figures_test.go or consequences_test.go says nothing of it")
			}
			checkFigures(t, path, cellsOf(t, root, path))
			for _, link := range notebookLink.FindAllStringSubmatch(file, -1) {
				if _, err := os.Stat(filepath.Join(root, filepath.Dir(path), link[1])); err != nil {
					t.Error("broken link:", err)
				}
			}
		})
	}
}
