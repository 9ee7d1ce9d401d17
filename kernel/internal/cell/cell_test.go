package cell

import (
	"go/parser"
	"go/token"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	commands, source := Split("package main\r\n!echo a \\\r\n b\r\nvar s = \"`\" + `\n%not\n` // `\n//gonb:%% -n 1\nf('`')\n!*ls")
	want := []Command{{"!", "echo a  b"}, {"%%", "-n 1"}, {"!*", "ls"}}
	if !reflect.DeepEqual(commands, want) {
		t.Errorf("commands: %q", commands)
	}
	if want := "\n\n\nvar s = \"`\" + `\n%not\n` // `\n" + openMain + "\nf('`')\n\n}"; source != want {
		t.Errorf("source: %q", source)
	}
}

func TestArgs(t *testing.T) {
	args, err := Command{"%args", `a  "b c"d "" "\t\"" $HOME \n`}.Args()
	if want := []string{"a", "b cd", "", "\t\"", "$HOME", `\n`}; err != nil || !slices.Equal(args, want) {
		t.Errorf("got %q, %v", args, err)
	}
	if _, err := (Command{"%args", `"open`}).Args(); err == nil {
		t.Error("an open quotation was accepted")
	}
}

func remember(t *testing.T, m Memory, text string, count int) Memory {
	t.Helper()
	_, source := Split(text)
	c, err := Parse(source, Label(count, 0))
	if err != nil {
		t.Fatal(err)
	}
	return m.With(c)
}

func TestRunningACellAgainAddsNothing(t *testing.T) {
	const text = "var _ = f()\nvar _ io.Reader = T{}\ntype T struct{}\nfunc (T) Read() {}\nfunc init() {}\nconst a, b = 1, 2"
	once := remember(t, Memory{}, text, 1)
	twice := remember(t, once, "\n"+text, 2)
	if want := "const  a, b\ntype   T\nvar    _, _\nfunc   T~Read, init\n"; once.List() != want || twice.List() != want {
		t.Errorf("once:\n%stwice:\n%s", once.List(), twice.List())
	}
	for _, key := range []string{"T", "_", "a", "init"} {
		twice, _ = twice.Forget(key)
	}
	if got := twice.List(); got != "const  b\n" || !strings.Contains(once.Declarations(), "const a, b") {
		t.Errorf("after forgetting: %s\nthe earlier memory: %s", got, once.Declarations())
	}
}

func TestProgramHoldsWhatItNeeds(t *testing.T) {
	memory := remember(t, Memory{}, `
		var direct, indirect, key, shadowed, idle = 1, 2, 3, 4, 5
		func viaFunc() int { return indirect }
		func unused() int { return idle }
		type T struct{}
		func (T) String() string { return fmt.Sprint(viaMethod) }
		var viaMethod, viaInit, viaBlank int
		func init_a() { print(viaInit) }
		var _ = viaBlank
		var option = flag.Int("n", 0, "")`, 1)
	_, source := Split("var own = 1\n%%\nshadowed := map[int]any{key: T{}}\nprint(direct, viaFunc(), shadowed)")
	c, err := Parse(source, Label(2, 0))
	if err != nil {
		t.Fatal(err)
	}
	got := Memory{decls: memory.With(c).Program(c).decls}.List()
	if want := "type   T\nvar    _, direct, indirect, key, option, own, viaBlank, viaInit, viaMethod\nfunc   T~String, init_a, viaFunc\n"; got != want {
		t.Errorf("the program holds:\n%s", got)
	}
}

func TestCodeOrArguments(t *testing.T) {
	for text, want := range map[string]bool{
		"%% f(x)\ng()": true, "%% x := 1\nx": true, "%% x = 2\nx": true, "%% for range 3 {\n}": true, "%% 1+1": true, "%% grid\n\n": true,
		"%% -n 3\nf()": false, "%% -f=g(x)": false, "%% a.csv b=1\nf()": false, "%% \"f(x)\"\nf()": false,
	} {
		if commands, _ := Split(text); (len(commands) == 0) != want {
			t.Errorf("%q has the commands %q", text, commands)
		}
	}
}

func TestUnfinished(t *testing.T) {
	for text, want := range map[string]bool{
		"func f() {": true, "for range 3 {\nf()": true, "f(1,": true, "1 +": true, "var s = `a\n": true, "/* a": true, "%%": true, "!ls \\": true,
		"": false, "1 + 1": false, "func f() {\n}": false, "%%\nf()": false, "%list": false, "f(])": false, "var s = \"a": false,
	} {
		if Unfinished(text) != want {
			t.Errorf("Unfinished(%q) is not %v", text, want)
		}
	}
}

func TestUndeclared(t *testing.T) {
	got := Undeclared("func f(path T) { fmt.Println(path.Base, log.Len()) }", "var log T\ntype T int")
	if !slices.Equal(got["fmt"], []string{"Println"}) || got["path"] != nil || got["log"] != nil {
		t.Errorf("got %v", got)
	}
}

// FuzzCell checks that line numbers are kept, and that a cell which parses gives
// a program which parses, however often it is run.
func FuzzCell(f *testing.F) {
	for _, seed := range []string{
		"", "%", "!\\", "%%\n}\nfunc f() {", "var s = `\n%%\n`\n%% \"a\nprint(s)", "/*\n!*/ const (a = iota; b; _)",
		"// doc\nfunc (t *T[K, V]) m() {}\nfunc () n() {}\nfunc init_é() {}", "var a, b int = 1, /* c */ 2\nvar c, _ = f()",
		"import (. \"a\"; _ \"b\"; c \"d\")\ntype (\n// A\nA = int; _ B)", "\uFEFFpackage p\r\nvar x struct{\r\n}\r\n",
		"//line other.go:10\nvar x int", "func main() {}\n%%", "var a = 1; a + 1", "%% f(`\n%%\n`)",
		"var s = `a\r\nb`\r\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		commands, source := Split(text)
		for _, command := range commands {
			command.Args()
		}
		if extra := strings.Count(source, "\n") - strings.Count(text, "\n"); extra != 0 && extra != 1 {
			t.Fatalf("the source has %d more lines", extra)
		}
		Undeclared(source)
		Unfinished(text)
		c, err := Parse(source, Label(1, 0))
		if err != nil {
			return
		}
		once := Memory{}.With(c)
		twice := once.With(c)
		program := twice.Program(c)
		if _, err := parser.ParseFile(token.NewFileSet(), "", Header(nil)+program.Trace(nil, ""), 0); err != nil {
			t.Fatalf("%v in:\n%s", err, program.Source())
		}
		if once.List() != twice.List() {
			t.Fatalf("once:\n%stwice:\n%s", once.List(), twice.List())
		}
	})
}
