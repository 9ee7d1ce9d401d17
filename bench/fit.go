package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"

	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/fit"
	"github.com/rdlab-go/rdlab/pde"
)

func init() { subjects["fit"] = fitAssay }

const assay = `u_t = D*u_xx + r*u*(1 - u/1.7e-3); D = 500; r = 0.05
x in [25, 1875]; t in [0, 48]
u(x,0) = data; u_x(25,t) = 0; u_x(1875,t) = 0`

// fitAssay fits a simulated scratch assay, beside SciPy finding the same
// estimates and standard errors.
func fitAssay() {
	truth := pde.MustParse(assay).MustSet("D=1000", "r=0.06", "u(x,0) = 8e-4*(1 - 0.9*exp(-((x - 950)/250)^4))")
	table := "x,t,u\n"
	for _, o := range pde.Must(fit.Simulate(fdm.MustSolve(truth), 3e-5, 1, pde.Linspace(25, 1875, 38), pde.Linspace(0, 48, 5))).Observations {
		table += fmt.Sprintf("%g,%g,%g\n", o.X, o.T, o.Value)
	}
	problem, data := filepath.Join(scratch, "assay.pde"), filepath.Join(scratch, "assay.csv")
	check(os.WriteFile(problem, []byte(assay), 0o600))
	check(os.WriteFile(data, []byte(table), 0o600))

	ours := run("0", *rdlab, "fit", problem, data, "--params", "D,r", "--json")
	theirs := run("0", *python, "bench/peers/fit_scipy.py", data)
	d := outcome{fields: ours.fields["params"].(map[string]any)["D"].(map[string]any)}
	if math.Abs(d.number("value")/theirs.number("D")-1) > 0.01 || math.Abs(d.number("stderr")/theirs.number("D_stderr")-1) > 0.05 {
		log.Fatalf("the fits disagree: %v and %v", d.fields, theirs.fields)
	}
	compare("fit of a scratch assay, with errors", "s", ours.number("seconds"), "SciPy", theirs.number("seconds"))
	compare("the same, as a whole process", "s", ours.seconds, "SciPy", theirs.seconds)
}
