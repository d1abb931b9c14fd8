"""Word lists: the built-in ones, and the files that people keep. They know no guard."""
