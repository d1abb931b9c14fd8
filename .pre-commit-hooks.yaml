- id: wordgate
  name: wordgate
  description: Refuse a commit whose files hold a listed word.
  # As text, since a repository's JSON often has comments. Escapes still hide nothing.
  entry: wordgate scan --format text
  args: [--builtin, en]
  language: python
  types: [text]
  require_serial: true
