# Copy into .gitlab-ci.yml, and set the variable NUMPORT_GIT_URL.
# It reads ci/matrix.toml of your repository, and ci/known.json if you have one.
numport-cells:
  image: debian:12
  parallel: 3
  script:
    - apt-get update
    - apt-get install -y --no-install-recommends ca-certificates git libblis4-pthread libopenblas0-pthread
    - git clone --depth 1 "$NUMPORT_GIT_URL" /opt/numport
    - /opt/numport/ci/setup all
    - mkdir -p shards && cp /opt/numport/build/native/bin/numport shards/
    # The merged report gives the verdict, and shows a shard that is missing.
    - >
      /opt/numport/build/native/bin/numport matrix ci/matrix.toml --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
      --json "shards/$CI_NODE_INDEX.json" || test -f "shards/$CI_NODE_INDEX.json"
  artifacts:
    paths: [shards]

numport-report:
  image: debian:12
  needs: [numport-cells]
  when: always
  script:
    - if test -f ci/known.json; then set -- --baseline ci/known.json; fi
    - shards/numport report shards/*.json "$@" --json numport.json --html numport.html --junit numport.xml
  artifacts:
    when: always
    paths: [numport.html, numport.json]
    reports:
      junit: numport.xml
