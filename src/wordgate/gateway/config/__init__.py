"""Reads a policy file or mapping into rules, or says what is wrong with it."""
