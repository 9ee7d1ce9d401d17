package cache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

// suffix marks the store's own files; it never removes any other.
const suffix = ".solve"

// A store is a folder of entries, each a checksum followed by the data. Entries
// appear by renaming, so any number of processes may share a store.
type store struct {
	dir   string
	limit int64 // bytes
}

// checksum covers the name too, so that an entry cannot pass for another.
func checksum(name string, data []byte) []byte {
	h := sha256.New()
	h.Write([]byte(name))
	h.Write(data)
	return h.Sum(nil)
}

// get returns an entry's data, unless it is absent or damaged.
func (s store) get(name string) ([]byte, bool) {
	path := filepath.Join(s.dir, name+suffix)
	entry, err := os.ReadFile(path)
	if err != nil || len(entry) < sha256.Size {
		return nil, false
	}
	sum, data := entry[:sha256.Size], entry[sha256.Size:]
	if !bytes.Equal(sum, checksum(name, data)) {
		return nil, false
	}
	os.Chtimes(path, time.Time{}, time.Now()) // recently used entries are evicted last
	return data, true
}

func (s store) put(name string, data []byte) error {
	size := int64(sha256.Size + len(data))
	if size > s.limit {
		return fmt.Errorf("its %d MB exceed the cache's %d MB", size>>20, s.limit>>20)
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	s.evict(s.limit - size)
	return renameio.WriteFile(filepath.Join(s.dir, name+suffix), append(checksum(name, data), data...), 0o600,
		renameio.WithTempDir(s.dir))
}

// evict keeps the most recently used files that fit in room bytes. The
// unfinished files of killed processes count, and so go in their turn.
func (s store) evict(room int64) {
	entries, _ := os.ReadDir(s.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.Contains(entry.Name(), suffix) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		room -= file.Size()
		if room < 0 {
			os.Remove(filepath.Join(s.dir, file.Name()))
		}
	}
}
