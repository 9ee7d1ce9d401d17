package fit

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/internal/advice"
	"github.com/rdlab-go/rdlab/pde"
)

var (
	oneSpecies = pde.MustParse("u_t = -u; u(x,0) = 1; x in [0, 2000]; t in [0, 48]")
	twoSpecies = pde.MustParse(oneSpecies.String() + "v_t = u; v(x,0) = 0")
)

// The messages are tested as the command words them.
func TestMain(m *testing.M) {
	advice.CommandLine = true
	m.Run()
}

const cleanTable = "x,t,u\n25,0,0.5\n1025,0,-1.5e-3\n25,12,1.25\n1025,12,2\n"

func sortedObservations(t *testing.T, text string, p *pde.Problem, columns ...string) []Observation {
	t.Helper()
	data, err := Read(strings.NewReader(text), p, columns...)
	if err != nil {
		t.Errorf("%q: %v", text, err)
	}
	for i := range data.Observations {
		data.Observations[i].Row = 0
	}
	return slices.SortedFunc(slices.Values(data.Observations), Observation.compare)
}

func requireInputError(t *testing.T, err error, want string) {
	t.Helper()
	if !errors.Is(err, pde.ErrInput) || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v\nwant an input error with %q", err, want)
	}
}

func at(species string, x, t, value float64) Observation {
	return Observation{Species: species, X: x, T: t, Value: value}
}

func changed(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTable) }

var sameTables = []string{
	changed(",", "\t"), changed(",", ";"), changed(",", "|"), changed(",", "   "), changed(",", " , "),
	changed(",", ";", ".", ","), changed(",", "\t", ".", ","), changed(",", ";", ".", ",", "1025", "1.025"),
	changed("1025", `"1,025"`), changed("1025", "1\u202f025"), changed("-1", "−1", "e-", "E-"),
	changed("\n", "\r\n"), changed("\n", "\r"), changed("\n", "\n\n,,\n"), changed("\n", ",,\n"),
	"\ufeff" + cleanTable, "sep=,\n" + cleanTable, "# " + changed(",", " "), strings.TrimSpace(cleanTable),
	"Assay 3, plate 2; \"draft\nExported,2026\n\n" + cleanTable + "\nSource: our lab\n",
	"x t u\n" + cleanTable, cleanTable + "x,t,u\n# 75,0,9\n75,0,NA\n75,12,\n",
	changed("x,t,u", `"X","T","U"`), changed("x,t,u", "\"x\n(um)\",\"t\n(h)\",u"), changed("x,t,u", "Position (\xb5m),Time [h],Density"), changed("x,t,u", "x,t,u\num,h,1/um^2"),
	",u,note,t,x\n0,0.5,\"a, b\",0,25\n1,-1.5e-3,\"two\nlines\",0,1025\n2,1.25,,12,25\n3,2,,12,1025\n",
	"x,0,12\n25,0.5,1.25\n1025,-1.5e-3,2\n",
	"Densities\n;t = 0 h;12,0h\n25;0,5;1,25\n1025;-1,5e-3;2\n",
	"Position,Day 0,Day 12,Day 24\n25,0.5,1.25,-\n1025,-1.5e-3,2,#N/A\n",
	"time,25,1025\n0,0.5,-1.5e-3\n12,1.25,2\n",
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	want := []Observation{at("u", 25, 0, 0.5), at("u", 1025, 0, -1.5e-3), at("u", 25, 12, 1.25), at("u", 1025, 12, 2)}
	for _, text := range append(sameTables, cleanTable) {
		if got := sortedObservations(t, text, oneSpecies); !slices.Equal(got, want) {
			t.Errorf("%q gives %v", text, got)
		}
	}
}

func TestReplicatesAndSpecies(t *testing.T) {
	want := []Observation{at("u", 1, 2, 3), at("u", 1, 2, 4), at("v", 1, 2, 5)}
	for text, columns := range map[string]string{
		"x,t,u,u,v\n1,2,3,4,5":                           "",
		"x,t,u_1,u_2,V\n1,2,3,4,5":                       "",
		"x,t,u,v\n1,2,3,\n1,2,4,5":                       "",
		"x,t,species,value\n1,2,u,3\n1,2,U,4\n1,2,v,5":   "",
		"species,x,2,2\nu,1,3,4\nv,1,5,":                 "",
		"at,when,a,b,c,u\n1,2,3,4,5,6":                   "x=At,t=when,u=a,b,v=c",
		"x,t,a (green),a (red),c (green)\n1,2,3,4,5\n\n": "u=a (green),u=a (red),v=c",
	} {
		if got := sortedObservations(t, text, twoSpecies, columns); !slices.Equal(got, want) {
			t.Errorf("%q gives %v", text, got)
		}
	}
}

func TestFaultyTablesNameRowAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "empty",
		"x,t,u\n":                       "no measurements",
		"PK\x03\x04\x00":                "not a text table",
		"25,0,0.5\n75,0,1\n":            "as in --columns 'x=#1,t=#2,u=#3'",
		"a,b,c\n1,2,3\n":                `no column for x among "a", "b", "c"`,
		"x,t,a,b\n1,2,3,4\n":            "no column for u",
		"x,x,t,u\n1,1,2,3\n":            "could both be x",
		changed("1.25", "1.2S"):         `row 4, column 3 ("u"): "1.2S" is not a number`,
		changed("1.25", "inf"):          "row 4",
		changed("1.25", "<0.1"):         "row 4",
		changed("1.25", "1,25"):         "row 4 has 4 fields",
		changed("1.25", `"1,25"`):       "decimal comma",
		changed("1.25", `"1.25`):        "row 4 has a quotation mark",
		changed("\n25,12,", "\n25,,"):   "row 4, column 2",
		changed("\n25,12,", "\n25,"):    "row 4 has 2 fields",
		cleanTable + "Total,,3.7\n":     "row 6",
		"x;t;u\n1.025;0;1\n":            "thousands",
		"x,0,1O,24\n1,2,3,4\n":          "another unit",
		"x,0,1 2\n1,2,3\n":              "column 3 holds numbers",
		"x,30 min,2 h\n1,2,3\n":         "another unit",
		"x,t,u,\n1,2,3,\n1,2,3,5\n":     "column 4 holds numbers",
		"x,t,u\n1,2,3\nt,x,u\n4,5,6\n":  "row 3",
		"x,t,u\n1,2,3\nDay two\n4,5,6x": "row 4",
	} {
		_, err := Read(strings.NewReader(text), oneSpecies)
		requireInputError(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range append(sameTables, "Date,Time,T5cm,a,sd\n14/05/2025,00:30,4,1,1\n13/05/2025,23:00,3,1,2\n", "t,x,T,dish\n0:00:01,1,2,A\n") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, p := range []*pde.Problem{oneSpecies, twoSpecies, soil} {
			for _, format := range []Format{{TimeUnit: "h"}, {Columns: []string{"t=#1,x=#2"}, By: []string{"#4"}}, {Columns: []string{"t=#1"}, TimeUnit: "s"}} {
				if _, err := format.Read(strings.NewReader(text), p); err != nil {
					requireInputError(t, err, "")
				}
			}
		}
	})
}
