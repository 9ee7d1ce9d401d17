package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/advice"
	"github.com/rdlab-go/rdlab/pde"
)

var (
	// replicateSuffix matches the end of u1, u_2 and "u rep 3".
	replicateSuffix = regexp.MustCompile(`(?i)[\s_.-]*(?:rep(?:licate)?)?[\s_.-]*\d+$`)
	replicateWord   = regexp.MustCompile(`^(?:rep|repl|replicate|replica|repeat|repetition)(?:no|nr|num|number|id)?$`)
)

func isReplicateNumber(heading string) bool { return replicateWord.MatchString(plainSpelling(heading)) }

// experiments returns the name of each row's experiment, and their settings.
func (t *table) experiments() (names []string, settings map[string][]pde.Param, err error) {
	settings = map[string][]pde.Param{}
	for _, r := range t.rows {
		var parts []string
		var params []pde.Param
		for _, i := range t.by {
			if r.fields[i] == "" {
				return nil, nil, t.faultf(r.line, i, "the experiment is not named; fill the column in on every row")
			}
			parts = append(parts, strings.TrimPrefix(t.headings[i]+"="+r.fields[i], "="))
		}
		for _, s := range t.settings {
			v, ok := parseNumber(r.fields[s.column], t.decimal)
			if !ok {
				return nil, nil, t.faultf(r.line, s.column, "%.40q is not a value for the parameter %s; correct it, or rename the column", r.fields[s.column], s.name)
			}
			parts, params = append(parts, fmt.Sprintf("%s=%v", s.name, v)), append(params, pde.Param{Name: s.name, Value: v})
		}
		name := strings.Join(parts, " ")
		names, settings[name] = append(names, name), params
		if len(settings) > maxExperiments {
			return nil, nil, pde.InputErrorf("row %d starts experiment %d (%s), and the limit is %d; a column that is named as a parameter sets it", r.line, len(settings), name, maxExperiments)
		}
	}
	for _, s := range t.settings {
		t.notef("the column %s sets the parameter %s", t.describe(s.column), s.name)
	}
	return names, settings, nil
}

// checkUnused names the columns without a role in a note. It refuses one that may
// tell experiments apart, since their rows would be taken as replicates.
func (t *table) checkUnused(places [][]float64, experiments []string) error {
	first, repeats := map[string]int{}, map[int]int{} // from a repeated row to the first like it
	for n, r := range t.rows {
		key := fmt.Sprint(places[n], experiments[n])
		if t.label != none {
			key += "\n" + r.fields[t.label]
		}
		if earlier, seen := first[key]; seen {
			repeats[n] = earlier
		} else {
			first[key] = n
		}
	}
	var unused []string
	for i, h := range t.headings {
		if t.used[i] || !slices.ContainsFunc(t.rows, func(r row) bool { return r.fields[i] != "" }) {
			continue
		}
		unused = append(unused, t.describe(i))
		if t.Pool || isReplicateNumber(h) || !t.isLabel(i) {
			continue
		}
		for n, r := range t.rows {
			if earlier, repeated := repeats[n]; repeated && t.rows[earlier].fields[i] != r.fields[i] {
				return pde.InputErrorf("rows %d and %d have the same coordinates, and differ in the column %s; say %s if that tells experiments apart, or %s if they are replicates of one",
					t.rows[earlier].line, r.line, t.describe(i), t.byOption(i), advice.Either("fit.Format{Pool: true}", "--pool"))
			}
		}
	}
	switch {
	case len(unused) == 1:
		t.notef("the column %s is not used", unused[0])
	case len(unused) > 1:
		t.notef("the columns %s are not used", strings.Join(unused, ", "))
	}
	return nil
}

// byOption words the choice of a column that tells experiments apart. A heading that
// is more than one word is given by its place, which needs no escaping.
func (t *table) byOption(column int) string {
	name := t.headings[column]
	if name == "" || plain(name) != strings.ToLower(name) {
		name = fmt.Sprint("#", column+1)
	}
	return advice.Either(fmt.Sprintf("fit.Format{By: []string{%q}}", name), "--by '"+name+"'")
}

// isLabel reports whether a column's entries recur, on average, as those that name
// groups do. A row number or another measurement has a new entry on most rows.
func (t *table) isLabel(column int) bool {
	entries := map[string]bool{}
	for _, r := range t.rows {
		entries[r.fields[column]] = true
	}
	return 2*len(entries) <= len(t.rows)
}
