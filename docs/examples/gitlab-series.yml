# SPDX-License-Identifier: GPL-2.0
# GitLab CI for this project: one job checks, builds, boots and tests each patch of
# SERIES. Copy it to .gitlab-ci.yml. docs/checks.md explains it.
#
# The number of jobs is known only once "base" has run, so they are a child pipeline,
# which reads this file again.

workflow:
  rules:
    - when: always

variables:
  BASE: '7.2'
  SERIES: backpressure
  CACHE_DIR: $CI_PROJECT_DIR/.cache

default:
  image: debian:12

.in-parent:
  rules:
    - if: $CI_PIPELINE_SOURCE != "parent_pipeline"

base:
  extends: .in-parent
  cache:
    key: base-$BASE-$SERIES
    paths: [.cache]
  script:
    - PATCH=0 scripts/bisect
    - patches=$(scripts/bisect --matrix)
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
    - key: base-$BASE-$SERIES
      paths: [.cache]
      policy: pull
    - key: patch-$PATCH-$BASE-$SERIES
      paths: [.cache/kernels, .cache/programs, .cache/tools, .cache/bases/*/checks]
      when: always
  script:
    - checked=0 tested=0
    - scripts/check || checked=$?
    - scripts/bisect || tested=$?
    - exit $((checked?checked:tested))
  allow_failure:
    # An earlier patch fails.
    exit_codes: 3
  artifacts:
    when: always
    paths: [out]
    reports:
      junit: out/*.xml
