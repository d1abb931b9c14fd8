plugins:
  - name: word-filter
    type: guardrail
    stage: before_request
    enabled: true
    config:
      blocked_words: [password, secret]

  - name: word-filter
    stage: after_request
    config:
      blocked_words: [project falcon]
