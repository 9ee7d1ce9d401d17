package chart

import (
	"cmp"
	"html"
	"strings"

	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
)

// An Item is part of a Page: a [*Chart], a [Table], [Text], a [Heading] or [Math].
type Item interface {
	Show()
	// HTML returns the item as a fragment of a page.
	HTML() (string, error)
}

// A Page is a report of several items.
type Page struct {
	Title string
	Items []Item
}

// Add appends items.
func (p *Page) Add(items ...Item) { p.Items = append(p.Items, items...) }

// Show displays the items one after another.
func (p Page) Show() {
	for _, item := range p.withTitle() {
		item.Show()
	}
}

// Save writes the page to a file that ends in .html. It needs no network.
func (p Page) Save(path string) error {
	return save(path, map[string]func() ([]byte, error){
		".html": func() ([]byte, error) { return document(p.Title, p.withTitle()...) },
	})
}

func (p Page) withTitle() []Item {
	if p.Title == "" {
		return p.Items
	}
	return append([]Item{Heading(p.Title)}, p.Items...)
}

const pageStyle = `:root{color-scheme:light dark}
body{max-width:1020px;margin:24px auto;padding:0 16px;font:15px/1.5 "Liberation Sans",Arial,Helvetica,sans-serif;color:#1f2328;background:#fff}
@media(prefers-color-scheme:dark){body{color:#e6e9ed;background:#111}}
section{margin:20px 0}h2,p{margin:8px 0}.rdlab-table,div.tex{overflow-x:auto}
table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th,td{padding:4px 12px;border-bottom:1px solid #8884}th{border-color:#888}td[style*=right]{white-space:nowrap}sup{line-height:0}
body .katex-display>.katex{text-align:left;padding-left:12px}`

func document(title string, items ...Item) ([]byte, error) {
	var b strings.Builder
	b.WriteString(`<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">` +
		`<link rel="icon" href="data:,"><title>` + html.EscapeString(cmp.Or(title, "rdlab")) + "</title><style>" + pageStyle + "</style></head><body>\n")
	for _, item := range items {
		markup, err := item.HTML()
		if err != nil {
			return nil, err
		}
		b.WriteString("<section>" + markup + "</section>\n")
	}
	b.WriteString("</body></html>\n")
	return Standalone([]byte(b.String())), nil
}

// Text is a paragraph of plain text.
type Text string

// Show displays the text.
func (t Text) Show() { showText("p", string(t)) }

// HTML returns the paragraph.
func (t Text) HTML() (string, error) { return tagged("p", string(t)), nil }

// A Heading is plain text that starts a part of a page.
type Heading string

// Show displays the heading.
func (h Heading) Show() { showText("h2", string(h)) }

// HTML returns the heading.
func (h Heading) HTML() (string, error) { return tagged("h2", string(h)), nil }

func tagged(tag, text string) string {
	return "<" + tag + ` class="tex2jax_ignore mathjax_ignore">` + html.EscapeString(text) + "</" + tag + ">"
}

func showText(tag, text string) {
	display.Show(map[string]any{"text/html": tagged(tag, text), "text/plain": text})
}

// Math is typeset mathematics.
type Math struct {
	TeX   string // without dollar signs
	Plain string // for where it cannot be typeset; "" shows the TeX
}

// Problem returns a problem as a textbook would print it.
func Problem(p *pde.Problem) Math { return Math{p.TeX(), p.String()} }

// Show displays the mathematics.
func (m Math) Show() {
	display.Show(map[string]any{"text/latex": "$$" + m.TeX + "$$", "text/plain": cmp.Or(m.Plain, m.TeX)})
}

// HTML returns an element that [Standalone] has typeset.
func (m Math) HTML() (string, error) {
	return `<div class="tex">` + html.EscapeString(m.TeX) + "</div>", nil
}
