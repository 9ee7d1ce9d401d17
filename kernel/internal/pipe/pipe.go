// Package pipe defines GoNB's protocol for rich output, which the built-in
// kernel speaks too: one gob stream each way between a cell's program and its kernel.
package pipe

import (
	"encoding/gob"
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

// Register makes the protocol's types known to gob.
var Register = sync.OnceFunc(func() {
	gob.Register(map[string]any{})
	gob.Register([]any{})
	gob.RegisterName("github.com/janpfeifer/gonb/gonbui/protocol.CommValue", Value{})
})
