name: Toolchain
description: Installs Rust and Node.
inputs:
  targets:
    description: Further Rust targets, separated by spaces.
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v5
      with:
        node-version: 22
    - shell: bash
      env:
        TARGETS: ${{ inputs.targets }}
      run: |
        rustup toolchain install 1.95 --profile minimal --no-self-update
        rustup default 1.95
        for target in $TARGETS; do rustup target add "$target"; done
