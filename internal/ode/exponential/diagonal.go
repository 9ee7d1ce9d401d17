package exponential

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/team"
)

// maxChunk is the most components that are worked on at a time, so that their weights stay in the cache.
const maxChunk = 512

// A diagonal is L, cut into chunks, with tables of functions of hL.
type diagonal struct {
	groups    []*group
	workers   []*workspace
	team      *team.Team
	partSize  int
	tabulated float64 // the step that the tables are for, or 0
	functions int     // how many of them
}

// A group is the chunks of the state that have the same stretch of L.
type group struct {
	linear []float64
	chunks []chunk
	tables [][]float64
}

// A chunk starts at a component, and records the squares of its errors.
type chunk struct {
	start   int
	squares [3]float64
}

// of returns the stretch of v that a chunk of g covers.
func (g *group) of(v []float64, c *chunk) []float64 { return v[c.start:][:len(g.linear)] }

// table returns table k, which it makes when first asked.
func (g *group) table(k int) []float64 {
	for len(g.tables) <= k {
		g.tables = append(g.tables, make([]float64, len(g.linear)))
	}
	return g.tables[k]
}

// A workspace belongs to one core.
type workspace struct {
	rows [maxFunctions + 1][maxChunk + 8]float64 // padded, so that rows fall in different cache sets
}

func (w *workspace) row(k int, g *group) []float64 { return w.rows[k][:len(g.linear)] }

func newDiagonal(s System) *diagonal {
	d := &diagonal{team: s.Team, partSize: len(s.Linear) / s.Parts}
	for range s.Team.Size() {
		d.workers = append(d.workers, new(workspace))
	}
	block := s.Block
	if block == 0 {
		block = d.partSize
	}
	pieces := (block + maxChunk - 1) / maxChunk
	size := ((block+pieces-1)/pieces + turn - 1) / turn * turn
	alike := map[[2]float64][]*group{} // by first and last entry
	for first := 0; first < len(s.Linear); first += block {
		for start := first; start < first+block; start += size {
			linear := s.Linear[start:min(start+size, first+block)]
			key := [2]float64{linear[0], linear[len(linear)-1]}
			k := slices.IndexFunc(alike[key], func(g *group) bool { return slices.Equal(g.linear, linear) })
			if k < 0 {
				g := &group{linear: linear}
				k, alike[key], d.groups = len(alike[key]), append(alike[key], g), append(d.groups, g)
			}
			alike[key][k].chunks = append(alike[key][k].chunks, chunk{start: start})
		}
	}
	return d
}

// each calls do on every group.
func (d *diagonal) each(do func(w *workspace, g *group)) {
	d.team.Do(len(d.groups), func(worker, i int) { do(d.workers[worker], d.groups[i]) })
}

// retabulate reports whether the tables must be computed again, to hold so many
// functions for step h, and takes it that they will be.
func (d *diagonal) retabulate(h float64, functions int) bool {
	if h == d.tabulated && functions <= d.functions {
		return false
	}
	d.tabulated, d.functions = h, functions
	return true
}

// squares adds up one of the chunks' records, by part. The order is fixed, so the
// sums do not depend on the number of cores.
func (s *state) squares(record int) []float64 {
	sums := make([]float64, s.Parts)
	for _, g := range s.groups {
		for k := range g.chunks {
			sums[g.chunks[k].start/s.partSize] += g.chunks[k].squares[record]
		}
	}
	return sums
}
