// Package wire is Jupyter's messaging protocol, version 5.3, over ZeroMQ.
package wire

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/go-zeromq/zmq4"
)

// Version is that of the protocol.
const Version = "5.3"

// Quiet keeps a socket from logging peers that come and go.
var Quiet = zmq4.WithLogger(log.New(io.Discard, "", 0))

// A Connection is the content of a connection file.
type Connection struct {
	Transport string `json:"transport"`
	IP        string `json:"ip"`
	Shell     int    `json:"shell_port"`
	Control   int    `json:"control_port"`
	IOPub     int    `json:"iopub_port"`
	Stdin     int    `json:"stdin_port"`
	Heartbeat int    `json:"hb_port"`
	Scheme    string `json:"signature_scheme"`
	Key       string `json:"key"`
}

// NewConnection picks a key, and sockets in a private folder, where no other
// user can listen in. If its name is too long for that it picks loopback ports.
func NewConnection(dir string) (Connection, error) {
	c := Connection{"ipc", filepath.Join(dir, "socket"), 1, 2, 3, 4, 5, "hmac-sha256", rand.Text()}
	if len(c.IP) < 100 {
		return c, nil
	}
	c.Transport, c.IP = "tcp", "127.0.0.1"
	for _, port := range []*int{&c.Shell, &c.Control, &c.IOPub, &c.Stdin, &c.Heartbeat} {
		listener, err := net.Listen("tcp", c.IP+":0")
		if err != nil {
			return c, err
		}
		defer listener.Close()
		*port = listener.Addr().(*net.TCPAddr).Port
	}
	return c, nil
}

// ReadConnection reads a connection file.
func ReadConnection(path string) (Connection, error) {
	var c Connection
	text, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(text, &c); err != nil {
		return c, fmt.Errorf("%s is not a connection file: %w", path, err)
	}
	if c.Key != "" && c.Scheme != "hmac-sha256" {
		return c, fmt.Errorf("%s: the signature scheme is %q, not hmac-sha256", path, c.Scheme)
	}
	return c, nil
}

// Endpoint returns the ZeroMQ address of one of the connection's ports.
func (c Connection) Endpoint(port int) string {
	if c.Transport == "ipc" {
		return fmt.Sprintf("ipc://%s-%d", c.IP, port)
	}
	return "tcp://" + net.JoinHostPort(c.IP, strconv.Itoa(port))
}

// A Header identifies a message.
type Header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// A Message is one that was received.
type Message struct {
	Header, Parent Header
	Content        json.RawMessage

	route     [][]byte // back to the sender
	rawHeader []byte
}

// A Channel is a socket whose messages are signed.
type Channel struct {
	zmq4.Socket
	Key, Session string
}

var delimiter = []byte("<IDS|MSG>")

func (c Channel) sign(parts [][]byte) []byte {
	if c.Key == "" {
		return nil
	}
	mac := hmac.New(sha256.New, []byte(c.Key))
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

// Send sends a message, in answer to parent unless that is nil, and returns its ID.
func (c Channel) Send(parent *Message, kind string, content any) (string, error) {
	body, err := json.Marshal(content)
	if err != nil {
		return "", err
	}
	id := rand.Text()
	header, _ := json.Marshal(Header{id, kind, c.Session, "rdlab", time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), Version})
	parent = cmp.Or(parent, &Message{rawHeader: []byte("{}")})
	route := parent.route
	if c.Type() == zmq4.Pub {
		route = [][]byte{[]byte(kind)} // the topic
	}
	parts := [][]byte{header, parent.rawHeader, []byte("{}"), body}
	return id, c.SendMulti(zmq4.NewMsgFrom(slices.Concat(route, [][]byte{delimiter, c.sign(parts)}, parts)...))
}

// Receive returns the next message. It drops those that are malformed or wrongly signed.
func (c Channel) Receive() (*Message, error) {
	for {
		raw, err := c.Recv()
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(raw.Frames, func(frame []byte) bool { return bytes.Equal(frame, delimiter) })
		if at < 0 || len(raw.Frames) < at+6 {
			continue
		}
		signature, parts := raw.Frames[at+1], raw.Frames[at+2:at+6]
		m := &Message{Content: parts[3], route: raw.Frames[:at], rawHeader: parts[0]}
		if hmac.Equal(signature, c.sign(parts)) &&
			json.Unmarshal(parts[0], &m.Header) == nil && json.Unmarshal(parts[1], &m.Parent) == nil {
			return m, nil
		}
	}
}
