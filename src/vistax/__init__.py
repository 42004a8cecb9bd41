"""Learn which image categories resemble each other, and use that to classify faster."""

from vistax import numba_cache

numba_cache.install()
