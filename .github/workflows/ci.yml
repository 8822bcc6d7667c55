name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - run: .ci/run
      - run: make api
      - uses: actions/upload-artifact@v4
        with:
          name: api-reference
          path: build/api

  wheels:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install build cibuildwheel
      - run: python -m build --sdist
      # cibuildwheel builds in a manylinux image, and runs auditwheel on each wheel.
      - run: cibuildwheel --output-dir dist dist/roofcast-*.tar.gz
        env:
          CIBW_BUILD: cp31[0-3]-manylinux_x86_64
          CIBW_TEST_COMMAND: >-
            python -c "import roofcast as rc; print(rc.predict(rc.example('transpose.toml'), 'a100'))"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
