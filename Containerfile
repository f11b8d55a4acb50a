# SPDX-License-Identifier: GPL-2.0
# For a machine that is neither Debian nor Ubuntu. See docs/building.md.
FROM debian:13
COPY patches /setup/patches
COPY scripts /setup/scripts
RUN /setup/scripts/packages build test shell check mail lint bench tooling && rm -r /setup
ENV CACHE_DIR=/cache
VOLUME /cache
WORKDIR /project
