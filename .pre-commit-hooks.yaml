- id: credence
  name: Credence context gate
  description: Fail unless a reviewer signed all the context that agents load.
  entry: credence scan --strict
  language: rust
  pass_filenames: false
  always_run: true

- id: credence-system
  name: Credence context gate
  description: The same check, with the `credence` that is already installed.
  entry: credence scan --strict
  language: system
  pass_filenames: false
  always_run: true
