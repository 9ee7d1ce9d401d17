package main

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestSolveProcess is the program itself, when solveIn runs the test binary.
func TestSolveProcess(t *testing.T) {
	if args, ok := os.LookupEnv("RDLAB_TEST_SOLVE"); ok {
		os.Args = append([]string{"rdlab"}, strings.Fields(args)...)
		main()
		os.Exit(0)
	}
}

// solveIn runs rdlab solve in a folder that holds rod.pde.
func solveIn(t *testing.T, folder, args string) (stdout, stderr string, code int) {
	t.Helper()
	return rdlabIn(t, folder, "solve "+args)
}

func rdlabIn(t *testing.T, folder, args string) (stdout, stderr string, code int) {
	t.Helper()
	const rod = "u_t = D*u_xx; D = 1; x in [0, 1]; t in [0, 0.1]; exact u = exp(-D*pi^2*t)*sin(pi*x)"
	self, err := os.Executable()
	if err := errors.Join(err, os.WriteFile(filepath.Join(folder, "rod.pde"), []byte(rod), 0o666)); err != nil {
		t.Fatal(err)
	}
	var out, errs strings.Builder
	cmd := exec.Command(self, "-test.run=^TestSolveProcess$")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = folder, append(os.Environ(), "RDLAB_TEST_SOLVE="+args), &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func TestSolvePrintsOneObject(t *testing.T) {
	folder := t.TempDir()
	stdout, stderr, code := solveIn(t, folder, "rod.pde --set D=0.5:2 --set t=0:0.2 --at t=0.2,x=0.5,D=0.7 --json --out u.csv --html u.html")
	var got struct {
		Status string
		RMSE   float64
		Values []map[string]float64
	}
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || code != 0 {
		t.Fatalf("exit %d, %v: %s%s", code, err, stdout, stderr)
	}
	if want := math.Exp(-0.14 * math.Pi * math.Pi); got.Status != "ok" || !(got.RMSE > 0 && got.RMSE < 1e-6) || math.Abs(got.Values[0]["u"]-want) > 1e-6 {
		t.Errorf("got %s; want u = %v", stdout, want)
	}
	for name, holds := range map[string]string{"u.csv": "x,t,D,u\n", "u.html": "echarts"} {
		if data, err := os.ReadFile(filepath.Join(folder, name)); !strings.Contains(string(data), holds) {
			t.Errorf("%s lacks %q: %v", name, holds, err)
		}
	}
}

func TestSolveExitCodes(t *testing.T) {
	for _, c := range []struct {
		args string
		code int
		says string
	}{
		{"heat", 0, "ok"},
		{"rod.pde --cells 10 --scheme euler --dt 0.001 --json", 0, `"status":"unchecked"`},
		{"rod.pde --cells 10 --order 2 --tol 1e-6 --json", 3, `"status":"inaccurate"`},
		{"rod.pde --cells 10 --dt 0.01", 2, "largest stable step is 0.005"},
		{"rod.pde --set D=-1", 2, "backward"},
		{"nagumo --set μ=0.6:0.7 --tol 1e-3 --at x=0,t=1,μ=0.65", 0, "ok"},
		{"rod.pde --at x=0.5", 2, "--at x=1,t=0.1"},
		{"rod.pde --at x=2,t=0", 2, "--at x=2,t=0"},
		{"rod.pde --out u.txt", 2, ".csv or .npz"},
		{"rod.pde --html u.htm", 2, "end the name in .html"},
		{"rod.pde --out nowhere/u.csv", 2, "no folder"},
		{"rod.pde --steps 10", 2, "--method pinn"},
		{"rod.pde --method pinn --steps 1 --save rod.pde", 2, "overwrite a problem"},
		{"rod.pde --method pinn --steps 1 --save .", 2, "is a folder"},
		{"rod.pde --cells 0", 2, "positive"},
		{"missing.pde", 2, "missing.pde"},
		{"fisher-kpp --set u_t=u_xx+u^2+1", 1, "blows up"},
	} {
		if stdout, stderr, code := solveIn(t, t.TempDir(), c.args); code != c.code || !strings.Contains(stdout+stderr, c.says) {
			t.Errorf("%s: exit %d, want %d and %q:\n%s%s", c.args, code, c.code, c.says, stdout, stderr)
		}
	}
}
