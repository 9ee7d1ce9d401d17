package study

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rdlab-go/rdlab/chart"
)

// Table returns a row of statistics for each case of the study. Its Save method
// writes CSV, Markdown or LaTeX.
func (r Results) Table(s Study) chart.Table {
	t := chart.Table{Title: s.Name, Digits: 3,
		Header: []string{"table", "row", "column", "runs", "mean RMSE", "deviation", "median", "seconds a run", "remarks"}}
	diverged := false
	for _, c := range s.Cases {
		sample := r.Of(c)
		var seconds []float64
		for _, record := range sample.Records {
			seconds, diverged = append(seconds, record.share()), diverged || record.Status == Diverged
		}
		mean, deviation := sample.MeanDeviation()
		t.Add(c.Table, c.Row, c.Column, len(sample.Records), mean, deviation, sample.Median(), Median(seconds), sample.Remarks())
	}
	if diverged {
		t.Notes = []string{"The mean and the deviation leave out runs that diverged; the median counts them as the worst."}
	}
	for i := 2; i >= 0; i-- { // The labels that no case uses are dropped.
		if !slices.ContainsFunc(t.Rows, func(row []any) bool { return row[i] != "" }) {
			t.Header = slices.Delete(t.Header, i, i+1)
			for j := range t.Rows {
				t.Rows[j] = slices.Delete(t.Rows[j], i, i+1)
			}
		}
	}
	return t
}

// share is the run's part of its batch's time, in seconds.
func (r Record) share() float64 { return r.Seconds / float64(r.Batch) }

// Origins returns a table of what computed the results, and what that cost.
func (r Results) Origins() chart.Table {
	groups := map[Origin][]Record{}
	var origins []Origin
	for _, record := range r {
		if groups[record.Origin] == nil {
			origins = append(origins, record.Origin)
		}
		groups[record.Origin] = append(groups[record.Origin], record)
	}
	slices.SortFunc(origins, func(a, b Origin) int {
		return cmp.Or(len(groups[b])-len(groups[a]), cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)))
	})
	t := chart.Table{Title: "Where these results come from", Digits: 3,
		Header: []string{"runs", "steps", "minutes", "machine", "backend", "commit", "command"},
		Notes:  []string{"Minutes are wall time during which some batch was running."}}
	for _, o := range origins {
		steps := 0
		for _, record := range groups[o] {
			steps += record.Steps
		}
		t.Add(len(groups[o]), steps, busy(groups[o]).Minutes(), o.Machine, o.Backend, o.Commit, o.Command)
	}
	return t
}

// busy returns the length of the union of the records' intervals of time.
func busy(records []Record) (total time.Duration) {
	began := func(r Record) time.Time { return r.Finished.Add(-time.Duration(r.Seconds * float64(time.Second))) }
	slices.SortFunc(records, func(a, b Record) int { return began(a).Compare(began(b)) })
	var covered time.Time
	for _, r := range records {
		if r.Finished.After(covered) {
			total += min(r.Finished.Sub(covered), r.Finished.Sub(began(r)))
			covered = r.Finished
		}
	}
	return total
}
