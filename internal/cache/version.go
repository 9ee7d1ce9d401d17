package cache

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rdlab-go/rdlab/kernel/display"
)

// solverVersion identifies the code that computes results. It is empty outside
// a notebook, and where the source cannot be found (under -trimpath). It is
// taken at start-up, while the files are still those the cell was just built from.
var solverVersion = func() string {
	_, self, _, _ := runtime.Caller(0)
	if !display.InNotebook() || !filepath.IsAbs(self) {
		return ""
	}
	version, _ := hashSource(os.DirFS(filepath.Join(self, "..", "..", "..")))
	return version
}()

// inert holds the module's folders that have no bearing on a result.
var inert = map[string]bool{
	"bench": true, "bin": true, "chart": true, "cmd": true, "dist": true,
	"docs": true, "kernel": true, "notebooks": true,
}

// hashSource digests the Go release, go.mod and the solvers' Go files.
func hashSource(module fs.FS) (string, error) {
	h := sha256.New()
	fmt.Fprintln(h, runtime.Version())
	err := fs.WalkDir(module, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case entry.IsDir() && (inert[path] || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case path == "go.mod", strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
			text, err := fs.ReadFile(module, path)
			fmt.Fprintln(h, path, len(text))
			h.Write(text)
			return err
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", h.Sum(nil)), nil
}
