package study

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestStatistics(t *testing.T) {
	s := Study{Cases: []Case{tiny(0.01, 5)}}
	results := Results{}
	for i, run := range s.Runs()[:4] {
		results[run.Key()] = Record{Run: run, Error: []float64{1, 2, 6, 0}[i], Seconds: 8, Batch: 4}
	}
	last := s.Runs()[3]
	results[last.Key()] = Record{Run: last, Status: Diverged, Seconds: 8, Batch: 4}
	want := "row,runs,mean RMSE,deviation,median,seconds a run,remarks\nrate 0.01,4,3,2.6457513110645907,4,2,\"1 diverged, 1 missing\"\n"
	if got := results.Table(s).CSV(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestBusyCountsOverlapOnce(t *testing.T) {
	span := func(from, to int64) Record { return Record{Finished: time.Unix(to, 0), Seconds: float64(to - from)} }
	if got := busy([]Record{span(20, 23), span(0, 10), span(2, 4), span(8, 12)}); got != 15*time.Second {
		t.Errorf("got %v, want 15s", got)
	}
}

func TestVerdictsKeepTheirErrorRates(t *testing.T) {
	const trials = 4000
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(n int, median float64) (values []float64) {
		for range n {
			values = append(values, median*math.Exp(rng.NormFloat64()))
		}
		return values
	}
	for _, c := range []struct {
		name                   string
		judge                  func() Verdict
		least, most, mostFails float64 // shares of the trials that hold, and that fail
	}{
		{"equal, 10 and 10", func() Verdict { return Below(draw(10, 1), draw(10, 1)) }, 0.015, 0.03, 0.03},
		{"equal, 3 and 10", func() Verdict { return Below(draw(3, 1), draw(10, 1)) }, 0.005, 0.03, 0.03},
		{"far apart, 3 and 3", func() Verdict { return Below(draw(3, 1), draw(3, 1e6)) }, 0, 0, 0},
		{"tenfold", func() Verdict { return Below(draw(10, 1), draw(10, 10)) }, 0.98, 1, 0},
		{"at the limit", func() Verdict { return Under(draw(10, 1), 1) }, 0.005, 0.025, 0.025},
		{"far under", func() Verdict { return Under(draw(10, 1), 100) }, 0.99, 1, 0},
		{"within", func() Verdict { return Within(draw(10, 1), draw(10, 1), 20) }, 0.98, 1, 0},
		{"not within", func() Verdict { return Within(draw(10, 100), draw(10, 1), 2) }, 0, 0, 1},
		{"nothing", func() Verdict { return All(Below(nil, draw(10, 1)), Under(nil, 1)) }, 0, 0, 0},
	} {
		shares := map[Verdict]float64{}
		for range trials {
			shares[c.judge()]++
		}
		if holds, fails := shares[Holds]/trials, shares[Fails]/trials; holds < c.least || holds > c.most || fails > c.mostFails {
			t.Errorf("%s: holds in %g of the trials and fails in %g", c.name, holds, fails)
		}
	}
}

func TestClaimNeedsEveryPart(t *testing.T) {
	var claims Claims
	for claim, parts := range map[string][]Verdict{"a": {Holds, Holds}, "b": {Holds, TooNoisy}, "c": {TooNoisy, Fails}} {
		claims.Add(claim, "first", parts[0])
		claims.Add(claim, "second", parts[1])
	}
	table := claims.Table().CSV()
	for _, row := range []string{
		"a,holds,Holds in 2 of 2 comparisons.\n",
		"b,too noisy to tell,Holds in 1 of 2 comparisons. Too noisy: second.\n",
		"c,does not hold,Holds in 0 of 2 comparisons. Fails: second. Too noisy: first.\n",
	} {
		if !strings.Contains(table, row) {
			t.Errorf("no %q in\n%s", row, table)
		}
	}
}
