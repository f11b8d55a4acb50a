# SPDX-License-Identifier: GPL-2.0
# A GitHub Actions workflow with one job for each patch and check. It has been
# linted with actionlint and never run. To use it, copy it to .github/workflows/.
name: check

on: [push, pull_request]

permissions:
  contents: read

env:
  SERIES: backpressure
  CACHE_DIR: /var/cache/tun-backpressure

jobs:
  plan:
    runs-on: ubuntu-latest
    container: debian:12
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ${{ env.CACHE_DIR }}
          key: base-${{ hashFiles('kernels/*/base') }}
      - id: plan
        run: |
          matrix=$(scripts/check --full --matrix)
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"

  check:
    needs: plan
    name: patch ${{ matrix.patch }}, ${{ matrix.check }}
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.matrix) }}
    env:
      PATCH: ${{ matrix.patch }}
      CHECK: ${{ matrix.check }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.CACHE_DIR }}
          key: base-${{ hashFiles('kernels/*/base') }}
      - run: scripts/check
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: check-${{ matrix.patch }}-${{ matrix.check }}
          path: out/
