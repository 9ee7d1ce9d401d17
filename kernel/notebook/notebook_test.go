package notebook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/internal/testenv"
)

const sample = `{"nbformat": 4, "nbformat_minor": 5, "metadata": {"serial": 12345678901234567890}, "cells": [
 {"cell_type": "markdown", "id": "a", "metadata": {}, "source": ["# Title\n", "![](attachment:p.png)"], "attachments": {"p.png": {"image/png": "UE5H"}}},
 {"cell_type": "raw", "id": "b", "metadata": {"tags": ["x"]}, "source": ["<raw>"]},
 {"cell_type": "code", "id": "c", "metadata": {}, "source": [], "execution_count": null, "outputs": []},
 {"cell_type": "code", "id": "d", "metadata": {}, "source": ["%%\n", "print(\"<i>\") // é"], "execution_count": 2, "outputs": [
  {"output_type": "stream", "name": "stdout", "text": ["<b>\n"]},
  {"output_type": "display_data", "metadata": {}, "data": {"text/html": "<script>chart()</script>", "image/png": "UE5H", "text/plain": ["chart"]}},
  {"output_type": "display_data", "metadata": {}, "data": {"text/html": "<table></table>"}},
  {"output_type": "execute_result", "execution_count": 2, "metadata": {}, "data": {"text/latex": "$$a<b$$"}},
  {"output_type": "error", "ename": "E", "evalue": "v", "traceback": ["\u001b[31mred\u001b[0m"]}]}]}`

func parse(t *testing.T, text string) *Notebook {
	t.Helper()
	nb, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return nb
}

func TestRoundTripLosesNothing(t *testing.T) {
	saved, err := parse(t, "\uFEFF"+sample).JSON()
	var got, want any
	json.Unmarshal(saved, &got)
	json.Unmarshal([]byte(sample), &want)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v, in:\n%s", err, saved)
	}
	testenv.WantText(t, string(saved), "12345678901234567890")
}

func TestOutputsKeepLargeIntegers(t *testing.T) {
	nb := parse(t, sample)
	nb.Cells[2].Outputs.Apply("display_data", []byte(`{"data": {"application/json": {"n": 9007199254740993}}}`))
	saved, _ := nb.JSON()
	testenv.WantText(t, string(saved), "9007199254740993")
}

func TestBadNotebooks(t *testing.T) {
	for text, want := range map[string]string{
		"":                "not a notebook",
		sample[:200]:      "not a notebook",
		sample + "\n>>>":  "more text follows",
		`{"nbformat": 3}`: "nbformat is 3",
		`{"nbformat": 4, "metadata": {"kernelspec": {"language": "python"}}}`: "python, not Go",
		`{"nbformat": 4, "cells": [{"cell_type": "heading"}]}`:                "cell 1",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v", text, err)
		}
	}
}

func TestPage(t *testing.T) {
	nb := parse(t, sample)
	testenv.WantText(t, string(nb.HTML(PageOptions{Title: "a & b"})), "<title>a &amp; b</title>", `<h1 id="Title">`, `src="data:image/png;base64,UE5H"`,
		"&lt;raw&gt;", `<span class="literal">&#34;&lt;i&gt;&#34;</span>`, "&lt;b&gt;", "<script>chart()", `<span class="math">$$a&lt;b$$</span>`, "\nred</pre>")
	nb.MakeStatic()
	page := string(nb.HTML(PageOptions{}))
	testenv.WantText(t, page, `<img alt="chart"`, "<table>")
	if strings.Contains(page, "chart()") {
		t.Error("a static notebook has a script")
	}
}

func TestMarkdown(t *testing.T) {
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, "a b.png"), []byte("PNG"), 0o600)
	attachments := map[string]Bundle{"p 1.png": {"image/png": "QUJD"}}
	marks := strings.NewReplacer(mathStart, "«", "</span>", "»")
	for source, want := range map[string]string{
		`$a_1 * b_1$ and $c_2*\{d\}$`:                                        `«$a_1 * b_1$» and «$c_2*\{d\}$»`,
		`$u$$v$, $ u_t $ and $2\mu$`:                                         `«$u$»«$v$», «$ u_t $» and «$2\mu$»`,
		`\\(a_1\\) \\[ b \\[2pt] c\\] \(d\)`:                                 `«\(a_1\)» «\[ b \\[2pt] c\]» (d)`,
		`$a \text{ if $b$}$ *c*`:                                             `«$a \text{ if $b$}$» <em>c</em>`,
		"$$\na \\\\\n- b\n$$":                                                "«$$\na \\\\\n- b\n$$»",
		`\begin{cases}a&b\end{cases} *so* \begin{eqnarray*}c\end{eqnarray*}`: `«\begin{cases}a&amp;b\end{cases}» <em>so</em> «\begin{eqnarray*}c\end{eqnarray*}»`,
		`\begin{matrix}\begin{matrix}a\end{matrix}\end{matrix}.`:             `«\begin{matrix}\begin{matrix}a\end{matrix}\end{matrix}».`,
		`\begin{open} *by* \eqref{a_b_c}`:                                    `\begin{open} <em>by</em> «\eqref{a_b_c}»`,
		"| a |\n|---|\n| $|u|$ |":                                            `<td>«$|u|$»</td>`,
		"`$x$` and \\$y\\$ cost $5 or $6":                                    "<code>$x$</code> and $y$ cost $5 or $6",
		"one $\r\n\r\nand $x$":                                               "<p>one $</p>\n<p>and «$x$»",
		"```sh\necho $a\n```\n$c$":                                           "echo $a\n</code></pre>\n<p>«$c$»",
		"~~~\n$a\n~~~\n$c$\n\n    $d<e$":                                     "«$c$»</p>\n<pre><code>$d&lt;e$",
		"## Of $u$":                                                          `<h2 id="Of-$u$">Of «$u$»</h2>`,
		"![$u$](a%20b.png) ![](missing.png)":                                 `src="data:image/png;base64,UE5H" alt="$u$"> <img src="missing.png"`,
		`<IMG alt="a>b" data-src=x src='a b.png' width=9>`:                   `src="data:image/png;base64,UE5H" width=9>`,
		`<img src=attachment:p%201.png> <img src="attachment:p 1.png">`:      `<img src="data:image/png;base64,QUJD"> <img src="data:image/png;base64,QUJD">`,
		"`<img src=\"a b.png\">`":                                            "src=&quot;a b.png&quot;",
	} {
		testenv.WantText(t, marks.Replace(markdown(source, dir, attachments)), want)
	}
}

func TestFilesAreNeverDamaged(t *testing.T) {
	t.Chdir(t.TempDir())
	os.WriteFile("a.ipynb", []byte(sample), 0o600)
	os.Symlink("a.ipynb", "link.html")
	f, err := Open("a.ipynb")
	if err != nil {
		t.Fatal(err)
	}
	for _, targets := range [][2]string{{"", "./a.ipynb"}, {"", "link.html"}, {"", "b.ipynb"}, {"x", "x"}, {"none/b.ipynb", ""}, {".", ""}} {
		if f.CheckTargets(targets[0], targets[1]) == nil {
			t.Errorf("the targets %q were accepted", targets)
		}
	}
	if err := f.CheckTargets("a.ipynb", "a.html"); err != nil {
		t.Error(err)
	}
	os.WriteFile("a.ipynb", []byte("an edit"), 0o600)
	err = f.Save("link.html")
	if now, _ := os.ReadFile("a.ipynb"); err == nil || string(now) != "an edit" {
		t.Errorf("an edit was overwritten; the error is %v", err)
	}
	if files, _ := os.ReadDir("."); len(files) != 2 {
		t.Errorf("the folder holds %v", files)
	}
}

func FuzzNotebook(f *testing.F) {
	f.Add(sample, "$a$ `b` $$c$$ ![](attachment:x) /* \x00 '")
	f.Fuzz(func(t *testing.T, file, source string) {
		nb, err := Parse([]byte(file))
		if err != nil {
			return
		}
		nb.Cells = append(nb.Cells, Cell{Type: Code, Source: Text(source)}, Cell{Type: Markdown, Source: Text(source)})
		nb.HTML(PageOptions{Dir: t.TempDir(), Sanitize: true})
		saved, err := nb.JSON()
		if err != nil {
			t.Fatal(err)
		}
		parse(t, string(saved))
	})
}
