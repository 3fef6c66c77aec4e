# shellcheck shell=bash
# Package installation for the scripts in this folder.

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "ci: this needs root, and sudo is not installed: $*" >&2
    return 2
  fi
}

refresh_package_lists() {
  as_root apt-get update -qq || echo "ci: some package lists could not be refreshed" >&2
}

install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "ci: not a Debian or Ubuntu system; assuming the equivalents of these are installed: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "ci: installing ${missing[*]}"
  refresh_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
