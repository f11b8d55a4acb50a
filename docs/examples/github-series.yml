# SPDX-License-Identifier: GPL-2.0
# GitHub Actions for this project: one job checks, builds, boots and tests each patch
# of SERIES. Copy it to .github/workflows/. docs/checks.md explains it.
name: patches

on: [push, pull_request]

permissions:
  contents: read

env:
  BASE: '7.2'
  SERIES: backpressure
  CACHE_DIR: /var/cache/tun-backpressure

jobs:
  base:
    runs-on: ubuntu-latest
    container: debian:12
    outputs:
      patches: ${{ steps.plan.outputs.patches }}
      cache: ${{ steps.key.outputs.cache }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git zstd
      - uses: actions/checkout@v4
      - id: key
        run: |
          sum=$({ apt-cache policy gcc-12; cat "kernels/$BASE/base" scripts/configs/*; } | sha256sum)
          echo "cache=base-$BASE-$SERIES-${sum%% *}" >>"$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        with:
          path: ${{ env.CACHE_DIR }}
          key: ${{ steps.key.outputs.cache }}
      - name: Build and boot the kernel without the patches
        run: PATCH=0 scripts/bisect
      - id: plan
        run: |
          patches=$(scripts/bisect --matrix)
          echo "patches=$patches" >>"$GITHUB_OUTPUT"

  patch:
    needs: base
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        patch: ${{ fromJSON(needs.base.outputs.patches) }}
    env:
      PATCH: ${{ matrix.patch }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git zstd
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.CACHE_DIR }}
          key: ${{ needs.base.outputs.cache }}
      - uses: actions/cache/restore@v4
        id: own
        with:
          path: |
            ${{ env.CACHE_DIR }}/kernels
            ${{ env.CACHE_DIR }}/programs
            ${{ env.CACHE_DIR }}/tools
            ${{ env.CACHE_DIR }}/bases/*/checks
          key: patch-${{ matrix.patch }}-${{ needs.base.outputs.cache }}-${{ github.sha }}
          restore-keys: patch-${{ matrix.patch }}-${{ needs.base.outputs.cache }}-
      - name: Check
        run: scripts/check
      - name: Build, boot and test
        if: ${{ !cancelled() }}
        run: scripts/bisect || { test $? -eq 3 && echo '::warning::An earlier patch fails'; }
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.own.outputs.cache-hit != 'true' }}
        with:
          path: |
            ${{ env.CACHE_DIR }}/kernels
            ${{ env.CACHE_DIR }}/programs
            ${{ env.CACHE_DIR }}/tools
            ${{ env.CACHE_DIR }}/bases/*/checks
          key: ${{ steps.own.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: patch-${{ matrix.patch }}
          path: out/
