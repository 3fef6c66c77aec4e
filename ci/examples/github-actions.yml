# Copy to .github/workflows/numport.yml, and set the repository variable NUMPORT_GIT_URL.
# It reads ci/matrix.toml of your repository, and ci/known.json if you have one.
name: numport
on: [push, pull_request]
permissions:
  contents: read

jobs:
  cells:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      NUMPORT_GIT_URL: ${{ vars.NUMPORT_GIT_URL }}
      SHARD: ${{ matrix.shard }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git libblis4-pthread libopenblas0-pthread
      - uses: actions/checkout@v4
      - name: Build numport
        run: git clone --depth 1 "$NUMPORT_GIT_URL" /opt/numport && /opt/numport/ci/setup all
      # The merged report gives the verdict, and shows a shard that is missing.
      - name: Run this shard
        run: /opt/numport/build/native/bin/numport matrix ci/matrix.toml --shard "$SHARD/3" --json "shard-$SHARD.json" || test -f "shard-$SHARD.json"
      - run: cp /opt/numport/build/native/bin/numport "numport-$SHARD"
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: |
            shard-*.json
            numport-${{ matrix.shard }}

  report:
    needs: cells
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - name: Merge the shards
        shell: bash
        run: |
          drivers=(shards/numport-*)
          chmod +x "${drivers[0]}"
          baseline=()
          [[ ! -f ci/known.json ]] || baseline=(--baseline ci/known.json)
          status=0
          "${drivers[0]}" report shards/shard-*.json "${baseline[@]}" --json numport.json --html numport.html --markdown summary.md || status=$?
          cat summary.md >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: numport-report
          path: |
            numport.html
            numport.json
