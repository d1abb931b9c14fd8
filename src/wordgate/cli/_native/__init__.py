"""The compiled readers of `wordgate scan`."""
