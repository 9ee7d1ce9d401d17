package fit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/pde"
)

var (
	soil    = pde.MustParse("T_t = a*T_xx; a = 10; x in [0, 40]; t in [0, 1000]; periodic x; T(x,0) = 1")
	binding = pde.MustParse("f_t = -k*f; c_t = k*f; F = f + c; k = 1; x in [0, 9]; t in [0, 9]; f(x,0) = 1; c(x,0) = 0")
)

func read(t *testing.T, f Format, text string, p *pde.Problem) Data {
	t.Helper()
	data, err := f.Read(strings.NewReader(text), p)
	if err != nil {
		t.Errorf("%q: %v", text, err)
	}
	for i := range data.Observations {
		data.Observations[i].Row = 0
	}
	slices.SortFunc(data.Observations, Observation.compare)
	return data
}

func requireTable(t *testing.T, f Format, text string, p *pde.Problem, want ...Observation) {
	t.Helper()
	if got := read(t, f, text, p).Observations; !slices.Equal(got, want) {
		t.Errorf("%q gives %v, want %v", text, got, want)
	}
}

func columns(text string) Format { return Format{Columns: []string{text}} }

func TestColumnsByPlace(t *testing.T) {
	for _, text := range []string{
		"0.5,7,3\n1.5,7,4\n",
		"0,5 7 3\n1,5 7 4\n",
		"# A test, 10 cm from the inlet\n# first: hours\n0.5\t7\t3\t\n1.5\t7\t4\t\n",
		"Run 12\nwhen;where;what\nh;cm;-\n0,5;7;3\n1,5;7;4\n",
		"x,t,u\n0.5,7,3\n1.5,7,4\n",
		"0.5,7,3,99\n1.5,7,4,98\n2.5,7,NA,97\n",
		strings.Repeat("a line of the instrument's settings\n", 150) + "0.5,7,3\n1.5,7,4\n",
	} {
		requireTable(t, columns("t=#1,x=#2,u=#3"), text, oneSpecies, at("u", 7, 0.5, 3), at("u", 7, 1.5, 4))
	}
	requireTable(t, columns("t=#1,u=signal"), "when,x,signal\n2,7,3\n", oneSpecies, at("u", 7, 2, 3))
}

func TestSensors(t *testing.T) {
	want := []Observation{at("T", 5, 2, 3), at("T", 12.5, 2, 4)}
	for _, header := range []string{
		"t,T5cm,T12.5cm", "Time,T_5cm,T_12.5cm", "t,T (5 cm),T (12.5 cm)", "t,T5cm (°C),T12.5cm [°C]",
		"t,Soil 5 cm,Soil 12.5 cm", "t,T5cm_Avg,T12.5cm_Avg", "t,5cm,12.5cm", "t,depth 5,depth 12.5",
	} {
		requireTable(t, Format{}, header+"\n2,3,4\n", soil, want...)
	}
	requireTable(t, Format{}, "t,T5cm,T12.5cm,VWC5cm,battery\n2,3,4,0.3,12.1\n", soil, want...)
	requireTable(t, columns("T=Temp*"), "t,Temp5cm,VWC5cm,Temp12.5cm\n2,3,0.3,4\n", soil, want...)
	requireTable(t, Format{}, "t,u5mm,v5mm\n2,3,4\n", twoSpecies, at("u", 5, 2, 3), at("v", 5, 2, 4))
}

func TestDates(t *testing.T) {
	for _, stamps := range [][2]string{
		{"2025-05-06 23:00", "2025-05-14 00:30"},
		{"2025-05-06T23:00:00Z", "2025-05-14T02:30:00.000+02:00"},
		{"2025-05-06T19:30:00-03:30", "2025-05-14 00:30 UTC"},
		{"06/05/2025 23:00", "14/05/2025 00:30"},
		{"5/6/25 11:00 PM", "5/14/25 12:30 AM"},
		{"06.05.2025 23:00:00", "14.05.2025 00:30:00"},
		{"6 May 2025 23:00", "14-May-2025 00:30"},
		{"2025/05/06 22:30", "2025/05/13 24:00"},
		{"1/5/2025", "8/5/2025 01:30"},
		{"0:00:00", "169:30:00"},
	} {
		f := Format{TimeUnit: "h"}
		if strings.HasPrefix(stamps[0], "1/") {
			f.DateOrder = "dmy"
		}
		requireTable(t, f, "timestamp,T5cm\n"+stamps[0]+",3\n"+stamps[1]+",4\n", soil, at("T", 5, 0, 3), at("T", 5, 169.5, 4))
	}
	minutes, want := Format{TimeUnit: "min"}, []Observation{at("T", 5, 0, 3), at("T", 5, 90, 4)}
	requireTable(t, minutes, "Date,Time,T5cm\n14/05/2025,00:30,4\n13/05/2025,23:00,3\n", soil, want...)
	requireTable(t, minutes, "time,T5cm\n06/05/2025 10:00,3\n06/05/2025 11:30,4\n", soil, want...)
}

func TestAnExactSpellingBeatsAnotherCase(t *testing.T) {
	requireTable(t, Format{}, "x,t,F\n1,2,3\n", binding, at("F", 1, 2, 3))
	requireTable(t, Format{}, "x,t,F (a.u.),f (a.u.)\n1,2,3,4\n", binding, at("F", 1, 2, 3), at("f", 1, 2, 4))
	requireTable(t, Format{}, "x,t,F1,F2,C\n1,2,3,4,5\n", binding, at("F", 1, 2, 3), at("F", 1, 2, 4), at("c", 1, 2, 5))
	requireTable(t, Format{}, "x,Time,T\n1,2,3\n", soil, at("T", 1, 2, 3))
}

func TestAParameterOfSeveralLettersMatchesInAnyCase(t *testing.T) {
	data := read(t, Format{}, "Level （%）,A,x,t,T\n3,4,1,2,5\n", soil.MustSet("T(x,0) = level", "level=1"))
	if want := []pde.Param{{Name: "level", Value: 3}}; !slices.Equal(data.Settings["level=3"], want) {
		t.Errorf("got %v", data)
	}
}

func TestStandardDeviations(t *testing.T) {
	for text, want := range map[string][2]float64{
		"x,t,u,SD\n1,2,3,0.5\n":              {0.5},
		"x,t,sd (mM),u\n1,2,0.5,3\n":         {0.5},
		"x,t,u,v,v_sd,sd u\n1,2,3,4,0.2,0.5": {0.5, 0.2},
		"x,t,u,sd,v,sd\n1,2,3,0.5,4,0.2":     {0.5, 0.2},
	} {
		var got [2]float64
		for n, o := range read(t, Format{}, text, twoSpecies).Observations {
			got[n] = o.SD
		}
		if got != want {
			t.Errorf("%q gives %v", text, got)
		}
	}
	requireTable(t, columns("sd=none"), "x,t,u,sd\n1,2,3,0\n", oneSpecies, at("u", 1, 2, 3))
}

const twoDishes = "dish,x,t,T\nA,1,2,3\nA,2,2,4\nB,1,2,5\nB,2,2,6\n"

func TestExperimentsAndOtherColumns(t *testing.T) {
	for _, c := range []struct {
		format           Format
		text, last, note string
	}{
		{Format{By: []string{"dish"}}, twoDishes, "dish=B", ""},
		{Format{Pool: true}, twoDishes, "", `the column "dish" is not used`},
		{Format{}, strings.Replace(twoDishes, "dish", "Replicate no.", 1), "", "is not used"},
		{Format{}, strings.ReplaceAll(twoDishes, "B,1,2", "B,1,3")[:34], "", "is not used"},
		{Format{}, strings.NewReplacer("dish", "a", "A", "0.50", "B", "2").Replace(twoDishes), "a=2", "sets the parameter a"},
		{columns("a=dish"), strings.NewReplacer("A", "0.50", "B", "2").Replace(twoDishes), "a=2", "sets the parameter a"},
	} {
		data := read(t, c.format, c.text, soil)
		if last := data.Observations[len(data.Observations)-1].Experiment; last != c.last || !strings.Contains(strings.Join(data.Notes, "\n"), c.note) {
			t.Errorf("%q gives %v", c.text, data)
		}
		if c.last == "a=2" && !slices.Equal(data.Settings["a=0.5"], []pde.Param{{Name: "a", Value: 0.5}}) {
			t.Errorf("%q gives the settings %v", c.text, data.Settings)
		}
	}
}

func TestEachFileHoldsOtherExperiments(t *testing.T) {
	var paths []string
	for _, folder := range []string{t.TempDir(), t.TempDir()} {
		paths = append(paths, filepath.Join(folder, "day.csv"))
		if err := os.WriteFile(paths[len(paths)-1], []byte(twoDishes), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	experiments := map[string]int{}
	for _, o := range (Format{By: []string{"dish"}}).MustRead(soil, paths...).Observations {
		experiments[o.Experiment]++
	}
	if len(experiments) != 4 || experiments[paths[1]+" dish=B"] != 2 {
		t.Errorf("got %v", experiments)
	}
}

func TestMessagesCanBeFollowed(t *testing.T) {
	hours := Format{TimeUnit: "h"}
	for _, c := range []struct {
		format     Format
		text, want string
	}{
		{Format{}, twoDishes, `say --by 'dish' if that tells experiments apart, or --pool`},
		{Format{By: []string{"plate"}}, twoDishes, `no column "plate"`},
		{Format{By: []string{"dish"}}, strings.Replace(twoDishes, "B,2", ",2", 1), "row 5, column 1"},
		{Format{}, "# Position and time\n0.5\t3\t4\t\n1\t3\t5\t\n", "--columns 'x=#1,t=#2,T=#3'"},
		{Format{}, "# first: hours\n0.5\t3\t\n1\t4\t\n", "start in row 2 with no header"},
		{Format{}, "x,t,T\n" + strings.Repeat("1\t2\t3\n", 119), `row 2 is "1\t2\t3"`},
		{Format{}, "x,t,T\n1 cm,2 h,3 K\n", `row 2 is "1 cm,2 h,3 K"`},
		{columns("t=#1,x=#2,T=#3"), "O.5,3,1\n1,3,2\n", `row 1, column 1: "O.5"`},
		{Format{Pool: true}, twoDishes + "Total,6,8,18\n", "row 6"},
		{columns("t=#1,T=#2"), "0.5,3\n1,4\n", "each measurement needs its position"},
		{columns("t=#1,x=#2,T=#9"), "0.5,3,1\n", `no column "#9"`},
		{Format{}, "t,T1,T2\n1,2,3\n", "as in T5cm"},
		{Format{}, "t,T5mm,T1m\n1,2,3\n", "another unit"},
		{Format{}, "t,Temp5cm,VWC5cm\n1,2,3\n", "--columns 'T=Temp*'"},
		{Format{}, "x,t,T,sd\n1,2,3,0\n", "not a positive standard deviation"},
		{Format{}, "time,T5cm\n2025-05-06,3\n", "--time-unit"},
		{hours, "time,T5cm\n06/05/2025,3\n07/05/2025,4\n", "whether the day or the month comes first"},
		{hours, "time,T5cm\n13/05/2025,3\n05/14/2025,4\n", "row 3"},
		{hours, "time,T5cm\n23:30:00,3\n00:30:00,4\n", "midnight"},
		{hours, "time,T5cm\n10:30,3\n", "hours, minutes and seconds"},
		{Format{TimeUnit: "week"}, twoDishes, "no time unit"},
	} {
		_, err := c.format.Read(strings.NewReader(c.text), soil)
		requireInputError(t, err, c.want)
	}
	_, err := Read(strings.NewReader("x,t,u,v,sd\n1,2,3,4,5\n"), twoSpecies)
	requireInputError(t, err, "as in u_sd")
}
