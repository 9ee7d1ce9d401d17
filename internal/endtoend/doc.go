// Package endtoend tests the rdlab program as its users meet it: the notebooks,
// the examples in the manual, JupyterLab, and each way to install it.
package endtoend
