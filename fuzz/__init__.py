"""Fuzz targets. Each module has `SEEDS`, and a `check(data)` that raises on a fault."""
