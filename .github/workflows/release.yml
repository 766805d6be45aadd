# Publishes the Debian package and the wheels when a tag such as v0.2.0 is pushed.
# PyPI must list this workflow, with the environment `pypi`, as a trusted publisher.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    # The oldest system supported, since its C library is the oldest that the packages run on.
    container: debian:12
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag names the project's version
        run: grep -F "project(lockstep VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - name: Install the Python interpreters and the CUDA compiler
        run: |
          scripts/packages.sh ca-certificates python3-venv
          python3 -m venv /opt/tools
          /opt/tools/bin/pip install uv 'cuda-toolkit[cccl,crt,cudart,nvcc,nvvm]==13.0.*'
          UV_PYTHON_BIN_DIR=/usr/local/bin /opt/tools/bin/uv python install 3.12 3.13 3.14
          echo /opt/tools/lib/python3.11/site-packages/nvidia/cu13/bin >>"$GITHUB_PATH"
      - name: Build
        run: |
          scripts/package.sh python3.11 python3.12 python3.13 python3.14
          # A build without a working nvcc succeeds, but a release must carry the GPU's code.
          test -f build-package/kernels/cuda/ema_cross.fatbin
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/

  try:
    name: Try the wheel where only Python and a compiler are installed
    needs: build
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: dist
      - run: scripts/packages.sh ca-certificates g++ python3-venv
      - run: tests/python/check_wheel.sh dist/*-cp311-*.whl

  publish:
    needs: try
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: dist
      - name: Attach the packages to a release
        env:
          GH_TOKEN: ${{ github.token }}
        run: >
          gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag
          --notes "See CHANGELOG.md for what has changed, and for any upgrade steps."
      - name: Keep only the wheels for PyPI
        run: rm dist/*.deb
      - uses: pypa/gh-action-pypi-publish@release/v1
