# Copy to .github/workflows/numport.yml, and set the repository variable NUMPORT_REPOSITORY to OWNER/NAME.
# It reads ci/matrix.toml of your repository, and ci/known.json if you have one.
name: numport
on: [push, pull_request]
permissions:
  contents: read

jobs:
  # This fills the cache, so that no other job builds.
  build:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.NUMPORT_REPOSITORY }}
          path: .numport
      - uses: ./.numport
        with:
          setup: all

  cells:
    needs: build
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends libblis4-pthread libopenblas0-pthread
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.NUMPORT_REPOSITORY }}
          path: .numport
      # The merged report gives the verdict, and shows a shard that is missing.
      - uses: ./.numport
        continue-on-error: true
        with:
          setup: all
          arguments: matrix ci/matrix.toml --shard ${{ matrix.shard }}/3 --json shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json
          if-no-files-found: error

  report:
    needs: cells
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.NUMPORT_REPOSITORY }}
          path: .numport
      - uses: ./.numport
        with:
          setup: all
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - name: Merge the shards
        shell: bash
        run: |
          baseline=()
          [[ ! -f ci/known.json ]] || baseline=(--baseline ci/known.json)
          status=0
          numport report shards/shard-*.json "${baseline[@]}" --json numport.json --html numport.html --markdown summary.md || status=$?
          cat summary.md >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: numport-report
          path: |
            numport.html
            numport.json
