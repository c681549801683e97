name: gitmemory audit
description: Judge each commit to an agent's memory, and annotate what breaks the write discipline.
inputs:
  range:
    description: The commits to judge, such as main..HEAD. By default, those of the push or the pull request.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    - id: install
      name: Install gitmemory
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/gitmemory"
        scripts=$RUNNER_TEMP/gitmemory/bin
        [ "$RUNNER_OS" != Windows ] || scripts=$RUNNER_TEMP/gitmemory/Scripts
        "$scripts/pip" install --quiet "$GITHUB_ACTION_PATH"
        echo "program=$scripts/gitmemory" >> "$GITHUB_OUTPUT"
    - name: Sum up what the pull request does to the memory
      if: github.event.pull_request
      shell: bash
      env:
        GITMEMORY: ${{ steps.install.outputs.program }}
        BASE: ${{ github.event.pull_request.base.sha }}
      run: |
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --unshallow origin "$(git rev-parse HEAD)"
        fi
        git cat-file -e "$BASE^{commit}" 2>/dev/null || git fetch --quiet origin "$BASE"
        "$GITMEMORY" diff --format markdown -- "$BASE...HEAD" >> "$GITHUB_STEP_SUMMARY" ||
          echo "::warning::The change to the memory could not be summed up."
    - name: Audit
      shell: bash
      env:
        GITMEMORY: ${{ steps.install.outputs.program }}
        RANGE: ${{ inputs.range }}
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
        DELETED: ${{ github.event.deleted }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        audit() { "$GITMEMORY" audit --no-cache --format github "$@"; }
        obtain() { git cat-file -e "$1^{commit}" 2>/dev/null || git fetch --quiet origin "$1"; }

        if [ -z "$RANGE" ] && [ "${DELETED:-}" = true ]; then
          echo "This push only deleted a branch or a tag, so there is nothing to audit."
          exit
        fi
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --unshallow origin "$(git rev-parse HEAD)"
        fi
        if [ -n "$RANGE$BASE" ]; then
          [ -n "$RANGE" ] || obtain "$BASE"
          audit -- "${RANGE:-$BASE..HEAD}"
          exit
        elif [ -z "$BEFORE" ]; then
          audit
          exit
        fi

        default=${DEFAULT_BRANCH:-$(git ls-remote --symref origin HEAD | sed -n 's|^ref: refs/heads/\(.*\)\tHEAD|\1|p')}
        pushed=${GITHUB_REF:-$(git symbolic-ref --quiet HEAD || echo "refs/heads/$default")}
        if git fetch --quiet --no-tags origin "+refs/heads/$default:refs/remotes/origin/$default"; then
          git remote set-head origin "$default"
        else
          echo "::warning::The default branch could not be fetched, so its commits may be judged too."
        fi
        if [ -n "${BEFORE//0/}" ]; then
          obtain "$BEFORE" || true  # the audit says so, where a missing tip matters
        fi
        audit --ref "$pushed" --was "$BEFORE"
