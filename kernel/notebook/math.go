package notebook

import (
	_ "embed"
	"encoding/base64"
	"html"
	"regexp"
	"strings"
)

// opener matches what starts mathematics in JupyterLab's Markdown. It also matches,
// so as to pass over them, code and escapes, in which a dollar sign is just that.
var opener = regexp.MustCompile("(?ms)^[ \t>]*```+[^`\n]*$.*?^[ \t>]*```+|^[ \t>]*~~~.*?^[ \t>]*~~~|``[^\n]*?``|`[^`\n]*`|" +
	`\\\\[(\[]|\\begin\{[a-zA-Z]+\*?\}|\\(?:eq)?ref\{[^}\n]*\}|\\\\?\$|\\.|\$\$?`)

var (
	texToken  = regexp.MustCompile(`(?s)\\(?:begin|end)\{[a-zA-Z]+\*?\}|\\\\[)\]]|\\.|[{}$]|\n[ \t]*\n`)
	twoPrices = regexp.MustCompile(`^\$\d[^$]*\$\d`)
)

// replaceMath replaces each formula of some Markdown, with its delimiters.
func replaceMath(source string, replace func(formula string) string) string {
	var result strings.Builder
	for at := opener.FindStringIndex(source); at != nil; at = opener.FindStringIndex(source) {
		start, end := at[0], at[1]
		if length := formulaLength(source[start:], source[start:end]); length > 0 {
			end = start + length
			result.WriteString(source[:start] + replace(source[start:end]))
		} else {
			result.WriteString(source[:end])
		}
		source = source[end:]
	}
	return result.String() + source
}

// formulaLength returns the length of the formula at the start of a text, which
// begins with open, or 0 if there is none. A formula in a line of prose ends with its paragraph at the latest.
func formulaLength(text, open string) int {
	closer := map[string]string{"$": "$", "$$": "$$", `\\(`: `\\)`, `\\[`: `\\]`}[open]
	environment, isEnvironment := strings.CutPrefix(open, `\begin`)
	switch {
	case isEnvironment:
		closer = `\end` + environment
	case strings.HasPrefix(open, `\ref`), strings.HasPrefix(open, `\eqref`):
		return len(open)
	case closer == "", twoPrices.MatchString(text):
		return 0
	}
	depth := 0 // of braces, and of environments with the same name
	for end := len(open); ; {
		at := texToken.FindStringIndex(text[end:])
		if at == nil {
			return 0
		}
		start := end + at[0]
		end += at[1]
		switch token := text[start:end]; {
		case depth == 0 && strings.HasPrefix(text[start:], closer):
			return start + len(closer)
		case token == "{", isEnvironment && token == open:
			depth++
		case token == "}", isEnvironment && token == closer:
			depth = max(depth-1, 0)
		case token[0] == '\n' && (open == "$" || open == `\\(`):
			return 0
		}
	}
}

const mathStart = `<span class="math">`

// mathElement marks TeX, with its delimiters, for [typesetter].
func mathElement(tex string) string {
	if strings.HasPrefix(tex, `\\(`) || strings.HasPrefix(tex, `\\[`) { // doubled for Markdown's sake
		tex = tex[1:len(tex)-2] + tex[len(tex)-1:]
	}
	return mathStart + html.EscapeString(tex) + "</span>"
}

//go:embed mathjax/tex-svg-full.js.gz
var mathJax []byte

// typesetter returns a script that typesets a page's mathematics with no network. Equations are numbered as by amsmath.
func typesetter() string {
	return `<script>(async () => {
self.MathJax = {startup: {elements: ["span.math"]}, tex: {tags: "ams", inlineMath: [["$", "$"], ["\\(", "\\)"]]}, options: {enableMenu: false}};
const bytes = Uint8Array.from(atob("` + base64.StdEncoding.EncodeToString(mathJax) + `"), (c) => c.charCodeAt(0));
new Function(await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text())();
})()</script>`
}
