package notebook

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"go/scanner"
	"go/token"
	"html"
	"strings"
)

//go:embed page.css
var style string

// HTML renders the notebook as one page. Pictures that its Markdown names are
// read from dir and embedded. Outputs that are HTML go in as they are.
//
// Mathematics is left as TeX in elements of class "tex" (a span inline, a div
// displayed), for a script to typeset.
func (nb *Notebook) HTML(title, dir string) []byte {
	var page bytes.Buffer
	fmt.Fprintf(&page, `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>%s</title>
<style>%s</style>
</head>
<body>
<main>
`, html.EscapeString(title), style)
	for _, c := range nb.Cells {
		switch {
		case c.Blank():
		case c.Type == Markdown:
			page.WriteString(markdown(string(c.Source), dir, c.Attachments))
		case c.Type == Raw:
			page.WriteString(preformatted("raw", string(c.Source)))
		default:
			fmt.Fprintf(&page, "<pre class=\"code\">\n%s</pre>\n", highlight(string(c.Source)))
			for _, o := range c.Outputs {
				fmt.Fprintf(&page, "<div class=\"output\">%s</div>\n", o.html(dir))
			}
		}
	}
	page.WriteString("</main>\n</body>\n</html>\n")
	return page.Bytes()
}

func (o Output) html(dir string) string {
	switch {
	case o.Type == "error" || o.Name == "stderr":
		return preformatted("error", o.Plain())
	case o.Data["text/html"] != nil:
		return o.Data.Text("text/html")
	case o.Data["text/markdown"] != nil:
		return markdown(o.Data.Text("text/markdown"), dir, nil)
	case o.Data["text/latex"] != nil:
		return texElement("div", strings.Trim(o.Data.Text("text/latex"), "$ \n"))
	case o.Data.image() != "":
		size := ""
		metadata, _ := o.Metadata["image/png"].(map[string]any)
		if width := metadata["width"]; width != nil {
			size = fmt.Sprintf(` width="%s"`, html.EscapeString(fmt.Sprint(width)))
		}
		return fmt.Sprintf(`<img alt="%s" src="%s"%s>`, html.EscapeString(o.Plain()), html.EscapeString(o.Data.image()), size)
	}
	return preformatted("text", o.Plain())
}

// image returns the bundle's picture as a data URL, or else "".
func (b Bundle) image() string {
	if svg := b.Text("image/svg+xml"); svg != "" {
		return dataURL("image/svg+xml", []byte(svg))
	}
	for _, mime := range []string{"image/png", "image/jpeg", "image/gif"} {
		if encoded := b.Text(mime); encoded != "" {
			return "data:" + mime + ";base64," + strings.ReplaceAll(encoded, "\n", "")
		}
	}
	return ""
}

func dataURL(mime string, data []byte) string {
	return "data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(data)
}

func preformatted(class, text string) string {
	return fmt.Sprintf("<pre class=%q>\n%s</pre>", class, html.EscapeString(text))
}

// highlight escapes Go source, and marks its keywords, literals and comments.
func highlight(source string) string {
	source = strings.ReplaceAll(source, "\r", "") // the scanner drops them from literals
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	s.Init(file, []byte(source), nil, scanner.ScanComments)
	var marked strings.Builder
	done := 0
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		var class string
		switch {
		case tok.IsKeyword():
			class = "keyword"
		case tok == token.COMMENT:
			class = "comment"
		case tok.IsLiteral() && tok != token.IDENT:
			class = "literal"
		default:
			continue
		}
		start := file.Offset(pos)
		fmt.Fprintf(&marked, `%s<span class=%q>%s</span>`, html.EscapeString(source[done:start]), class, html.EscapeString(text))
		done = start + len(text)
	}
	return marked.String() + html.EscapeString(source[done:])
}
