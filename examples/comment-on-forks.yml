# Copy this to .github/workflows/ on the default branch. It comments on pull requests from forks,
# whose own workflow gets no permission to.
#
# This job can write, and the fork controls all of the artifact. So it checks nothing out, unpacks
# nothing to disk, asks GitHub which pull request it is, and quotes the result as plain text.
name: benchvet's comment
on:
  workflow_run:
    workflows: [benchmarks] # the `name` of the workflow that uses the action
    types: [completed]
permissions:
  actions: read
  pull-requests: write
jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request'
      && github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          ARTIFACT: benchvet # the action's input `artifact`
          RUN: ${{ github.event.workflow_run.id }}
          HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
          HEAD_BRANCH: ${{ github.event.workflow_run.head_branch }}
          HEAD_REPOSITORY: ${{ github.event.workflow_run.head_repository.full_name }}
        run: |
          repo=repos/$GITHUB_REPOSITORY
          export MARK="<!-- benchvet: $ARTIFACT -->"
          first() { gh api --paginate "$1" --jq "$2" | sed -n 1p; }

          # There is none if a later push has replaced this commit.
          number=$(first "$repo/pulls?state=open&per_page=100" '.[] | select(.head.sha == env.HEAD_SHA
            and .head.ref == env.HEAD_BRANCH and .head.repo.full_name == env.HEAD_REPOSITORY) | .number')
          artifact=$(first "$repo/actions/runs/$RUN/artifacts" '.artifacts[] | select(.name == env.ARTIFACT) | .id')
          [[ -n $number && -n $artifact ]] || exit 0

          gh api "$repo/actions/artifacts/$artifact/zip" >artifact.zip
          {
            printf '%s\n\n' "$MARK"
            printf "What the fork's [own run](%s) reports of %s:\n\n" \
              "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$RUN" "$HEAD_SHA"
            # Indented lines are code, in which no link, mention or HTML works.
            head -c 10000 <(unzip -p artifact.zip comment.md) | tr -d '\000-\011\013-\037' |
              sed -n '/^<details/,$!s/^/    /p'
          } >body.md

          id=$(first "$repo/issues/$number/comments" '.[] | select(.user.login == "github-actions[bot]"
            and (.body | startswith(env.MARK))) | .id')
          if [[ -n $id ]]; then
            gh api --silent --method PATCH "$repo/issues/comments/$id" --field body=@body.md
          else
            gh api --silent --method POST "$repo/issues/$number/comments" --field body=@body.md
          fi
