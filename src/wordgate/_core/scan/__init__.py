"""The scanner: prefilters in front of an Aho-Corasick automaton."""
