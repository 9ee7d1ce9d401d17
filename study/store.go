package study

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/rdlab-go/rdlab/kernel/display"
)

// A store is a folder with a file for each finished run, and a lock for each run
// in progress. The system releases the locks of a process that dies.
type store string

const extension = ".json.gz"

func (s store) path(key string) string { return filepath.Join(string(s), key+extension) }

// read returns the record of a key, or nil. A damaged file counts as none, and
// is reported if warn is set.
func (s store) read(key string, warn bool) (*Record, error) {
	records, err := readRecords(s.path(key))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil && !errors.Is(err, errDamaged):
		return nil, err
	case len(records) == 1 && records[0].Run.Key() == key:
		return &records[0], nil
	}
	if warn {
		display.Warn(s.path(key) + " is damaged, so its run counts as not done.")
	}
	return nil, nil
}

// A claim is the right to solve one run.
type claim struct {
	store store
	key   string
	lock  *flock.Flock
}

// claim returns the run's record if it has one, or else a claim on it. Both are
// nil while another process holds the claim.
func (s store) claim(key string) (*Record, *claim, error) {
	c := &claim{s, key, flock.New(filepath.Join(string(s), "."+key+".lock"), flock.SetPermissions(0o666))}
	locked, err := c.lock.TryLock()
	if !locked {
		return nil, nil, err
	}
	record, err := s.read(key, false)
	if record != nil {
		c.retire()
	}
	if record != nil || err != nil {
		c.release()
		return record, nil, err
	}
	return nil, c, nil
}

// fulfil stores the run's record.
func (c *claim) fulfil(r Record) error {
	err := writeRecords(c.store.path(c.key), []Record{r})
	if err == nil {
		c.retire()
	}
	return err
}

// retire removes the lock's file. That lets two processes hold the lock at once,
// which is harmless only when both will find the record.
func (c *claim) retire() { _ = os.Remove(c.lock.Path()) }

func (c *claim) release() { _ = c.lock.Unlock() }
