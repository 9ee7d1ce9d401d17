package pde

import (
	"embed"
	"os"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/syntax"
)

// Each file starts with two comment lines: a sentence, and a reference.
//
//go:embed catalogue/*.pde
var catalogue embed.FS

// An Entry is a classic problem.
type Entry struct {
	Name      string
	About     string // one sentence
	Reference string
	Text      string // problem text
}

// Catalogue returns the classic problems, by name.
func Catalogue() []Entry {
	var entries []Entry
	for _, file := range Must(catalogue.ReadDir("catalogue")) {
		lines := strings.SplitN(string(Must(catalogue.ReadFile("catalogue/"+file.Name()))), "\n", 3)
		entries = append(entries, Entry{
			Name:      strings.TrimSuffix(file.Name(), ".pde"),
			About:     strings.TrimPrefix(lines[0], "# "),
			Reference: strings.TrimPrefix(lines[1], "# "),
			Text:      lines[2],
		})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

// Classic returns a problem of the [Catalogue]. Letter case is ignored, and a
// space or underscore counts as a hyphen.
func Classic(name string) (*Problem, error) {
	plain := strings.NewReplacer(" ", "-", "_", "-", "–", "-").Replace(strings.ToLower(name))
	var names []string
	for _, e := range Catalogue() {
		if e.Name == plain {
			return Parse(e.Text)
		}
		names = append(names, e.Name)
	}
	return nil, InputErrorf("the catalogue has no problem %q%s; it has %s", name, syntax.Suggestion(plain, names), strings.Join(names, ", "))
}

// MustClassic is [Classic] for notebooks.
func MustClassic(name string) *Problem { return Must(Classic(name)) }

// Open returns the problem in a file or, if there is no such file and the name
// does not look like a path, that of the [Catalogue].
func Open(name string) (*Problem, error) {
	if info, err := os.Stat(name); err == nil && !info.IsDir() || strings.ContainsAny(name, "./") {
		return ParseFile(name)
	}
	return Classic(name)
}
