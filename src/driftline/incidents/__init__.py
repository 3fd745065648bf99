"""Groups alerts into incidents, and follows each across runs. Nothing here reads a database."""
