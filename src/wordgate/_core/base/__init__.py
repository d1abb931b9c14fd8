"""Raw memory, and the choice of vector kernels."""
