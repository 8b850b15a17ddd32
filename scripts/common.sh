# shellcheck shell=sh
# What the scripts share. They run from the top of the checkout, and build in $BUILD.
BUILD=${BUILD:-build}

# Installs those of the Debian or Ubuntu packages that are missing.
install_packages() {
    command -v dpkg-query >/dev/null || return 0 # elsewhere the user installs them
    missing=
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing$missing"
    as_root=sudo
    [ "$(id -u)" != 0 ] || as_root=
    $as_root apt-get update -qq || echo "Some package lists could not be updated." >&2
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
}
