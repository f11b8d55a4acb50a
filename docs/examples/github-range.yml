# SPDX-License-Identifier: GPL-2.0
# GitHub Actions for a kernel tree: one job checks, builds, boots and tests each commit
# of a pull request. Copy it to .github/workflows/ there, and set the repository variable
# TUN_BACKPRESSURE_URL to a clone of this project. docs/checks.md explains it.
name: patches

on: pull_request

permissions:
  contents: read

env:
  KDIR: .
  RANGE: HEAD~${{ github.event.pull_request.commits }}..HEAD
  PROJECT_URL: ${{ vars.TUN_BACKPRESSURE_URL }}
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
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          # GitHub allows 256 jobs in a matrix. With 0, every Fixes: tag is found.
          fetch-depth: 257
      - run: |
          git config --global --add safe.directory "$PWD"
          git clone --depth=1 -- "$PROJECT_URL" /opt/tun-backpressure
      - id: key
        run: |
          sum=$({ apt-cache policy gcc-12; git rev-parse "${RANGE%..*}"; } | sha256sum)
          echo "cache=base-${sum%% *}" >>"$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        with:
          path: ${{ env.CACHE_DIR }}
          key: ${{ steps.key.outputs.cache }}
          restore-keys: base-
      - name: Build and boot the kernel without the commits
        run: PATCH=0 /opt/tun-backpressure/scripts/bisect
      - id: plan
        run: |
          patches=$(/opt/tun-backpressure/scripts/bisect --matrix)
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
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          # GitHub allows 256 jobs in a matrix. With 0, every Fixes: tag is found.
          fetch-depth: 257
      - run: |
          git config --global --add safe.directory "$PWD"
          git clone --depth=1 -- "$PROJECT_URL" /opt/tun-backpressure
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
        run: /opt/tun-backpressure/scripts/check
      - name: Build, boot and test
        if: ${{ !cancelled() }}
        run: /opt/tun-backpressure/scripts/bisect || { test $? -eq 3 && echo '::warning::An earlier commit fails'; }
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
          path: /opt/tun-backpressure/out/
