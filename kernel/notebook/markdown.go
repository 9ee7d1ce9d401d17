package notebook

import (
	"fmt"
	"html"
	"mime"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
)

var converter = goldmark.New(
	goldmark.WithExtensions(extension.GFM),
	goldmark.WithParserOptions(parser.WithAutoHeadingID()),
	goldmark.WithRendererOptions(goldhtml.WithUnsafe()), // notebooks may hold HTML
)

// mathOrCode matches displayed and inline mathematics, and the code and escapes
// in which a dollar sign is just that. As in Pandoc, "$5 and $6" is not mathematics.
var mathOrCode = regexp.MustCompile("(?s)```.*?```|``.*?``|`[^`]*`|" + `\\\$` +
	`|\$\$(.+?)\$\$|(\\begin\{[a-z]+\*?\}.*?\\end\{(?:align|equation|gather)\*?\})` +
	`|\$((?:\\.|[^\s$\\])(?:(?:\\.|[^$\\])*?(?:\\.|[^\s$\\]))??)\$`)

// markdown renders a Markdown cell. Mathematics is set aside first, so that its
// underscores, stars and backslashes mean nothing to Markdown.
func markdown(source, dir string, attachments map[string]Bundle) string {
	var formulas []string // placeholder, element, ...
	source = mathOrCode.ReplaceAllStringFunc(source, func(match string) string {
		groups := mathOrCode.FindStringSubmatch(match)
		element := texElement("span", groups[3])
		if displayed := groups[1] + groups[2]; displayed != "" {
			element = texElement("div", displayed)
		} else if groups[3] == "" || strings.Contains(match, "\n\n") {
			return match
		}
		placeholder := fmt.Sprintf("\uE000%d\uE001", len(formulas))
		formulas = append(formulas, placeholder, element)
		return placeholder
	})

	document := converter.Parser().Parse(text.NewReader([]byte(source)))
	ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if image, ok := node.(*ast.Image); ok && entering {
			image.Destination = []byte(embedded(string(image.Destination), dir, attachments))
		}
		return ast.WalkContinue, nil
	})
	var page strings.Builder
	converter.Renderer().Render(&page, []byte(source), document) // a Builder cannot fail
	return strings.NewReplacer(formulas...).Replace(page.String())
}

func texElement(tag, tex string) string {
	return fmt.Sprintf(`<%s class="tex">%s</%[1]s>`, tag, html.EscapeString(tex))
}

// embedded returns an attached or local picture as a data URL, and any other address as it is.
func embedded(address, dir string, attachments map[string]Bundle) string {
	name, _ := url.PathUnescape(address)
	if name, ok := strings.CutPrefix(name, "attachment:"); ok {
		return attachments[name].image()
	}
	if kind := mime.TypeByExtension(filepath.Ext(name)); strings.HasPrefix(kind, "image/") {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			return dataURL(kind, data)
		}
	}
	return address
}
