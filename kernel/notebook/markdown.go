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
)

var converter = goldmark.New(
	goldmark.WithExtensions(extension.GFM),
	goldmark.WithParserOptions(parser.WithAutoHeadingID()),
	goldmark.WithRendererOptions(goldhtml.WithUnsafe()), // notebooks may hold HTML
)

// anchors names headings as JupyterLab does, so that a notebook's links to them hold.
type anchors struct{}

func (anchors) Generate(heading []byte, _ ast.NodeKind) []byte {
	return []byte(strings.Join(strings.Fields(string(heading)), "-"))
}

func (anchors) Put([]byte) {}

const attribute = `(?:"[^"]*"|'[^']*'|[^>"'])` // a quoted value, or another character of a tag

var (
	// verbatimOrProse cuts HTML into code and tags, which start with <, and the text between them.
	verbatimOrProse = regexp.MustCompile(`(?is)<pre\b.*?</pre>|<code\b.*?</code>|<[a-z]` + attribute + `*>|[^<]+`)
	imageSource     = regexp.MustCompile(`(?i)(<img` + attribute + `*?\ssrc\s*=\s*)(?:"([^"]*)"|'([^']*)'|([^\s>]+))`)
)

// markdown renders a Markdown cell. Mathematics is set aside first, so that its
// underscores, stars and backslashes mean nothing to Markdown.
func markdown(source, dir string, attachments map[string]Bundle) string {
	var typeset, verbatim []string // placeholder, replacement, ...
	source = replaceMath(strings.ReplaceAll(source, "\r\n", "\n"), func(formula string) string {
		placeholder := fmt.Sprintf("rdlabFormula%dEnd", len(typeset))
		typeset = append(typeset, placeholder, mathElement(formula))
		verbatim = append(verbatim, placeholder, html.EscapeString(formula))
		return placeholder
	})
	var page strings.Builder
	converter.Convert([]byte(source), &page, parser.WithContext(parser.NewContext(parser.WithIDs(anchors{})))) // a Builder cannot fail
	inProse, elsewhere := strings.NewReplacer(typeset...), strings.NewReplacer(verbatim...)
	restored := verbatimOrProse.ReplaceAllStringFunc(page.String(), func(part string) string {
		if part[0] == '<' {
			return elsewhere.Replace(part)
		}
		return inProse.Replace(part)
	})
	return embedPictures(restored, dir, attachments)
}

// embedPictures puts into some HTML the attached and local pictures that it names.
func embedPictures(markup, dir string, attachments map[string]Bundle) string {
	return imageSource.ReplaceAllStringFunc(markup, func(tag string) string {
		groups := imageSource.FindStringSubmatch(tag)
		if picture := embedded(html.UnescapeString(groups[2]+groups[3]+groups[4]), dir, attachments); picture != "" {
			return groups[1] + `"` + html.EscapeString(picture) + `"`
		}
		return tag
	})
}

// embedded returns an attached or local picture as a data URL, or else "".
func embedded(address, dir string, attachments map[string]Bundle) string {
	path, _, _ := strings.Cut(address, "?")
	unescaped, _ := url.PathUnescape(path)
	for _, name := range []string{unescaped, address} {
		if attached, ok := strings.CutPrefix(name, "attachment:"); ok && attachments[attached] != nil {
			return attachments[attached].image()
		}
		if kind := mime.TypeByExtension(filepath.Ext(name)); strings.HasPrefix(kind, "image/") {
			if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				return dataURL(kind, data)
			}
		}
	}
	return ""
}
