name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    # The runner's image has Chrome, Node.js, cargo, Go, Git LFS and systemd.
    # The test under a real cron daemon needs root, and is skipped here.
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: requirements.lock
      - run: npm ci --prefix .ci/tools --ignore-scripts --no-audit --no-fund
      - name: Allow the user namespaces that seal codex and claude off from the network
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test
