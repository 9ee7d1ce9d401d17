package cache

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rdlab-go/rdlab/kernel/display"
)

// inNotebook turns the cache on, in an empty folder.
func inNotebook(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("RDLAB_CACHE", dir)
	old := solverVersion
	solverVersion = "first"
	t.Cleanup(func() { solverVersion = old })
	return dir
}

// computes solves for a key, and reports whether that took computing.
func computes(t *testing.T, ctx context.Context, failure error, key ...string) (computed bool) {
	t.Helper()
	got, err := Solve(ctx, key,
		func() (string, error) { computed = true; return "result", failure },
		func(s string) ([]byte, error) { return []byte(s), nil },
		func(data []byte) (string, error) { return string(data), nil })
	if got != "result" || err != failure {
		t.Errorf("got %q, %v", got, err)
	}
	return computed
}

func TestOnlyTheSameSolveIsServed(t *testing.T) {
	inNotebook(t)
	ctx := t.Context()
	if !computes(t, ctx, nil, "ab", "c") || computes(t, ctx, nil, "ab", "c") {
		t.Error("a solve was not computed exactly once")
	}
	if !computes(t, ctx, nil, "a", "bc") {
		t.Error("another key was served")
	}
	if !computes(t, display.Quiet(ctx), nil, "ab", "c") {
		t.Error("a nested solve was served")
	}
	for _, solverVersion = range []string{"second", "", ""} {
		if !computes(t, ctx, nil, "ab", "c") {
			t.Errorf("version %q was served", solverVersion)
		}
	}
}

func TestUnfinishedSolvesAreNotKept(t *testing.T) {
	inNotebook(t)
	ended, end := context.WithCancel(t.Context())
	end()
	computes(t, ended, nil, "key")
	computes(t, t.Context(), errors.New("blew up"), "key")
	if !computes(t, t.Context(), nil, "key") {
		t.Error("an unfinished solve was served")
	}
}

func TestDamageIsRecomputed(t *testing.T) {
	dir := inNotebook(t)
	path := func(key string) string { return filepath.Join(dir, entryName(solverVersion, []string{key})+suffix) }
	computes(t, t.Context(), nil, "key")
	computes(t, t.Context(), nil, "other")
	whole, _ := os.ReadFile(path("key"))
	other, _ := os.ReadFile(path("other"))
	damaged := [][]byte{other}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		damaged = append(damaged, whole[:i], flipped)
	}
	for _, data := range damaged {
		os.WriteFile(path("key"), data, 0o600)
		if !computes(t, t.Context(), nil, "key") || computes(t, t.Context(), nil, "key") {
			t.Fatalf("the entry %q was believed, or not replaced", data)
		}
	}
}

func TestResultSurvivesAnUnwritableCache(t *testing.T) {
	inNotebook(t)
	t.Setenv("RDLAB_CACHE", filepath.Join(os.DevNull, "solves"))
	if !computes(t, t.Context(), nil, "key") {
		t.Error("nothing was computed")
	}
}

func TestFullDiskLosesNothing(t *testing.T) {
	s := store{t.TempDir(), sizeLimit}
	s.put("a", []byte("finished"))
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}) // writes stop half-way
	err := s.put("a", make([]byte, 2<<20))
	syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)
	data, _ := s.get("a")
	if files, _ := os.ReadDir(s.dir); err == nil || string(data) != "finished" || len(files) != 1 {
		t.Errorf("the error is %v, the entry has %d bytes, and the folder holds %v", err, len(data), files)
	}
}

func TestLeastRecentlyUsedGoFirst(t *testing.T) {
	s := store{t.TempDir(), 3 * 132}
	foreign := filepath.Join(s.dir, "notes.txt")
	os.WriteFile(foreign, make([]byte, 1000), 0o600)
	for i, name := range []string{"a", "b", "c"} {
		s.put(name, make([]byte, 100))
		os.Chtimes(filepath.Join(s.dir, name+suffix), time.Time{}, time.Unix(int64(i+1), 0))
	}
	s.get("a")
	s.put("d", make([]byte, 100))
	if s.put("huge", make([]byte, 1000)) == nil {
		t.Error("an entry larger than the store was accepted")
	}
	for name, want := range map[string]bool{"a": true, "b": false, "c": true, "d": true} {
		if _, kept := s.get(name); kept != want {
			t.Errorf("%s kept: %v", name, kept)
		}
	}
	if _, err := os.Stat(foreign); err != nil {
		t.Error(err)
	}
}

func TestVersionFollowsTheSolversSource(t *testing.T) {
	version := func(changed string) string {
		module := fstest.MapFS{}
		for _, path := range []string{"go.mod", "fdm/step.go", "fdm/step_test.go", "internal/kernel/add.go", "chart/map.go", ".env/x.go"} {
			module[path] = &fstest.MapFile{Data: strconv.AppendBool(nil, path == changed)}
		}
		v, err := hashSource(module)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	for path, matters := range map[string]bool{
		"go.mod": true, "fdm/step.go": true, "internal/kernel/add.go": true,
		"fdm/step_test.go": false, "chart/map.go": false, ".env/x.go": false,
	} {
		if got := version(path) != version(""); got != matters {
			t.Errorf("a change to %s changes the version: %v", path, got)
		}
	}
}

// TestKilledWriters kills a process that stores entries, at random moments.
func TestKilledWriters(t *testing.T) {
	content := func(i int) []byte { return bytes.Repeat([]byte{byte(i)}, 100_000) }
	if dir := os.Getenv("KILLED_WRITER"); dir != "" {
		for i := 0; (store{dir, sizeLimit}).put(strconv.Itoa(i%8), content(i%8)) == nil; i++ {
			os.Stdout.Write([]byte{byte(i % 8)})
		}
		return
	}
	s := store{t.TempDir(), sizeLimit}
	random := rand.New(rand.NewPCG(1, 2))
	finished := map[int]bool{}
	for range 50 {
		writer := exec.Command(os.Args[0], "-test.run=^TestKilledWriters$")
		writer.Env = append(os.Environ(), "KILLED_WRITER="+s.dir)
		reports, _ := writer.StdoutPipe()
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		done := make([]byte, 1000)
		reports.Read(done[:1])
		time.Sleep(time.Duration(random.IntN(10_000)) * time.Microsecond)
		writer.Process.Kill()
		n, _ := reports.Read(done[1:])
		writer.Wait()
		for _, i := range done[:n+1] {
			finished[int(i)] = true
		}
		for i := range 8 {
			if data, ok := s.get(strconv.Itoa(i)); (ok || finished[i]) && !bytes.Equal(data, content(i)) {
				t.Fatalf("entry %d is lost or wrong", i)
			}
		}
	}
}
