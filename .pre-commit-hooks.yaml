# All run always: a hook filtered by `files:` would be skipped when a memory file is deleted.
- id: gitmemory
  name: gitmemory
  description: Refuse a commit or a push that breaks the write discipline of an agent's memory.
  entry: python -E -P -m gitmemory.cli.hook pre-commit
  language: python
  stages: [pre-commit, pre-push, manual]
  always_run: true
  pass_filenames: false
  verbose: true
- id: gitmemory-commit-msg
  name: gitmemory (with the commit message)
  description: The rules that need the message, such as the Charter-Change trailer. Also judges merges.
  entry: python -E -P -m gitmemory.cli.hook commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
- id: gitmemory-prepare-commit-msg
  name: gitmemory (a run's trailers)
  description: Name the run that makes a commit. Git runs this stage even under --no-verify.
  entry: python -E -P -m gitmemory.cli.hook prepare-commit-msg
  language: python
  stages: [prepare-commit-msg]
  always_run: true
