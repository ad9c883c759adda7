- id: credence
  name: Credence context gate
  description: Fail unless a reviewer signed all the context that agents load.
  entry: credence scan --strict
  # `language: rust` would build without Cargo.lock. This runs pip, and pyproject.toml locks that build.
  language: python
  pass_filenames: false
  always_run: true

- id: credence-system
  name: Credence context gate
  description: The same check, with the `credence` that is already installed.
  entry: credence scan --strict
  language: system
  pass_filenames: false
  always_run: true
