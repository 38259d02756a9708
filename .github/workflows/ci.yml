name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    name: Lint, types and the package
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - run: npm ci --ignore-scripts
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run pretest
      - run: bash .ci/install

  test:
    name: ${{ matrix.os }}, Node ${{ matrix.node }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 22, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        # On Windows, Git's shell also puts openssl on the PATH.
        shell: bash
    env:
      PORTHOLE_NETWORK: loopback
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci --ignore-scripts
      - run: node build.mjs
        id: build
      - name: Install the browser, and start it
        id: install
        run: node dist/porthole.js install --yes
      # From here on a failure does not stop the later steps, so that one run shows all that is wrong on a system.
      - name: Doctor
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: node dist/porthole.js doctor
      - name: Demo
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: node dist/porthole.js demo --no-open
      - if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: npm test
      - if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: npm run test:slow
