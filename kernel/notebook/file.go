package notebook

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// A File is a notebook on disk. Its methods write files whole or not at all, and
// never lose what the notebook's own file holds.
type File struct {
	*Notebook
	path     string
	original []byte
}

// Open reads a notebook.
func Open(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	nb, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &File{nb, path, data}, nil
}

// CheckTargets reports, before a long run, why the notebook or its page could
// not be saved under the given names. An empty name is not checked.
func (f *File) CheckTargets(notebook, page string) error {
	if page != "" && (resolve(page) == resolve(f.path) || filepath.Ext(page) == ".ipynb" || notebook != "" && resolve(page) == resolve(notebook)) {
		return fmt.Errorf("the page %s would take the place of a notebook; give it a name that ends in .html", page)
	}
	for _, path := range []string{notebook, page} {
		if path == "" {
			continue
		}
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("cannot write %s: it is not a regular file", path)
		}
		trial, err := renameio.NewPendingFile(resolve(path), renameio.WithTempDir(filepath.Dir(resolve(path))))
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
		}
		trial.Cleanup()
	}
	return nil
}

// Save writes the notebook. It refuses to replace its own file if that has been edited since it was read.
func (f *File) Save(path string) error {
	if resolve(path) == resolve(f.path) {
		if now, err := os.ReadFile(f.path); err == nil && !bytes.Equal(now, f.original) {
			return fmt.Errorf("%s was edited while it ran, so it is left as it is", f.path)
		}
	}
	data, err := f.JSON()
	if err != nil {
		return err
	}
	return renameio.WriteFile(resolve(path), data, 0o666)
}

// SavePage writes the page that render makes of the notebook, given the options that its file implies.
func (f *File) SavePage(path string, render func(*Notebook, PageOptions) []byte) error {
	options := PageOptions{Title: strings.TrimSuffix(filepath.Base(f.path), ".ipynb"), Dir: filepath.Dir(f.path)}
	return renameio.WriteFile(resolve(path), render(f.Notebook, options), 0o666)
}

// resolve returns the absolute path behind any symbolic links, as far as it exists.
func resolve(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
