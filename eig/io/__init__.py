"""Documents from files, and to files."""

from eig.io.reading import read
from eig.io.writing import write

__all__ = ["read", "write"]
