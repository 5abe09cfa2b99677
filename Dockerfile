# Any Debian 12 will do as the base.
ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
# On their own first, so that a change to the sources keeps this layer.
COPY tools/install.sh tools/
RUN bash -ec 'source tools/install.sh; install_build_packages; install_packaging_tools'
COPY . .
ARG JOBS
RUN cmake --preset release -DBUILD_TESTING=OFF \
 && cmake --build build --target stepdown --parallel "${JOBS:-$(nproc)}" \
 && cpack --config build/CPackConfig.cmake -G DEB -B /packages

FROM ${BASE}
# The package names the libraries that it needs, and the CA roots.
COPY --from=build /packages/stepdown_*.deb /tmp/stepdown.deb
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /tmp/stepdown.deb \
 && apt-get clean \
 && rm -rf /tmp/stepdown.deb /var/lib/apt/lists/*
LABEL org.opencontainers.image.title=stepdown org.opencontainers.image.licenses=Apache-2.0
# A number, so that the kubelet can tell that it is not root.
USER 65532:65532
ENTRYPOINT ["stepdown"]
