package notebook_test

import (
	"log"
	"os"

	"github.com/rdlab-go/rdlab/kernel/notebook"
)

func ExampleParse() {
	nb, err := notebook.Parse([]byte(`{"nbformat": 4, "cells": [{"cell_type": "code", "source": "%%\nfmt.Println(42)",
		"outputs": [{"output_type": "stream", "name": "stdout", "text": "42\n"}]}]}`))
	if err != nil {
		log.Fatal(err)
	}
	nb.Print(os.Stdout, os.Stderr)
	// Output: 42
}
