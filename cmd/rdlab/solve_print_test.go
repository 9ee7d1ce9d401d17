package main

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/pde"
)

func TestFormatValue(t *testing.T) {
	for _, c := range []struct {
		value, err float64
		status     pde.Status
		want       string
	}{
		{0.372707839, 2e-7, pde.OK, "0.372708 ± 2e-07"},
		{300.0100003, 2.8e-6, pde.OK, "300.01000 ± 3e-06"},
		{0.99999996, 3e-5, pde.OK, "1.0000 ± 3e-05"},
		{-12345.678, 40, pde.Inaccurate, "-1.23e+04 ± 4e+01"},
		{7.2, 0.5, pde.Inaccurate, "7 ± 0.5"},
		{-0.04, 0.3, pde.Inaccurate, "0 ± 0.3"},
		{0.25, 0, pde.OK, "0.25"},
		{0.372707839, math.NaN(), pde.Unchecked, "0.372707839"},
		{0.372707839, math.NaN(), pde.Inaccurate, "0.37 (error unknown)"},
		{math.NaN(), math.NaN(), pde.OK, "none"},
	} {
		if got := formatValue(c.value, c.err, c.status); got != c.want {
			t.Errorf("%v ± %v: got %q, want %q", c.value, c.err, got, c.want)
		}
	}
}

// lastPlace returns the value of a printed number, and that of a unit in its last digit.
func lastPlace(t *testing.T, text string) (value, unit float64) {
	t.Helper()
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	mantissa, exponent, _ := strings.Cut(text, "e")
	_, decimals, _ := strings.Cut(mantissa, ".")
	power, _ := strconv.Atoi(exponent)
	return value, math.Pow10(power - len(decimals))
}

func TestOnlyDigitsThatHoldArePrinted(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		v := math.Copysign(math.Pow(10, 60*rng.Float64()-30), rng.NormFloat64())
		err := math.Abs(v) * math.Pow(10, -1-12*rng.Float64())
		text, _, _ := strings.Cut(formatValue(v, err, pde.OK), " ± ")
		if shown, unit := lastPlace(t, text); unit < err || unit > 10*err || math.Abs(shown-v) > 0.51*unit {
			t.Fatalf("%v ± %v is printed as %s", v, err, text)
		}
	}
}

// rodAt is the solution of rod.pde.
func rodAt(x, t float64) float64 { return math.Exp(-math.Pi*math.Pi*t) * math.Sin(math.Pi*x) }

type solveObject struct {
	Status, Detail string
	Order          any
	Values         []map[string]float64
	Errors         []map[string]*float64 `json:"value_errors"`
}

func solveJSON(t *testing.T, args string) (got solveObject) {
	t.Helper()
	stdout, stderr, code := solveIn(t, t.TempDir(), args+" --json")
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || code != 0 || len(got.Errors) != len(got.Values) {
		t.Fatalf("%s: exit %d, %v: %s%s", args, code, err, stdout, stderr)
	}
	return got
}

func TestEveryValueHasAnError(t *testing.T) {
	const args = "rod.pde --tol 1e-4 --at x=0.5,t=0.1 --at x=0.03,t=0.007"
	got := solveJSON(t, args)
	stdout, _, _ := solveIn(t, t.TempDir(), args)
	printed := regexp.MustCompile(`u=(\S+) ± `).FindAllStringSubmatch(stdout, -1)
	if len(got.Values) != 2 || len(printed) != 2 {
		t.Fatalf("got %+v and\n%s", got, stdout)
	}
	for i, v := range got.Values {
		want, stated := rodAt(v["x"], v["t"]), got.Errors[i]["u"]
		if stated == nil || !(math.Abs(v["u"]-want) <= 3**stated && *stated <= 1e-3) {
			t.Fatalf("got %v with errors %v, want %v", v, got.Errors[i], want)
		}
		if shown, unit := lastPlace(t, printed[i][1]); unit < *stated || math.Abs(shown-want) > unit {
			t.Errorf("%s is printed for %v, with an error of %g", printed[i][1], want, *stated)
		}
	}
	unchecked := solveJSON(t, "rod.pde --cells 20 --at x=0.5,t=0.1")
	if stated, listed := unchecked.Errors[0]["u"]; stated != nil || !listed {
		t.Errorf("an unchecked value has the errors %v, not null", unchecked.Errors[0])
	}
}

func TestSpectralFlags(t *testing.T) {
	const rod = "rod.pde --set u(0,t)=0 --set u(1,t)=0 --at x=0.3,t=0.1 "
	for args, detail := range map[string]string{
		"--order spectral":                      "spectral",
		"--order spectral --cells 16 --dt 0.01": "ETDRK4",
		"--scheme etdrk4 --cells 16 --dt 0.01":  "ETDRK4",
	} {
		if got := solveJSON(t, rod+args); got.Order != "spectral" || !strings.Contains(got.Detail, detail) || !(math.Abs(got.Values[0]["u"]-rodAt(0.3, 0.1)) < 1e-6) {
			t.Errorf("%s: got %+v", args, got)
		}
	}
	for args, says := range map[string]string{
		"--order fourier":             "spectral, 2, 4 or 6",
		"--order -1":                  "spectral, 2, 4 or 6",
		"--order spectral --cells 77": "such as 80",
		"--scheme etdrk4 --cells 16":  "give dt",
	} {
		if _, stderr, code := solveIn(t, t.TempDir(), rod+args); code != 2 || !strings.Contains(stderr, says) {
			t.Errorf("%s: exit %d, want 2 and %q: %s", args, code, says, stderr)
		}
	}
}
