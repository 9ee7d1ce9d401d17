package study

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rdlab-go/rdlab/chart"
)

// A Verdict says whether results bear out a claim.
type Verdict string

// The verdicts.
const (
	Holds    Verdict = "holds"
	Fails    Verdict = "does not hold"
	TooNoisy Verdict = "too noisy to tell"
)

// Not returns the verdict on the opposite claim.
func (v Verdict) Not() Verdict { return decide(v != TooNoisy, v == Fails) }

// tail is the chance allowed to each wrong verdict: a two-sided test at 5%.
const tail = 0.025

// Below judges the claim that values like a tend to be smaller than values like
// b. It is the rank test of Mann and Whitney, in its normal approximation, so a
// few wild runs do not sway it. Three runs against three never decide.
func Below(a, b []float64) Verdict {
	lead := 0.0 // pairs with a below b, less half of all pairs
	for _, x := range a {
		for _, y := range b {
			if x < y {
				lead += 0.5
			} else if x > y {
				lead -= 0.5
			}
		}
	}
	n, m := float64(len(a)), float64(len(b))
	z := (math.Abs(lead) - 0.5) / math.Sqrt(n*m*(n+m+1)/12)
	return decide(z > distuv.UnitNormal.Quantile(1-tail), lead > 0)
}

// Under judges the claim that the median of values like a is under a limit, by
// the sign test. It takes six values to decide, and nine of ten.
func Under(a []float64, limit float64) Verdict {
	under, over := 0.0, 0.0
	for _, x := range a {
		if x < limit {
			under++
		} else if x > limit {
			over++
		}
	}
	return decide(distuv.Binomial{N: under + over, P: 0.5}.CDF(min(under, over)) <= tail, under > over)
}

// Within judges the claim that values like a and b differ by less than a factor, either way.
func Within(a, b []float64, factor float64) Verdict {
	return All(Below(a, Times(factor, b)), Below(b, Times(factor, a)))
}

// Times returns the values multiplied by a factor.
func Times(factor float64, values []float64) []float64 {
	scaled := make([]float64, len(values))
	for i, v := range values {
		scaled[i] = factor * v
	}
	return scaled
}

// If is the verdict on a claim that involves no chance.
func If(holds bool) Verdict { return decide(true, holds) }

func decide(significant, holds bool) Verdict {
	switch {
	case !significant:
		return TooNoisy
	case holds:
		return Holds
	}
	return Fails
}

// All is the verdict on a claim that needs each of several parts to hold.
func All(parts ...Verdict) Verdict {
	return decide(slices.Contains(parts, Fails) || len(parts) > 0 && !slices.Contains(parts, TooNoisy), !slices.Contains(parts, Fails))
}

// Claims collects verdicts for a table. The zero value is ready.
type Claims struct {
	order []string
	parts map[string][]part
}

type part struct {
	where   string
	verdict Verdict
}

// Add records the verdict on one part of a claim, such as one value of a
// parameter. where names that part, or gives the figures of a claim that has only one.
func (c *Claims) Add(claim, where string, v Verdict) {
	if c.parts == nil {
		c.parts = map[string][]part{}
	}
	if c.parts[claim] == nil {
		c.order = append(c.order, claim)
	}
	c.parts[claim] = append(c.parts[claim], part{where, v})
}

// Table returns each claim with the verdict on [All] its parts, and names those that fall short.
func (c *Claims) Table() chart.Table {
	t := chart.Table{Header: []string{"claim", "verdict", "evidence"}}
	for _, claim := range c.order {
		parts, places := c.parts[claim], map[Verdict][]string{}
		var verdicts []Verdict
		for _, p := range parts {
			verdicts, places[p.verdict] = append(verdicts, p.verdict), append(places[p.verdict], p.where)
		}
		evidence := fmt.Sprintf("Holds in %d of %d comparisons.", len(places[Holds]), len(parts))
		if places[Fails] != nil {
			evidence += " Fails: " + strings.Join(places[Fails], "; ") + "."
		}
		if places[TooNoisy] != nil {
			evidence += " Too noisy: " + strings.Join(places[TooNoisy], "; ") + "."
		}
		if len(parts) == 1 {
			evidence = parts[0].where
		}
		t.Add(claim, All(verdicts...), evidence)
	}
	return t
}

// Show displays the table.
func (c *Claims) Show() { c.Table().Show() }
