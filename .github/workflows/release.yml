# Needs the variables REGISTRY (a host), REGISTRY_PATH and REGISTRY_USER, and the secret REGISTRY_PASSWORD.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container:
      image: debian:12
      options: --privileged # buildah mounts its working containers
    steps:
      - uses: actions/checkout@v4
      - run: ./dev test --quick
      - run: ./dev package
      - run: ./dev image
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: build/packages

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      DOWNLOADS: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
      REPOSITORY: ${{ vars.REGISTRY }}/${{ vars.REGISTRY_PATH }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: build/packages
          merge-multiple: true
      - run: ./dev release "$GITHUB_REF_NAME" "$DOWNLOADS" "$REPOSITORY"
      # buildah and Helm both read Docker's logins.
      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ vars.REGISTRY_USER }}
          password: ${{ secrets.REGISTRY_PASSWORD }}
      - run: ./dev publish "$REPOSITORY"
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes build/packages/*
        env:
          GH_TOKEN: ${{ github.token }}
