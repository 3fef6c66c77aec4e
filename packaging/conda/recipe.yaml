# Builds this checkout: rattler-build build --recipe packaging/conda --output-dir DIR
package:
  name: numport
  version: 0.2.0

source:
  path: ../..

build:
  script: |
    cmake -S . -B out -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2 \
      -DCMAKE_INSTALL_PREFIX="$PREFIX" -DBUILD_TESTING=OFF -DNUMPORT_STATIC=OFF
    cmake --build out --target numport-programs --parallel "$CPU_COUNT"
    cmake --install out

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.25
    - ninja
  host:
    - bzip2
    - cli11
    - elfutils
    - fmt
    - liblzma-devel
    - nlohmann_json
    - pugixml
    - tomlplusplus
    - utfcpp
    - zlib
    - zstd

tests:
  - requirements:
      run:
        - libopenblas
    script:
      - numport run --blas "$PREFIX/lib/libopenblas.so.0" --level quick --filter 'blas/exact/dgemm,lapack/options/dgetrf'

about:
  summary: Tests BLAS, LAPACK, OpenMP, MPI, gloo and CUDA installations
  license: MIT
  license_file:
    - LICENSE
    - NOTICE.md
