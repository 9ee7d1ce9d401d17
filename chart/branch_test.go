package chart

import (
	"fmt"
	"testing"

	"github.com/rdlab-go/rdlab/pde"
)

func TestBranchSplitsByStability(t *testing.T) {
	b := &pde.Branch{Problem: pde.MustParse("u_t = u_xx + d - u^2; d = 1; x in [0, 1]; no flux"), Parameter: "d", Events: []pde.Event{{Kind: pde.Fold, Value: 2, Point: 1}}}
	for i, unstable := range []int{0, 0, 1, 0, 0} {
		b.Points = append(b.Points, pde.BranchPoint{Value: float64(i + 1), Min: []float64{-float64(i)}, Max: []float64{2}, Unstable: unstable})
	}
	got := ""
	for _, s := range branchSeries(b, 0) {
		got += fmt.Sprintln(s.Name, s.X, s.Y)
	}
	const want = "stable [1 2 NaN 4 5] [2 2 NaN -3 -4]\nunstable [2 3 4] [2 2 -3]\nfold [2] [2]\n"
	if err := Branch(b).Err(); got != want || err != nil {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestChartsOfASteadyState(t *testing.T) {
	for _, text := range []string{"0 = u_xx - u; x in [0, 1]; exact u = exp(x)", "0 = u_xx - k^2*u; k in [1, 2]; x in [0, 1]; exact u = exp(k*x)", "0 = lap(u); x, y in [0, 1]; exact u = x*y"} {
		s := pde.Exact(pde.MustParse(text))
		for _, item := range Overview(s).Items {
			if _, err := item.HTML(); err != nil {
				t.Errorf("%s: %v", text, err)
			}
		}
		if Snapshots(s).Err() == nil || Fronts(pde.Front{}, s).Err() == nil {
			t.Errorf("%s has charts in time", text)
		}
	}
}
