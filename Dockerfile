# Any Debian 12 will do to build on.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
# On their own first, so that a change to the sources keeps this layer.
COPY tools/install.sh tools/
RUN bash -ec 'source tools/install.sh; install_build_packages; debian_packages ca-certificates'
COPY . .
ARG JOBS
RUN cmake --preset release -DBUILD_TESTING=OFF \
 && cmake --build build --target stepdown --parallel "${JOBS:-$(nproc)}" \
 && strip -o /stepdown build/stepdown \
 && cp /etc/ssl/certs/ca-certificates.crt /

# `./dev image` runs this stage alone, on the program that is already built.
FROM scratch
COPY --from=build /stepdown /usr/bin/stepdown
COPY --from=build /ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
LABEL org.opencontainers.image.title=stepdown org.opencontainers.image.licenses=Apache-2.0
ENV PATH=/usr/bin
# A number, so that the kubelet can tell that it is not root.
USER 65532:65532
ENTRYPOINT ["/usr/bin/stepdown"]
