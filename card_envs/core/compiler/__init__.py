"""Compiling with Numba: the decorators, the disk cache and intrinsics."""
