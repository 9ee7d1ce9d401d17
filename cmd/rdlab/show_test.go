package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestShowJoinsValuesAndExports(t *testing.T) {
	folder := t.TempDir()
	text := "u_t = u_xx - dx(x*u/L); L = 1 + t; x in [0, L]; t in [0, 1]; u(x,0) = 3; no flux; M = integral(u)"
	if err := os.WriteFile(filepath.Join(folder, "p.pde"), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	stdout, stderr, code := solveIn(t, folder, "p.pde --show M,L --at x=1.5,t=0.25 --json --out p.csv")
	var result struct {
		Values []map[string]*float64
		Errors []map[string]*float64 `json:"value_errors"`
	}
	if err := json.Unmarshal([]byte(stdout), &result); err != nil || code != 0 {
		t.Fatalf("%v, with the code %d: %s", err, code, stderr)
	}
	values, errs := result.Values[0], result.Errors[0]
	if values["u"] != nil || math.Abs(*values["M"]-3) > 3**errs["M"] || *errs["M"] > 3e-5 || *values["L"] != 1.25 {
		t.Errorf("beyond the end, want no u, M = 3 and L = 1.25: %s", stdout)
	}
	if table, _ := os.ReadFile(filepath.Join(folder, "p.csv")); !strings.HasPrefix(string(table), "x,t,u,M,L\n") {
		t.Errorf("the export starts %.30q", table)
	}
}
