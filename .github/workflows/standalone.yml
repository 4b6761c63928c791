# This workflow has never run, and the Windows and macOS builds are untried.
name: Standalone app

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, program: dist/MammoView/mammoview }
          - { os: windows-latest, program: dist/MammoView/mammoview.exe }
          - { os: macos-latest, program: dist/MammoView/MammoView.app/Contents/MacOS/mammoview }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Qt's system libraries, which the app then carries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          python -c 'from mammoview.gui.startup import SYSTEM_PACKAGES; print(SYSTEM_PACKAGES)' | xargs sudo apt-get install -y
      - run: python packaging/build.py
      - run: ${{ matrix.program }} selftest
      - uses: actions/upload-artifact@v4
        with:
          name: mammoview-${{ runner.os }}
          path: dist/mammoview-*
