"""KeywordFilter's rule and its prefilter."""
