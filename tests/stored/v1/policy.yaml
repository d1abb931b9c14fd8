plugins:
  - name: word-filter
    type: guardrail
    stage: before_request
    enabled: true
    mode: block
    paths: ["*/chat/completions"]
    config:
      blocked_words: [Password, "${WORDGATE_STORED_WORD}", no]
      words_file: words.txt
      case_sensitive: true
      normalize: false
  - name: keyword-filter
    stage: after_request
    config:
      words: [secret]
      words_file: words.txt
      allow: [secret santa]
      disguises: false
  - name: profanity-filter
    stage: after_request
    mode: monitor
    config:
      custom_bad_words: [drat]
      words_file: tokens.txt
      case_sensitive: true
  - name: tone-validator
    stage: after_request
    config:
      allowed_tones: [professional, neutral]
  - name: word-filter
    stage: before_request
    enabled: false
    config:
      blocked_words: [hello]
  - name: rate-limit
    stage: before_request
max_request_bytes: 4096
max_response_bytes: 65536
pass_through: ["/v1/files*"]
skip_fields: [thought_signature]
