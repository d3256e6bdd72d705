# Shared by tools/run and tools/test: installs what a Debian or Ubuntu machine lacks, and says so first.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"

if ! command -v cargo >/dev/null; then
    echo "vgeo needs Rust 1.95 or later, and cargo was not found: install it from https://rustup.rs" >&2
    exit 1
fi

# The shader compiler is C++, and the Vulkan loader is opened at run time.
packages=(g++ libvulkan1)
# Mesa has the drivers for AMD and Intel, and a software one. A machine with any other driver can do without.
compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null || compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null ||
    packages+=(mesa-vulkan-drivers)
window_packages=(libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon0 libxkbcommon-x11-0 libwayland-client0)

install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt, so nothing is installed. vgeo needs its equivalents of: $*" >&2
        return
    fi
    local missing=() as_root=() package
    for package in "$@"; do
        dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing with apt: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    # One unreachable source fails the update, while the others may still have the packages.
    "${as_root[@]}" apt-get update -qq >&2 || true
    if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2; then
        echo "That failed. As root, run: apt-get install ${missing[*]}" >&2
        exit 1
    fi
    if [[ " ${missing[*]} " == *" nginx-light "* && -d /run/systemd/system ]]; then
        echo "Switching off the nginx service that was just installed: the tests start their own, on loopback." >&2
        "${as_root[@]}" systemctl disable --now nginx >&2 || true
    fi
}
