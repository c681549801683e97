# All run always: a hook filtered by `files:` would be skipped when a memory file is deleted.
- id: gitmemory
  name: gitmemory
  description: Refuse a commit or a push that breaks the write discipline of an agent's memory.
  entry: python -E -P -m gitmemory.cli.hook pre-commit
  language: python
  stages: [pre-commit, prepare-commit-msg, commit-msg, pre-push, manual]
  always_run: true
  pass_filenames: false
  verbose: true
- id: gitmemory-commit-msg
  name: gitmemory (with the commit message)
  description: Only the commit-msg stage of the gitmemory hook.
  entry: python -E -P -m gitmemory.cli.hook pre-commit gitmemory-commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
  pass_filenames: false
  verbose: true
- id: gitmemory-prepare-commit-msg
  name: gitmemory (a run's trailers)
  description: Only the prepare-commit-msg stage of the gitmemory hook.
  entry: python -E -P -m gitmemory.cli.hook pre-commit gitmemory-prepare-commit-msg
  language: python
  stages: [prepare-commit-msg]
  always_run: true
  pass_filenames: false
