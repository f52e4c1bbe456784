# Everything that ./dev needs, for users without root.
name: assay
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.22
  - ninja
  - make
  - pkg-config
  - hdf5>=1.10.8
  - libhwy
  - cli11
  - fmt
  - nlohmann_json
  - tomlplusplus
  - libdeflate
  - zstd
  - blosc
  # Tests, benchmarks and the demo
  - gtest
  - rapidcheck
  - benchmark
  - python
  - h5py
  - pytest
  - time
