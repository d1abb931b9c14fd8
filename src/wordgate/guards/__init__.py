"""The guards: their configuration, results and combinations. Matching is in wordgate._core."""
