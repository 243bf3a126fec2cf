- id: deck-git
  name: deck-git lint
  description: Refuses a commit whose Deck workflows would fail on site.
  entry: deck-git hook framework
  language: python
  # The file names only tell `run --all-files` from `run`. A commit that only deletes has none.
  files: (^|/)workflows/
  always_run: true
  require_serial: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
