# shellcheck shell=bash
# Installs what ./dev is missing, on Debian 12.

# Debian's own, which sees the modules that apt installs.
export python=/usr/bin/python3

debian_packages() {
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_build_packages() {
  debian_packages g++ cmake ninja-build pkgconf ccache mold libboost1.81-dev libssl-dev nlohmann-json3-dev \
    prometheus-cpp-dev libsimdjson-dev libyaml-cpp-dev libcli11-dev libspdlog-dev libfmt-dev libre2-dev doctest-dev \
    librapidcheck-dev openssl
}

install_lint_packages() {
  debian_packages git clang-format-19 clang-tidy-19 shellcheck python3-flake8 python3-mypy
}

install_control_plane() {
  debian_packages etcd-server openssl python3
}

install_test_tools() {
  install_control_plane
  debian_packages python3-pytest python3-yaml
}
