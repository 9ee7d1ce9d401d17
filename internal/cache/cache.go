// Package cache keeps solutions on disk between the cells of a notebook. Each
// cell is a new process, so a top-level variable would otherwise be solved for
// again in every cell.
//
// The entries are in the folder $RDLAB_CACHE, by default rdlab/solves in the
// user's cache folder. RDLAB_CACHE=off turns the cache off.
package cache

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rdlab-go/rdlab/kernel/display"
)

const sizeLimit = 2 << 30 // bytes

// Solve returns the stored result for key, or else calls compute and stores its
// result. The cache is neither read nor written outside a notebook, or for a
// solve that is a part of larger work (see [display.Quiet]).
//
// The key must hold everything the result depends on, apart from the solvers'
// source. Nothing is stored when compute returns an error or ctx has ended, so a
// result that is merely inaccurate should carry its status and a nil error.
func Solve[T any](ctx context.Context, key []string, compute func() (T, error),
	encode func(T) ([]byte, error), decode func([]byte) (T, error)) (T, error) {
	s, ok := notebookStore()
	if !ok || display.IsQuiet(ctx) {
		return compute()
	}
	name := entryName(solverVersion, key)
	if data, ok := s.get(name); ok {
		if result, err := decode(data); err == nil {
			return result, nil
		}
	}
	result, err := compute()
	if err != nil || ctx.Err() != nil {
		return result, err
	}
	data, err := encode(result)
	if err == nil {
		err = s.put(name, data)
	}
	if err != nil {
		display.Warn(fmt.Sprintf("this result is not cached, so later cells will compute it again: %v", err))
	}
	return result, nil
}

func notebookStore() (store, bool) {
	dir := os.Getenv("RDLAB_CACHE")
	if solverVersion == "" || dir == "off" {
		return store{}, false
	}
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return store{}, false
		}
		dir = filepath.Join(base, "rdlab", "solves")
	}
	return store{dir, sizeLimit}, true
}

func entryName(version string, key []string) string {
	h := sha256.New()
	for _, part := range append([]string{version}, key...) {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}
