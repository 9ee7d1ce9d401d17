// Package notebook reads and writes Jupyter notebooks (format 4), and renders
// them as HTML pages.
package notebook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A Notebook keeps the metadata it was read with.
type Notebook struct {
	Cells    []Cell         `json:"cells"`
	Metadata map[string]any `json:"metadata"`
	Major    int            `json:"nbformat"`
	Minor    int            `json:"nbformat_minor"`
}

// The types of cell.
const (
	Code     = "code"
	Markdown = "markdown"
	Raw      = "raw"
)

// A Cell is a piece of code with its outputs, or of text.
type Cell struct {
	Attachments map[string]Bundle `json:"attachments,omitempty"`
	Type        string            `json:"cell_type"`
	Count       int               `json:"execution_count,omitempty"` // 0 if it has not run
	ID          string            `json:"id,omitempty"`
	Metadata    map[string]any    `json:"metadata"`
	Outputs     Outputs           `json:"outputs,omitempty"`
	Source      Text              `json:"source"`
}

// Blank reports whether the cell holds only white space.
func (c Cell) Blank() bool { return strings.TrimSpace(string(c.Source)) == "" }

// HasTag reports whether the cell's metadata has the tag.
func (c Cell) HasTag(tag string) bool {
	tags, _ := c.Metadata["tags"].([]any)
	return slices.Contains(tags, any(tag))
}

// fields returns what the format requires of the cell's type, and no more.
func (c Cell) fields() map[string]any {
	fields := map[string]any{"cell_type": c.Type, "metadata": orEmpty(c.Metadata), "source": c.Source.lines()}
	if c.ID != "" {
		fields["id"] = c.ID
	}
	if c.Attachments != nil {
		fields["attachments"] = c.Attachments
	}
	if c.Type == Code {
		outputs := []any{}
		for _, o := range c.Outputs {
			outputs = append(outputs, o.fields())
		}
		fields["outputs"], fields["execution_count"] = outputs, nil
		if c.Count > 0 {
			fields["execution_count"] = c.Count
		}
	}
	return fields
}

func orEmpty(m map[string]any) map[string]any {
	if m == nil {
		return map[string]any{}
	}
	return m
}

// Text is a string that files may store as a list of lines.
type Text string

// UnmarshalJSON accepts both forms.
func (t *Text) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(t))
	}
	var lines []string
	err := json.Unmarshal(data, &lines)
	*t = Text(strings.Join(lines, ""))
	return err
}

func (t Text) lines() []string { return slices.AppendSeq([]string{}, strings.Lines(string(t))) }

// Parse reads a Go notebook.
func Parse(data []byte) (*Notebook, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var nb Notebook
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&nb); err != nil {
		return nil, fmt.Errorf("not a notebook: %w", err)
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return nil, fmt.Errorf("not a notebook: more text follows it, from byte %d", decoder.InputOffset())
	}
	if nb.Major != 4 {
		return nil, fmt.Errorf("not a notebook in format 4 (its nbformat is %d)", nb.Major)
	}
	nb.Metadata = orEmpty(nb.Metadata)
	spec, _ := nb.Metadata["kernelspec"].(map[string]any)
	if language, _ := spec["language"].(string); language != "" && !strings.EqualFold(language, "go") {
		return nil, fmt.Errorf("the notebook's language is %s, not Go", language)
	}
	for i, c := range nb.Cells {
		if c.Type != Code && c.Type != Markdown && c.Type != Raw {
			return nil, fmt.Errorf("cell %d has the unknown type %q", i+1, c.Type)
		}
	}
	return &nb, nil
}

// JSON returns the notebook's file, laid out as Jupyter does.
func (nb *Notebook) JSON() ([]byte, error) {
	cells := []any{}
	for _, c := range nb.Cells {
		cells = append(cells, c.fields())
	}
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(map[string]any{"cells": cells, "metadata": orEmpty(nb.Metadata), "nbformat": nb.Major, "nbformat_minor": nb.Minor})
	return file.Bytes(), err
}

// MakeStatic keeps of the outputs only what shows without scripts: text, tables
// and pictures. It also drops what progress bars left behind.
func (nb *Notebook) MakeStatic() {
	for i := range nb.Cells {
		c := &nb.Cells[i]
		c.Outputs = slices.DeleteFunc(c.Outputs, func(o Output) bool { return o.Transient.DisplayID != "" })
		for _, o := range c.Outputs {
			for mime := range o.Data {
				scripted := mime == "text/html" && (o.Data["image/png"] != nil || strings.Contains(o.Data.Text(mime), "<script"))
				if scripted || mime == "text/javascript" || strings.HasPrefix(mime, "application/") {
					delete(o.Data, mime)
				}
			}
		}
	}
}

// Print writes the text of all outputs.
func (nb *Notebook) Print(stdout, stderr io.Writer) {
	for _, c := range nb.Cells {
		for _, o := range c.Outputs {
			w := stdout
			if o.Name == "stderr" || o.Type == "error" {
				w = stderr
			}
			fmt.Fprintln(w, strings.TrimSuffix(o.Plain(), "\n"))
		}
	}
}
