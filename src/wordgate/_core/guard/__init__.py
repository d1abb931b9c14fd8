"""What every guard is built on, and the rules of the word, token and tone guards."""
