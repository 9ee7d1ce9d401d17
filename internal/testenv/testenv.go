// Package testenv holds what tests share: finding what they need from outside
// the module, waiting, and checking text.
package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Missing skips the test for want of a prerequisite. In CI, where every
// prerequisite is installed, it fails the test instead.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI lacks %s", what)
	}
	t.Skipf("needs %s", what)
}

// Root returns the folder of the module's go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for err == nil && dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	t.Fatal("no go.mod above the working directory")
	return ""
}

// Shared returns the path of a file in the reference material, the folder
// "shared" beside the checkout.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the reference file ../shared/"+filepath.Join(elem...))
	}
	return path
}

// WantText fails the test for each part that got lacks.
func WantText(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in:\n%.2000s", part, got)
		}
	}
}
