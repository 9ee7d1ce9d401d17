# JupyterLab for "make lab". Go and its modules are not in here.
name: rdlab
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - jupyterlab=4.6
  - nbconvert=7
  - nbclient
  - jupyter_kernel_test
