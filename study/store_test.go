package study

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rdlab-go/rdlab/pde"
)

const childStore, childFull = "STUDY_TEST_STORE", "STUDY_TEST_FULL"

// many is the study of the child processes: quick, distinct runs.
func many() Study {
	s := grids(400)
	for i := range s.Cases {
		s.Cases[i].Problem, s.Cases[i].FDM.Cells = heat.MustSet(fmt.Sprint("t=0:", 0.1+float64(i)/1e4)), 8
	}
	return s
}

// TestMain also serves as a child process, which prints the key of each run that it has stored.
func TestMain(m *testing.M) {
	if os.Getenv(childStore) == "" {
		os.Exit(m.Run())
	}
	if os.Getenv(childFull) != "" { // writes then fail part-way, as on a full disk
		pde.Must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: 100}))
	}
	report := func(p Progress) { fmt.Println(p.Records[0].Run.Key()) }
	results, err := Compute(context.Background(), many(), Options{Store: os.Getenv(childStore), Backend: "go", Workers: 2, Report: report})
	if err != nil || len(results) != len(many().Cases) {
		fmt.Println(len(results), "results:", err)
		os.Exit(1)
	}
}

func child(t *testing.T, dir string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(append(os.Environ(), childStore+"="+dir), env...)
	return cmd
}

func TestKillsLoseNothingFinished(t *testing.T) {
	if testing.Short() {
		t.Skip("starts 50 processes")
	}
	dir, rng, finished := t.TempDir(), rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for range 50 {
		cmd := child(t, dir)
		lines := bufio.NewScanner(pde.Must(cmd.StdoutPipe()))
		pde.Must(0, cmd.Start())
		for first := true; lines.Scan(); first = false {
			if finished[lines.Text()] {
				t.Fatalf("run %s was solved twice", lines.Text())
			}
			finished[lines.Text()] = true
			if first {
				time.AfterFunc(time.Duration(rng.IntN(3000))*time.Microsecond, func() { _ = cmd.Process.Kill() })
			}
		}
		_ = cmd.Wait() // it was killed
	}
	for _, path := range pde.Must(filepath.Glob(store(dir).path("[^.]*"))) {
		if _, err := readRecords(path); err != nil {
			t.Error(err)
		}
	}
	stored := MustRead(dir)
	for key := range finished {
		if _, ok := stored[key]; !ok {
			t.Errorf("the finished run %s was lost", key)
		}
	}
	if results, solved := compute(t, many(), Options{Store: dir}); len(finished) < 50 || len(results) != 400 || solved != 400-len(stored) {
		t.Errorf("%d runs were reported and %d stored; resuming solved %d and gave %d", len(finished), len(stored), solved, len(results))
	}
}

func TestProcessesShareAStore(t *testing.T) {
	dir, outputs := t.TempDir(), make([]bytes.Buffer, 3)
	var children []*exec.Cmd
	for i := range outputs {
		children = append(children, child(t, dir))
		children[i].Stdout = &outputs[i]
		pde.Must(0, children[i].Start())
	}
	solved := 0
	for i, cmd := range children {
		if err := cmd.Wait(); err != nil {
			t.Errorf("%v: %s", err, &outputs[i])
		}
		solved += strings.Count(outputs[i].String(), "\n")
	}
	if files := len(pde.Must(os.ReadDir(dir))); solved != 400 || files != 400 {
		t.Errorf("400 runs took %d solves and left %d files", solved, files)
	}
}

func TestHeldRunIsSkippedOrTakenOver(t *testing.T) {
	s, dir := grids(2), t.TempDir()
	_, other, err := store(dir).claim(s.Runs()[0].Key())
	if err != nil {
		t.Fatal(err)
	}
	if results, _ := compute(t, s, Options{Store: dir, NoWait: true}); len(results) != 1 {
		t.Errorf("%d results without waiting, want 1", len(results))
	}
	time.AfterFunc(50*time.Millisecond, other.release) // as if its process died
	if results, solved := compute(t, s, Options{Store: dir}); len(results) != 2 || solved != 1 {
		t.Errorf("%d results and %d solves after waiting, want 2 and 1", len(results), solved)
	}
}

func TestFullDiskStopsTheStudyAndDamagesNothing(t *testing.T) {
	dir := t.TempDir()
	compute(t, many(), Options{Store: dir, Shard: Shard{1, 100}})
	if out, err := child(t, dir, childFull+"=1").Output(); err == nil || !strings.Contains(string(out), "storing a result") {
		t.Errorf("got %v and %q, want an error that names the cause", err, out)
	}
	if files := pde.Must(filepath.Glob(filepath.Join(dir, "*.json.gz*"))); len(files) != 4 || len(MustRead(dir)) != 4 {
		t.Errorf("the store had 4 records, and now has %q", files)
	}
}

func TestDamageIsNeverBelieved(t *testing.T) {
	s, o := grids(2), Options{Store: t.TempDir()}
	want, _ := compute(t, s, o)
	key := s.Runs()[0].Key()
	path := store(o.Store).path(key)
	whole := pde.Must(os.ReadFile(path))
	damaged := [][]byte{pde.Must(os.ReadFile(store(o.Store).path(s.Runs()[1].Key())))}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 4
		damaged = append(damaged, whole[:i], flipped)
	}
	for _, data := range damaged {
		pde.Must(0, os.WriteFile(path, data, 0o666))
		// A few bits of gzip's header carry nothing.
		if got, err := store(o.Store).read(key, false); err != nil || got != nil && (got.Error != want[key].Error || len(data) < len(whole)) {
			t.Fatalf("got %+v and %v from a damaged file", got, err)
		}
	}
	if got, solved := compute(t, s, o); solved != 1 || got[key].Error != want[key].Error {
		t.Errorf("solved %d runs to mend one", solved)
	}
}

func TestNewerRecordIsNotOverwritten(t *testing.T) {
	s, dir := grids(1), t.TempDir()
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	fmt.Fprint(w, `{"Format": "rdlab results", "Version": 2, "Records": "in a new form"}`)
	w.Close()
	pde.Must(0, os.WriteFile(store(dir).path(s.Runs()[0].Key()), file.Bytes(), 0o666))
	_, err := Compute(t.Context(), s, Options{Store: dir})
	wantInputError(t, err, "upgrade rdlab")
}

// The fixtures pin the formats of version 1, and the keys by which a store finds its runs.
func TestVersion1(t *testing.T) {
	s := pde.Must(Load("testdata/study-v1.json"))
	results := MustRead("testdata/store-v1")
	for _, c := range s.Cases {
		if results.Of(c).Missing > 0 {
			t.Fatalf("the stored run of %v is not found", c)
		}
	}
	record := results.Of(s.Cases[0]).Records[0]
	if got := pde.RMSE(pde.Must(record.Solution())); math.Abs(got/record.Error-1) > 1e-9 || record.Steps != 40 || len(record.History) == 0 {
		t.Errorf("the network's error is %g, and its record %+v", got, record)
	}
}

func TestCompactKeepsWhatIsAskedFor(t *testing.T) {
	kept, plain := tiny(0.01, 1), tiny(0.02, 1)
	again := kept
	kept.Keep, again.Row = true, "again"
	s, path := Study{Cases: []Case{kept, plain, again}}, filepath.Join(t.TempDir(), "packed.json.gz")
	results, _ := compute(t, Join("", s, grids(1)), Options{Store: t.TempDir()})
	pde.Must(0, results.Compact(s).Save(path))
	packed := MustRead(path)
	if _, err := packed.Of(plain).Networks(); err == nil || len(pde.Must(packed.Of(kept).Networks())) != 1 || len(packed) != 2 {
		t.Errorf("%d records; the network without Keep gives %v", len(packed), err)
	}
	if got, want := packed.Table(s).CSV(), results.Table(s).CSV(); got != want {
		t.Errorf("packing changed the table from\n%s\nto\n%s", want, got)
	}
}
