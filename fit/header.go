package fit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/rdlab-go/rdlab/pde"
)

// A request is what the reader looks for in a header.
type request struct {
	axes, species []string
	columns       map[string][]string // the user's headings for an axis or a species
}

func newRequest(p *pde.Problem, columns []string) (request, error) {
	r := request{columns: map[string][]string{}}
	for _, a := range p.Axes()[:len(p.Space)+1] {
		r.axes = append(r.axes, a.Name)
	}
	for _, s := range p.Species {
		r.species = append(r.species, s.Name)
	}
	names, name := slices.Concat(r.axes, r.species), ""
	for _, item := range strings.FieldsFunc(strings.Join(columns, ","), func(c rune) bool { return c == ',' }) {
		if key, heading, ok := strings.Cut(item, "="); ok {
			found := matching(names, strings.TrimSpace(key))
			if len(found) != 1 {
				return r, pde.InputErrorf("cannot take a column for %q; the problem has %s", key, strings.Join(names, ", "))
			}
			name, item = names[found[0]], heading
		}
		if name == "" || strings.TrimSpace(item) == "" || slices.Contains(r.axes, name) && r.columns[name] != nil {
			return r, pde.InputErrorf("write columns as in x=Position,t=Time,u=Density, with one column for each coordinate")
		}
		r.columns[name] = append(r.columns[name], strings.TrimSpace(item))
	}
	return r, nil
}

var unitInBrackets = regexp.MustCompile(`\s*[(\[].*$|\s+/.*$`)

// plainHeading drops letter case, spacing and punctuation.
func plainHeading(heading string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, norm.NFKC.String(heading))
}

func withoutUnit(heading string) string {
	return plainHeading(unitInBrackets.ReplaceAllString(heading, ""))
}

// matching returns the headings that are the name: exactly if any is, or else
// but for case and punctuation, or else but for a unit in brackets.
func matching(headings []string, name string) (found []int) {
	for _, simplify := range []func(string) string{strings.TrimSpace, plainHeading, withoutUnit} {
		want := simplify(name)
		for i, h := range headings {
			if want != "" && simplify(h) == want {
				found = append(found, i)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// usualHeadings are tried after a coordinate's own name.
var usualHeadings = map[string][]string{"x": {"position", "pos", "distance", "location"}, "t": {"time", "hours", "days"}}

// A series is a column of measurements.
type series struct {
	column  int
	species string // "" if each row names it
	at      string // in a wide table, the coordinate that the heading gives
}

// A layout says what the columns under a header hold.
type layout struct {
	headings    []string
	coordinates []int // the column of each axis; -1 for the one across the top
	label       int   // the column that names each row's species, or -1
	series      []series
	notes       []string
}

// layout reads a row as a header. If it is none, score says how near it comes.
func (r request) layout(headings []string) (l layout, score int, err error) {
	l = layout{headings: headings, label: -1}
	var absent []string
	for _, axis := range r.axes {
		names := r.columns[axis]
		if names == nil {
			names = append([]string{axis}, usualHeadings[axis]...)
		}
		var found []int
		for _, name := range names {
			if found == nil {
				found = matching(headings, name)
			}
		}
		if len(found) > 1 {
			return l, len(r.axes), pde.InputErrorf("columns %d and %d could both be %s; rename one", found[0]+1, found[1]+1, axis)
		}
		if l.coordinates = append(l.coordinates, append(found, -1)[0]); found == nil {
			absent = append(absent, axis)
		}
	}
	if len(r.axes) == 2 && len(absent) == 2 && r.columns["x"] == nil && slices.Contains([]string{"", "xt", "positiontime"}, plainHeading(headings[0])) {
		l.coordinates[0], absent = 0, absent[1:] // the corner of a wide table
		l.notes = append(l.notes, "the first column is taken as x, and the headings as t")
	}
	if found := matching(headings, "species"); len(found) == 1 && len(r.species) > 1 {
		l.label = found[0]
	}
	score = len(r.axes) - len(absent)
	switch {
	case len(absent) == 0:
		return l, score, r.long(&l)
	case len(absent) == 1 && slices.ContainsFunc(headings, func(h string) bool { at, _ := headingValue(h, absent[0]); return at != "" }):
		return l, score, r.wide(&l, absent[0])
	}
	return l, score, pde.InputErrorf("no column for %s among %s; name the columns, as in --columns x=Position,t=Time,%s=Density",
		strings.Join(append([]string{absent[0]}, r.columns[absent[0]]...), "="), quoted(headings), r.species[0])
}

func quoted(headings []string) string {
	const most = 16
	var list []string
	for _, h := range headings[:min(len(headings), most)] {
		list = append(list, fmt.Sprintf("%.30q", h))
	}
	if len(headings) > most {
		list = append(list, "...")
	}
	return strings.Join(list, ", ")
}

// taken reports whether column i already has a role.
func (l *layout) taken(i int) bool {
	return i == l.label || slices.Contains(l.coordinates, i) || slices.ContainsFunc(l.series, func(s series) bool { return s.column == i })
}

// long finds the columns of each species. Replicates are listed, or share a
// heading, or are numbered: u1, u2.
func (r request) long(l *layout) error {
	chosen := slices.ContainsFunc(r.species, func(s string) bool { return r.columns[s] != nil })
	for _, species := range r.species {
		var found []int
		for _, name := range r.columns[species] {
			columns := matching(l.headings, name)
			if columns == nil {
				return pde.InputErrorf("no column %q for %s among %s", name, species, quoted(l.headings))
			}
			found = append(found, columns...)
		}
		if found == nil {
			found = slices.DeleteFunc(matching(l.headings, species), l.taken)
		}
		if len(found) == 0 && !chosen {
			for i, h := range l.headings {
				if strings.TrimSuffix(strings.TrimRight(withoutUnit(h), "0123456789"), "rep") == plainHeading(species) && !l.taken(i) {
					found = append(found, i)
				}
			}
		}
		for _, i := range found {
			if l.taken(i) {
				return pde.InputErrorf("the column %q is given two roles", l.headings[i])
			}
			l.series = append(l.series, series{column: i, species: species})
		}
	}
	var rest []int
	for i, h := range l.headings {
		if h != "" && !l.taken(i) {
			rest = append(rest, i)
		}
	}
	switch {
	case l.series != nil:
		l.label = -1
	case len(rest) == 1 && l.label >= 0:
		l.series = []series{{column: rest[0]}}
	case len(rest) == 1 && len(r.species) == 1:
		l.series = []series{{column: rest[0], species: r.species[0]}}
		l.notes = append(l.notes, fmt.Sprintf("the column %q is taken as %s", l.headings[rest[0]], r.species[0]))
	default:
		return pde.InputErrorf("no column for %s among %s; name it, as in --columns %s=Density", strings.Join(r.species, " or "), quoted(l.headings), r.species[0])
	}
	return nil
}

// wideHeading matches 12, t=12, Time 12, 12 h and the like.
var wideHeading = regexp.MustCompile(`^(\pL*)[\s=_:]*([-+−]?[.,]?\d(?:[\d.,]|[eE][-+]?\d)*)[\s_(\[]*([^\d\s()\[\]]*)[)\]]?$`)

// headingValue returns the number in the heading of a wide table's column, and
// the words around it.
func headingValue(heading, axis string) (number, words string) {
	m := wideHeading.FindStringSubmatch(strings.ToLower(strings.ToValidUTF8(heading, "?")))
	if m == nil || !isNumber(m[2]) {
		return "", ""
	}
	switch {
	case m[1] == "", m[1] == axis, slices.Contains(usualHeadings[axis], m[1]):
		return m[2], m[3]
	case slices.Contains(usualHeadings[axis], m[1]+"s"): // day 3
		return m[2], m[1]
	}
	return "", ""
}

// wide takes each column right of the coordinates as one value of an axis.
func (r request) wide(l *layout, axis string) error {
	species := slices.DeleteFunc(slices.Clone(r.species), func(s string) bool { return r.columns[s] == nil })
	switch {
	case l.label >= 0:
		species = []string{""}
	case len(r.species) == 1:
		species = r.species
	case len(species) != 1:
		return pde.InputErrorf("the table has a column for each %s, and does not say which species it holds; say so, as in --columns '%s=*', or add a column headed species", axis, r.species[0])
	}
	unit := ""
	for i, h := range l.headings {
		at, words := headingValue(h, axis)
		switch {
		case l.taken(i), at == "":
		case unit != "" && words != "" && words[0] != unit[0], len(words) == 1 && !strings.Contains("smhdy", words):
			return pde.InputErrorf("the heading %q has another unit than the rest, or a slip; use the problem's unit throughout", h)
		default:
			if l.series = append(l.series, series{i, species[0], at}); words != "" {
				unit = words
			}
		}
	}
	if len(l.series) == 0 {
		return pde.InputErrorf("no column for %s among %s", axis, quoted(l.headings))
	}
	return nil
}
