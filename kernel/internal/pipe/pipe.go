// Package pipe defines GoNB's protocol for rich output, which the built-in
// kernel speaks too: one gob stream each way between a cell's program and its kernel.
package pipe

import (
	"encoding/gob"
	"html"
	"sync"
)

// The environment variables that name the two pipes.
const (
	ToKernel   = "GONB_PIPE"
	FromKernel = "GONB_PIPE_BACK"
)

// An Output is what a program sends.
type Output struct {
	Data      map[string]any // by MIME type
	Metadata  map[string]any
	DisplayID string // outputs with the same ID replace each other
}

// A Value is a control message. A program sends one in an Output, under
// ValueType; the kernel sends them bare.
type Value struct {
	Address string
	Request bool
	Value   any
}

// A Value addressed to Sync is answered by one addressed to SyncAck once all
// earlier outputs have been published.
const (
	ValueType = "gonb/comm_value"
	Sync      = "#gonbui/sync"
	SyncAck   = "#gonbui/sync_ack"
)

// The built-in kernel sets the variable TakesFailure. It then accepts a string
// under FailureType as the error that the cell ends with.
const (
	TakesFailure = "RDLAB_TAKES_FAILURE"
	FailureType  = "rdlab/failure"
)

// Ending is a key of an output's metadata. The built-in kernel puts the bundle
// under it in the output's place, if the program ends with no further update.
const Ending = "rdlab/ending"

// Warning returns a coloured box around a message.
func Warning(message string) Output {
	return Output{Data: map[string]any{
		"text/plain": "warning: " + message,
		"text/html": `<div class="mathjax_ignore" style="border-left:4px solid #e69f00;background:rgba(230,159,0,.15);padding:6px 10px;white-space:pre-wrap">` +
			`<b>Warning:</b> ` + html.EscapeString(message) + `</div>`,
	}}
}

// Register makes the protocol's types known to gob.
var Register = sync.OnceFunc(func() {
	gob.Register(map[string]any{})
	gob.Register([]any{})
	gob.RegisterName("github.com/janpfeifer/gonb/gonbui/protocol.CommValue", Value{})
})
