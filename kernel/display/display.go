// Package display shows rich output, warnings and progress from a notebook
// cell, under GoNB or the built-in kernel. Outside a notebook it falls back to
// plain text. It depends on the standard library only, and is safe for
// concurrent use.
package display

import (
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"os/signal"

	"github.com/rdlab-go/rdlab/kernel/internal/pipe"
)

// InNotebook reports whether this program is a notebook cell.
func InNotebook() bool { return os.Getenv(pipe.ToKernel) != "" }

// Show displays one output, given in several forms by MIME type; the front end
// picks the richest it knows. A form is a string, a []byte for binary types, or
// nested map[string]any and []any for JSON types. Outside a notebook, Show
// prints the "text/plain" form, if there is one.
func Show(bundle map[string]any) { ShowWithMetadata(bundle, nil) }

// ShowWithMetadata is [Show] with Jupyter's output metadata, such as
// {"image/png": {"width": 640}}.
func ShowWithMetadata(bundle, metadata map[string]any) {
	if InNotebook() {
		send(pipe.Output{Data: bundle, Metadata: metadata})
	} else if text, ok := bundle["text/plain"]; ok {
		fmt.Println(text)
	}
}

// HTML displays markup as it is. Escape any text that goes into it.
func HTML(markup string) { Show(map[string]any{"text/html": markup, "text/plain": markup}) }

// Markdown displays Markdown, with mathematics between dollar signs.
func Markdown(text string) { Show(map[string]any{"text/markdown": text, "text/plain": text}) }

// Warn shows a warning that is hard to miss: a coloured box in a notebook, and
// a line on standard error elsewhere.
func Warn(message string) {
	text := "warning: " + message
	if !InNotebook() {
		fmt.Fprintln(os.Stderr, text)
		return
	}
	Show(map[string]any{
		"text/plain": text,
		"text/html": `<div style="border-left:4px solid #e69f00;background:rgba(230,159,0,.15);padding:6px 10px;white-space:pre-wrap">` +
			`<b>Warning:</b> ` + html.EscapeString(message) + `</div>`,
	})
}

// Fail ends a cell with err as its one message, without a stack trace. Outside
// a notebook it panics with err.
func Fail(err error) {
	if !InNotebook() {
		panic(err)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if os.Getenv(pipe.TakesFailure) != "" {
		Show(map[string]any{pipe.FailureType: err.Error()})
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(1)
}

// Interruptible returns a context for work that was given none. In a notebook
// the stop button cancels it; elsewhere signals keep their usual effect. Call
// the second result when the work is over.
func Interruptible() (context.Context, context.CancelFunc) {
	if InNotebook() {
		return signal.NotifyContext(context.Background(), os.Interrupt)
	}
	return context.WithCancel(context.Background())
}
