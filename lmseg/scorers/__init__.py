"""The models that score a lattice, each as flat arrays and the kernels that read them."""
