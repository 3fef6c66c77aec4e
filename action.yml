name: numport
description: Builds numport once, caches it, and runs it.

inputs:
  arguments:
    description: What follows `numport`, split as a shell would. Without it, the action only builds and fills the cache.
    default: ""
  setup:
    description: native for this architecture, cross for all three under QEMU, or all for gcc 9 too.
    default: native

runs:
  using: composite
  steps:
    - id: key
      shell: bash
      env:
        SETUP: ${{ inputs.setup }}
      run: echo "key=$("$GITHUB_ACTION_PATH/ci/action" key "$SETUP")" >>"$GITHUB_OUTPUT"
    - id: restore
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.key.outputs.key }}
        path: ~/.cache/numport-action
    - if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      env:
        SETUP: ${{ inputs.setup }}
      run: '"$GITHUB_ACTION_PATH/ci/action" build "$SETUP" "$HOME/.cache/numport-action"'
    # It is saved now, since the job fails if the run finds a defect.
    - if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.key.outputs.key }}
        path: ~/.cache/numport-action
    - shell: bash
      env:
        SETUP: ${{ inputs.setup }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        echo "$HOME/.cache/numport-action/native/bin" >>"$GITHUB_PATH"
        "$GITHUB_ACTION_PATH/ci/action" run "$SETUP" "$HOME/.cache/numport-action" "$ARGUMENTS"
