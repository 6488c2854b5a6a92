# Plays a tournament on three GitHub Actions runners, and merges their records.
# Copy it to .github/workflows/ in a repository with roster.toml, and referee under tools/referee.
name: Tournament
on: workflow_dispatch
permissions:
  contents: read
defaults:
  run:
    shell: bash # Sets pipefail, so that tee keeps the exit code.
jobs:
  # Fills the cache, so that the other jobs need not each build referee.
  install:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      - uses: ./tools/referee

  play:
    needs: install
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      # The run's number stays the same when a failed job is run again.
      - uses: ./tools/referee
        with:
          args: >-
            tournament --roster roster.toml --seed ${{ github.run_number }}
            --shard ${{ matrix.shard }}/${{ strategy.job-total }}
            --record shard-${{ matrix.shard }}.jsonl
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.jsonl
          overwrite: true

  report:
    needs: play
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
      # Without args the action only installs, which leaves the * to a shell.
      - uses: ./tools/referee
      - name: Merge the shards
        run: |
          referee report shard-*.jsonl --html results.html --format markdown |
            tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: results
          path: results.html
          overwrite: true
