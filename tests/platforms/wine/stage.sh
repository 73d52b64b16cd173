# shellcheck shell=bash disable=SC2154
# A screen, a sound card and a game, none of which reaches the user's own.

servers=()
programs=()

# Runs a program until the present check ends.
start() {
    "$@" &
    programs+=($!)
}

stop_programs() {
    kill "${programs[@]}" 2>/dev/null || true
    programs=()
    # Only this prefix's programs.
    wineserver --kill || true
    wineserver --wait
}

open_stage() {
    work=$(mktemp -d)
    trap 'stop_programs; kill "${servers[@]}" 2>/dev/null || true; rm -rf "$work"' EXIT
    trap 'echo "error: ${BASH_SOURCE[0]} failed on line $LINENO" >&2' ERR
    export XDG_RUNTIME_DIR=$work PULSE_SERVER=unix:$work/socket DBUS_SESSION_BUS_ADDRESS=disabled: ALSA_CONFIG_PATH=/dev/null
    export AUDIOGRAPH_EDITOR_HOME=Z:$work/settings WAYLAND_DISPLAY=
    unset AUDIOGRAPH_LINK_DIR AUDIOGRAPH_CACHE

    Xvfb -displayfd 3 -screen 0 1600x1000x24 -nolisten tcp 3>"$work/display" 2>/dev/null &
    servers+=($!)
    await "the screen" test -s "$work/display"
    DISPLAY=:$(cat "$work/display")
    export DISPLAY

    HOME=$work pulseaudio -n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm=yes --realtime=no \
        -L "module-native-protocol-unix socket=$work/socket auth-anonymous=1" 2>/dev/null &
    servers+=($!)
    await "the sound server" test -S "$work/socket"
    start_sink
}

# Runs a command until it succeeds. $1 says what for.
await() {
    local until=$((SECONDS + 90))
    until "${@:2}"; do
        [ $SECONDS -lt $until ] || { echo "error: gave up waiting for $1" >&2; return 1; }
        sleep 0.3
    done
}

start_sink() { pactl load-module module-null-sink sink_name=out format=float32le rate=48000 channels=2 norewinds=1 >/dev/null; }
stop_sink() { pactl unload-module module-null-sink; }

# Whether the sink plays a sine whose level is $1 dB. It goes by the peak, which a busy machine's gaps do not change.
sink_has() {
    { timeout 10 parec -d out.monitor --raw --format=float32le --rate=48000 --channels=2 --latency-msec=20 2>/dev/null || true; } |
        od -An -v -f -w4 -N 100000 |
        awk -v wanted="$1" '$1 > peak { peak = $1 }
            END { exit !(peak > 0 && (20 * log(peak / sqrt(2)) / log(10) - wanted) ^ 2 < 0.05 ^ 2) }'
}

# Starts the sample game on the project `tuned`, which plays a tone of -20 dB between the speakers: -23 dB in each.
start_game() {
    mkdir tuned
    cat >tuned/mix.audiograph <<'RON'
(
    project: (name: "tuned"),
    buses: {"master": (volume_db: 0)},
    events: {"tone": (play: Tone(frequency_hz: 440))},
)
RON
    on_windows build tuned -o banks
    start play_tone >game.log 2>&1
    await "the game's tone" sink_has -23
}

play_tone() { exec wine "$windows/audiograph-sample-game.exe" --console --seconds 600 <<<tone; }

find_window() { timeout 120 xdotool search --sync --onlyvisible --name "$1" | head -n 1; }

photograph() {
    sleep 1
    import -window root "$KIT/$1.png"
}

# Presses the keys $2 in the window $1.
press() { xdotool windowfocus "$1" sleep 0.5 key "$2" sleep 1; }

# Enters the text $4 in the field at $2, $3 of the window $1, and succeeds if that has changed the project.
type_at() {
    xdotool mousemove --window "$1" "$2" "$3" sleep 0.5 click --repeat 2 --delay 100 1 sleep 1 key ctrl+a type -- "$4"
    press "$1" Return
    [[ $(xdotool getwindowname "$1") == \** ]]
}
