package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
)

// Two dishes decay at rates that differ, and are logged with dates.
func TestFitPrintsOneObject(t *testing.T) {
	const domain = "; k = 1; x in [0, 1]; t in [0, 5]; u(x,0) = 1"
	table := "dish,timestamp,u0cm,u1cm\n"
	for dish, rate := range map[string]float64{"A": 0.3, "B": 0.6} {
		for hour := range 6 {
			u, noise := math.Exp(-rate*float64(hour)), 1e-3*float64(hour%3-1)
			table += fmt.Sprintf("%s,2025-05-06 %02d:00,%g,%g\n", dish, 10+hour, u+noise, u-noise)
		}
	}
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"first.pde": "u_t = -k*u" + domain, "free.pde": "u_t = -k*u + G(t); G(t) = 0.01" + domain, "log.csv": table,
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	root.SetOut(&out)
	root.SetArgs(strings.Fields("fit first.pde log.csv --params G(t) --each k --by dish --time-unit h --compare free.pde --profile --fitted --json --html fit.html"))
	defer root.SetOut(nil)
	defer root.SetArgs(nil)
	if err := root.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	type object struct {
		Status      string
		Experiments []string
		Params      map[string]struct{ Value, Low, High float64 }
		Functions   map[string]struct{ At, Value, Low, High []float64 }
		Profiles    map[string]struct{ At, Deviance []float64 }
		Fitted      struct{ Measured, Low []float64 }
	}
	var got struct {
		object
		Comparison []struct {
			Model string
			Fit   object
		}
	}
	if err := json.Unmarshal([]byte(out.String()), &got); err != nil {
		t.Fatal(err)
	}
	k := got.Params["k[dish=B]"]
	if got.Status != "ok" || !(0.59 < k.Low && k.Low < 0.6 && 0.6 < k.High) || len(got.Experiments) != 2 || len(got.Profiles) != 2 || len(got.Fitted.Low) != 24 {
		t.Errorf("got %s", &out)
	}
	if len(got.Comparison) != 2 || got.Comparison[0].Model != "first.pde" || math.Abs(got.Comparison[1].Fit.Functions["G"].Value[50]) > 1e-3 {
		t.Errorf("got %+v", got.Comparison)
	}
	if page, err := os.ReadFile("fit.html"); err != nil || !strings.Contains(string(page), "ΔAIC") {
		t.Errorf("the page has no comparison: %v", err)
	}
}
