# shellcheck shell=bash disable=SC2034
# Installs the hosts of the bindings. Those that are not Debian's own go in $HOSTS, and are kept for the next run.

HOSTS=${HOSTS:-$ROOT/target/hosts}

# Installs whichever of these Debian packages are missing.
install_packages() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    local root=()
    [ "$(id -u)" = 0 ] || root=(sudo)
    "${root[@]}" apt-get update -qq
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Puts conda-forge's packages in the folder $1 of $HOSTS.
install_conda() {
    local prefix=$HOSTS/$1
    [ -d "$prefix/conda-meta" ] || micromamba create -y -q -p "$prefix" -c conda-forge "${@:2}"
}

# Puts `dotnet` 8 on the path.
install_dotnet() {
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
    export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    dotnet --list-sdks 2>/dev/null | grep -q '^8\.' && return
    install_conda dotnet dotnet-sdk=8
    export DOTNET_ROOT=$HOSTS/dotnet/lib/dotnet
    export PATH=$DOTNET_ROOT:$PATH
}

# Puts the Rust that the npm package names on the path. Without micromamba, that is left to rustup.
install_rust_for_wasm() {
    local version
    command -v micromamba >/dev/null || return 0
    version=$(sed -n 's/^channel = "\(.*\)"/\1/p' "$ROOT/runtime/web/rust-toolchain.toml")
    install_conda rust-wasm "rust=$version" "rust-src=$version" "rust-std-wasm32-unknown-unknown=$version"
    export PATH=$HOSTS/rust-wasm/bin:$PATH
}

# Sets $GODOT to Godot 4's editor, and $GODOT_TEMPLATE to its release export template, unless they are set.
#
# Debian has them in its testing suite. They are unpacked, with the libraries that they need, and not installed.
install_godot() {
    GODOT_LOADER=()
    [ -n "${GODOT:-}" ] && return
    local home=$HOSTS/godot mirror package libraries
    if [ ! -e "$home/unpacked" ]; then
        install_packages debian-archive-keyring
        mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
        mkdir -p "$home"/{state/lists,cache/archives}/partial "$home/root"
        : >"$home/state/status"
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror forky main" >"$home/sources.list"
        local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$home/sources.list" -o Dir::Etc::sourceparts=-
            -o "Dir::State=$home/state" -o "Dir::State::status=$home/state/status" -o "Dir::Cache=$home/cache"
            -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=1)
        "${apt[@]}" update
        "${apt[@]}" install -y --download-only --no-install-recommends godot godot-template-release
        for package in "$home"/cache/archives/*.deb; do
            dpkg-deb -x "$package" "$home/root"
        done
        rm -r "$home/cache" "$home/state"
        touch "$home/unpacked"
    fi
    libraries=$home/root/usr/lib/$(uname -m)-linux-gnu
    GODOT_LOADER=("$libraries"/ld-linux-*.so.? --library-path "$libraries:$libraries/pulseaudio")
    GODOT=$home/root/usr/bin/godot GODOT_TEMPLATE=$home/root/usr/bin/godot-template-release
}

# Puts the linters of Python and GDScript on the path.
install_linters() {
    local home=$HOSTS/linters
    [ -x "$home/bin/gdlint" ] || { python3 -m venv "$home" && "$home/bin/pip" install -q 'gdtoolkit==4.*' 'ruff<1' 'mypy<3'; }
    export PATH=$PATH:$home/bin
}
