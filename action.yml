name: referee
description: Installs referee, runs it, and writes its results to the job summary.
inputs:
  args:
    description: >-
      The arguments. Quotes group words, but no shell reads them, so nothing is expanded.
      Without any, the action only puts referee on the PATH.
    default: ""
  working-directory:
    description: The folder to run it in.
    default: .
outputs:
  exit-code:
    description: referee's exit code. The step fails unless it is 0.
    value: ${{ steps.run.outputs.exit-code }}
runs:
  using: composite
  steps:
    - id: locate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/locate"'
    - id: cache
      uses: actions/cache/restore@v6
      with:
        key: ${{ steps.locate.outputs.key }}
        path: ${{ steps.locate.outputs.folder }}
    - id: install
      shell: bash
      env:
        REFEREE_FOLDER: ${{ steps.locate.outputs.folder }}
        REFEREE_REPOSITORY: ${{ github.action_repository }}
        REFEREE_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/action/install"'
    # Now, since a cache is not saved at the end of a job that has failed.
    - if: steps.install.outputs.is-new == 'true'
      uses: actions/cache/save@v6
      with:
        key: ${{ steps.locate.outputs.key }}
        path: ${{ steps.locate.outputs.folder }}
    - id: run
      if: inputs.args != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        REFEREE_ARGS: ${{ inputs.args }}
      run: '"$GITHUB_ACTION_PATH/action/run"'
