name: benchvet
description: Race a pull request's benchmarks against its base, gate on the result, and comment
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
    description: The project's folder. Without a benchmarks.ini there, the benchmarks are found.
    default: .
  shard:
    description: I/N runs one shard, and does not fail. `all`, in a job that needs those, judges them.
    default: ''
  allow-undecided:
    description: With `true`, a gate that is undecided for lack of evidence does not fail the job
    default: 'false'
  comment:
    description: With `true`, it keeps one comment on the pull request up to date, if it is allowed to
    default: 'true'
  artifact:
    description: The name of the artifact that keeps the report and the history. Each has its comment.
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

    # A step of its own, so that the token is not in the environment of builds and benchmarks.
    - name: Comment on the pull request
      if: >-
        !cancelled() && inputs.comment == 'true' && github.event.pull_request.number
        && steps.suite.outputs.folder != '' && (inputs.shard == '' || inputs.shard == 'all')
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        GH_ENTERPRISE_TOKEN: ${{ github.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        RESULT_FOLDER: ${{ steps.suite.outputs.folder }}
        INPUT_ARTIFACT: ${{ inputs.artifact }}
      run: '"$GITHUB_ACTION_PATH/packaging/action" comment'
