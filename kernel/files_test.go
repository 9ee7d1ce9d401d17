package kernel

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestCopyMissingKeepsEdits(t *testing.T) {
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, "a"), []byte("edited"), 0o600)
	copied, err := CopyMissing(dir, fstest.MapFS{"a": {Data: []byte("new")}, "sub/b": {Data: []byte("new")}})
	a, _ := os.ReadFile(filepath.Join(dir, "a"))
	b, _ := os.ReadFile(filepath.Join(dir, "sub", "b"))
	if copied != 1 || err != nil || string(a) != "edited" || string(b) != "new" {
		t.Errorf("copied %d files, with error %v, leaving %q and %q", copied, err, a, b)
	}
}

func TestUnpackSeparatesVersionsAndRepairs(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	unpack := func(text string) string {
		dir, err := Unpack(fstest.MapFS{"fdm/a.go": {Data: []byte(text)}})
		path := filepath.Join(dir, "fdm", "a.go")
		if got, _ := os.ReadFile(path); err != nil || string(got) != text {
			t.Fatalf("unpacked %q as %q: %v", text, got, err)
		}
		return path
	}
	first := unpack("one")
	os.Truncate(first, 1)
	if unpack("two") == first || unpack("one") != first {
		t.Error("the folder does not follow the version")
	}
}
