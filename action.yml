name: benchvet
description: Race a pull request against its base with benchmarks.ini, and gate on the result
branding:
  icon: activity
  color: green

inputs:
  base:
    description: The branch or commit to race against. If empty, the checkout is measured as it is.
    default: ${{ github.base_ref || github.event.merge_group.base_sha }}
  arguments:
    description: More options and section names for `benchvet suite`, quoted as in a shell
    default: ''
  working-directory:
    description: The folder that has benchmarks.ini
    default: .
  shard:
    description: I/N runs one shard. `all`, in a job that needs those, judges them as one.
    default: ''
  allow-undecided:
    description: With `true`, a gate that is undecided for lack of evidence does not fail the job
    default: 'false'
  artifact:
    description: The name of the artifact that keeps the report and the history
    default: benchvet

outputs:
  status:
    description: benchvet's exit status, which is 0 for a pass, 1 for worse and 3 for undecided
    value: ${{ steps.suite.outputs.status }}
  folder:
    description: The folder that has comment.md, report.html and history.db
    value: ${{ steps.suite.outputs.folder }}

runs:
  using: composite
  steps:
    - name: Build benchvet
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action" install'

    - name: Fetch the shards
      if: inputs.shard == 'all'
      uses: actions/download-artifact@v4
      with:
        pattern: ${{ inputs.artifact }}-shard-*
        path: ${{ runner.temp }}/${{ inputs.artifact }}-shards

    - name: Run the suite
      id: suite
      shell: bash
      working-directory: ${{ inputs.shard == 'all' && '.' || inputs.working-directory }}
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_ALLOW_UNDECIDED: ${{ inputs.allow-undecided }}
        INPUT_ARTIFACT: ${{ inputs.artifact }}
      run: '"$GITHUB_ACTION_PATH/packaging/action" suite'

    - name: Keep the report and the history
      if: always() && steps.suite.outputs.folder != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.suite.outputs.artifact }}
        path: ${{ steps.suite.outputs.folder }}
        overwrite: true
