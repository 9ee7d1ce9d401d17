# The peers that "make bench" times.
name: rdlab-peers
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - jaxlib=0.10.2=cpu*
  - jax=0.10.2
  - optax
  - scipy
  - py-pde=0.60
