package syntax

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// quotes pairs each opening quotation mark with its closing one.
var quotes = map[rune]string{'"': `"`, '“': "”"}

// quoted reads a text in quotation marks, which has no escapes.
func (s *scanner) quoted(at Position, rest string) int {
	r, size := utf8.DecodeRuneInString(rest)
	text, _, closed := strings.Cut(rest[size:], quotes[r])
	if !closed || strings.Contains(text, `"`) {
		at.Failf("this quotation mark is never closed; a file is named as in data g(t) = \"inlet.csv\"")
	}
	s.add(at, textToken, `"`+text+`"`)
	return size + len(text) + len(quotes[r])
}

// parameters reads any (x, y) after the name of a table.
func (p *parser) parameters() (names []string) {
	const wanted = "the names of the arguments, as in data D(x) = ..."
	if !p.accept("(") {
		return nil
	}
	for names == nil || p.accept(",") {
		if p.peek(0).kind != nameToken {
			p.unexpected(wanted)
		}
		names = append(names, p.take().text)
	}
	p.expect(")", wanted)
	return names
}

// file reads the name of a table's file, and the content in base 64 that printing puts after it.
func (p *parser) file(s Statement) Statement {
	s.File = strings.Trim(p.take().text, `"`)
	if s.Params == nil || s.File == "" {
		s.Failf("a file gives a function; write it as in data %s(x) = \"table.csv\"", s.Name)
	}
	if p.peek(0).kind == textToken {
		content := p.take()
		bytes, err := base64.StdEncoding.DecodeString(strings.Trim(content.text, `"`))
		if err != nil || len(bytes) == 0 {
			content.Failf("only the file's content, in base 64, can follow its name; remove this")
		}
		s.Content = string(bytes)
	}
	return s
}

// source returns the text that [parser.file] reads.
func (s Statement) source() string {
	if s.Content == "" {
		return `"` + s.File + `"`
	}
	return `"` + s.File + `" "` + base64.StdEncoding.EncodeToString([]byte(s.Content)) + `"`
}
