extends: default
rules:
  document-start: disable
  line-length: {max: 120}
  truthy: {check-keys: false}  # a workflow's `on`
