package kernel

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Unpack makes a module's source available to cells, in the user's cache
// folder, and returns its place. Each version has a folder of its own, and a
// file that is missing or changed there is written again.
func Unpack(source fs.FS) (string, error) {
	h := sha256.New()
	err := eachFile(source, func(path string, data []byte) error {
		fmt.Fprintln(h, path, len(data))
		h.Write(data)
		return nil
	})
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "rdlab", "source", fmt.Sprintf("%x", h.Sum(nil)[:8]))
	return dir, eachFile(source, func(path string, data []byte) error {
		if there, err := os.ReadFile(filepath.Join(dir, path)); err == nil && bytes.Equal(there, data) {
			return nil
		}
		return writeFile(filepath.Join(dir, path), data)
	})
}

// CopyMissing copies into dir the files that it lacks, and returns their number. It never replaces a file.
func CopyMissing(dir string, files fs.FS) (int, error) {
	copied := 0
	err := eachFile(files, func(path string, data []byte) error {
		path = filepath.Join(dir, path)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		copied++
		return writeFile(path, data)
	})
	return copied, err
}

func eachFile(files fs.FS, visit func(path string, data []byte) error) error {
	return fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		return visit(path, data)
	})
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o666)
}
