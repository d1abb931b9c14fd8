"""The gateway's compiled code: it walks JSON and frames events, and knows no provider."""
