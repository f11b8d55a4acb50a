# SPDX-License-Identifier: GPL-2.0
# GitLab CI for a kernel tree: one job checks, builds, boots and tests each commit of a
# merge request. Copy it to .gitlab-ci.yml there, and set the CI/CD variable
# TUN_BACKPRESSURE_URL to a clone of this project. docs/checks.md explains it.
#
# The number of jobs is known only once "base" has run, so they are a child pipeline,
# which reads this file again.

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "parent_pipeline"

variables:
  KDIR: .
  RANGE: $CI_MERGE_REQUEST_DIFF_BASE_SHA..$CI_COMMIT_SHA
  # GitLab allows 200 jobs in a matrix. With 0, every Fixes: tag is found.
  GIT_DEPTH: 201
  CACHE_DIR: $CI_PROJECT_DIR/.cache

default:
  image: debian:12
  before_script:
    - apt-get update && apt-get install -y --no-install-recommends ca-certificates git
    - git clone --depth=1 -- "$TUN_BACKPRESSURE_URL" .tun-backpressure

.in-parent:
  rules:
    - if: $CI_PIPELINE_SOURCE != "parent_pipeline"

base:
  extends: .in-parent
  cache:
    key: base
    paths: [.cache]
  script:
    - PATCH=0 .tun-backpressure/scripts/bisect
    - patches=$(.tun-backpressure/scripts/bisect --matrix)
    - |
      cat >patches.yml <<END
      include: $CI_CONFIG_PATH
      patch: {parallel: {matrix: [{PATCH: $patches}]}}
      END
    # GitLab's cache would store each hard link as a file. ccache has the objects.
    - rm -rf .cache/bases/*/work
  artifacts:
    paths: [patches.yml]

patches:
  extends: .in-parent
  needs: [base]
  trigger:
    include:
      - artifact: patches.yml
        job: base
    strategy: depend

patch:
  rules:
    - if: $CI_PIPELINE_SOURCE == "parent_pipeline"
  cache:
    - key: base
      paths: [.cache]
      policy: pull
    - key: patch-$PATCH
      paths: [.cache/kernels, .cache/programs, .cache/tools, .cache/bases/*/checks]
      when: always
  script:
    - checked=0 tested=0
    - .tun-backpressure/scripts/check || checked=$?
    - .tun-backpressure/scripts/bisect || tested=$?
    - exit $((checked?checked:tested))
  allow_failure:
    # An earlier commit fails.
    exit_codes: 3
  artifacts:
    when: always
    paths: [.tun-backpressure/out]
    reports:
      junit: .tun-backpressure/out/*.xml
