# shellcheck shell=bash
# What the tests of the bindings share. Each works in $WORK, a folder outside the checkout.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
HERE=$ROOT/tests/platforms/hosts
TARGET=$ROOT/target
WORK=$(mktemp -d)
started=()

# shellcheck source=tests/platforms/hosts/install.sh
. "$HERE/install.sh"

clean_up() {
    [ ${#started[@]} = 0 ] || kill "${started[@]}" 2>/dev/null || true
    if [ -n "${KEEP_WORK:-}" ]; then echo "Kept $WORK"; else rm -rf "$WORK"; fi
}
trap clean_up EXIT

say() { printf -- '-- %s (%d s)\n' "$*" "$SECONDS"; }
fail() { echo "error: $*" >&2; exit 1; }

# Puts `audiograph` and `host_reference` on the path. They and the C library are built as `cargo test` builds them.
build_tools() {
    (cd "$ROOT" && cargo build --quiet --locked --workspace --target-dir "$TARGET" --bin command --example host_reference "$@")
    mkdir "$WORK/bin"
    cp "$TARGET/debug/command" "$WORK/bin/audiograph"
    cp "$TARGET/debug/examples/host_reference" "$WORK/bin"
    export PATH=$WORK/bin:$PATH AUDIOGRAPH_CACHE=$HOSTS/cache
}

# Builds the tests' project into the folder $1. Beside its banks are `flipped.bank` and `short.bank`, which are damaged.
build_banks() {
    audiograph build "$HERE/project" --quiet --deny-warnings -o "$@"
    head -c 100000 "$1/level.bank" >"$1/short.bank"
    cp "$1/main.bank" "$1/flipped.bank"
    printf 'damage' | dd of="$1/flipped.bank" bs=1 seek=4096 conv=notrunc status=none
}

# Prints the block numbered $3, from 1, of those in the language $2 on the manual's page $1.
manual_block() {
    awk -v fence="\`\`\`$2" -v wanted="$3" '
        /^```/ { inside = $0 == fence && ++count == wanted; found = found || inside; next }
        inside
        END { exit !found }' "$ROOT/docs/$1"
}

# Fails unless the file $1 has the text $2.
expect_text() {
    grep -qF -- "$2" "$1" || { cat "$1" >&2; fail "$1 lacks \"$2\""; }
}
