- id: samehand-gate
  name: samehand gate
  description: Gate prose against a voice's band. Give args such as [--voice, NAME].
  entry: samehand gate
  language: python
  types_or: [markdown, plain-text]
  require_serial: true
