"""Reading a str in place, and folding its characters."""
