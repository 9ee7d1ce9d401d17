"""Jupyter's own checks of a kernel, for the installed kernelspec."""

import unittest

import jupyter_kernel_test


class Conformance(jupyter_kernel_test.KernelTests):
    kernel_name = "rdlab"
    language_name = "go"
    file_extension = ".go"
    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "note")'
    code_generate_error = "missing()"
    code_inspect_sample = "strings.Repeat"
    code_display_data = ({"code": 'display.HTML("<b>bold</b>")', "mime": "text/html"},)
    completion_samples = ({"text": "fmt.Printl", "matches": {"Println"}},)
    complete_code_samples = ("1 + 1", "func f() {\n}", "%list")
    incomplete_code_samples = ("func f() {", "var s = `text", "%%")


if __name__ == "__main__":
    unittest.main()
