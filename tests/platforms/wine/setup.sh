# shellcheck shell=bash
# Makes Cargo build for Windows and run the result under Wine. To be sourced from the checkout's root.

TARGET=x86_64-pc-windows-gnu
MINGW=x86_64-w64-mingw32
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
# Holds Wine's drive, and Rust's standard library if that has to be built.
KIT=$CARGO_TARGET_DIR/wine

export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
export WINEPREFIX=$KIT/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
# No offer to download .NET or a browser, and nothing in the user's menus.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='

install_packages() {
    local as_root=() packages=(wine wine64 gcc-mingw-w64-x86-64-win32 pulseaudio pulseaudio-utils xvfb xdotool imagemagick
        libgl1 libgl1-mesa-dri jq zip unzip)
    [ "$(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>&1 | sort -u)" != installed ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
}

# Builds the standard library into the sysroot $2, from conda-forge's copy of the sources of Rust version $1.
build_std() {
    local sources=$KIT/rust-src-$1 built=$KIT/std lib=$2.part/lib/rustlib/$TARGET/lib object
    local library=$sources/lib/rustlib/src/rust/library
    [ -d "$library" ] || micromamba create -y -q -p "$sources" -c conda-forge --no-deps "rust-src=$1"
    RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zforce-unstable-if-unmarked __CARGO_DEFAULT_LIB_METADATA=sysroot cargo build --release \
        --manifest-path "$library/sysroot/Cargo.toml" --target $TARGET --target-dir "$built" --features backtrace
    mkdir -p "$lib"
    cp "$built/$TARGET"/release/deps/*.{rlib,rmeta} "$lib"
    for object in rsbegin rsend; do
        RUSTC_BOOTSTRAP=1 rustc --target $TARGET --emit obj -o "$lib/$object.o" "$library/rtstartup/$object.rs"
    done
    rm -r "$built"
    mv "$2.part" "$2"
}

# Takes the standard library for Windows from rustup, or builds it where rustup cannot fetch one.
install_std() {
    local version sysroot
    version=$(rustc --version | cut -d ' ' -f 2)
    sysroot=$KIT/sysroot-$version
    if [ ! -d "$sysroot" ]; then
        [ ! -d "$(rustc --print target-libdir --target $TARGET)" ] || return 0
        if rustup target add $TARGET; then return; fi
        build_std "$version" "$sysroot"
    fi
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS=--sysroot=$sysroot
}

install_prefix() {
    local random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    [ ! -f "$random" ] || return 0
    mkdir -p "$WINEPREFIX"
    DISPLAY='' wine wineboot --init
    wine winecfg -v win10
    wineserver --wait
    [ -f "$random" ] || $MINGW-gcc -shared -o "$random" tests/platforms/wine/random.c -ladvapi32
}
