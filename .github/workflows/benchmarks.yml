name: Benchmarks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # A wrong answer fails this job. Ratios go to the run's summary, and never fail it.
  short:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: sudo apt-get update && sudo apt-get install --yes libhyperscan5
      - run: scripts/bench --short --summary="$GITHUB_STEP_SUMMARY"
