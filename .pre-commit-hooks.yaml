- id: wordgate
  name: wordgate
  description: Refuse a commit whose files hold a listed word.
  # As text, since a repository's JSON often has comments. Escapes still hide nothing.
  entry: wordgate scan --format text
  # The last item ends the options, so that a file's name may begin with a dash.
  args: [--builtin, en, --]
  language: python
  types: [text]
  require_serial: true
