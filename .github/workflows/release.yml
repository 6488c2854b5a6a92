# On a tag such as v0.2.0: tests and packages each platform, and attaches the files to a draft release.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check that the tag is the crate's version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" <(sed '/^\[dependencies\]/q' Cargo.toml)
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - if: runner.os != 'Windows'
        run: cargo test --locked
      # The end-to-end tests need Unix to run on.
      - if: runner.os == 'Windows'
        run: cargo test --locked --lib
      - run: .ci/package packages dist
      - name: Install what was built, and play a match
        run: PACKAGES=packages .ci/installs wheel archive
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: packages
          if-no-files-found: error

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Attach the files to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.whl *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- *
