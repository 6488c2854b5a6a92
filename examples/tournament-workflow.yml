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
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: cargo install --locked --path tools/referee --root .
      - uses: actions/upload-artifact@v4
        with:
          name: referee
          path: bin/referee

  play:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: referee
          path: bin
      # The run's number stays the same when a failed job is run again.
      - name: Play one shard
        run: |
          chmod +x bin/referee
          bin/referee tournament --roster roster.toml --seed "$GITHUB_RUN_NUMBER" \
            --shard "$SHARD/$SHARDS" --record "shard-$SHARD.jsonl"
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.jsonl
          overwrite: true

  report:
    needs: play
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Merge the shards
        run: |
          chmod +x referee
          ./referee report shard-*.jsonl --html results.html --format markdown |
            tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: results
          path: results.html
          overwrite: true
