#!/bin/sh
# Makes the test files with ffmpeg: 4,801 frames at 48 kHz, with a sine of amplitude 0.25 on each channel.
# Channel n in WAV order is at 300 (n + 1) Hz, except that the LFE is at 60 Hz.
set -e
cd "$(dirname "$0")"
sines() { for hz in "$@"; do printf '%s0.25*sin(2*PI*%s*t)' "$bar" "$hz"; bar='|'; done; }
make() {
    file=$1 source=$2
    shift 2
    ffmpeg -v error -y -f lavfi -i "aevalsrc=$source:s=48000,atrim=end_sample=4801" -fflags +bitexact "$@" "$file"
}
stereo="$(sines 300 600):c=stereo"
surround="$(sines 300 600 900 60 1500 1800):c=5.1"
make stereo.mp3 "$stereo" -b:a 128k -metadata LOOPSTART=100 -metadata LOOPLENGTH=4000
make stereo.flac "$stereo" -sample_fmt s16 -metadata_header_padding 0 -metadata LoopStart=0.01 -metadata LOOP_END=4000
make stereo.ogg "$stereo" -c:a libvorbis -q:a 6 -metadata LOOPSTART=1000
make stereo.opus "$stereo" -c:a libopus
make aac.m4a "$stereo" -c:a aac -b:a 192k
make opus.mp4 "$stereo" -c:a libopus
make alac.caf "$stereo" -c:a alac -sample_fmt s16p
make ima.aifc "$stereo" -c:a adpcm_ima_qt -f aiff
make ima.wav "$stereo" -c:a adpcm_ima_wav
make ms.wav "$stereo" -c:a adpcm_ms
make surround.ogg "$surround" -c:a libvorbis -q:a 8
make surround.opus "$surround" -c:a libopus
make surround.m4a "$surround" -c:a alac -sample_fmt s16p
make surround_aac.m4a "$surround" -c:a aac -b:a 384k
make quiet.aifc "$stereo" -af volume=0.04 -c:a adpcm_ima_qt -f aiff
make mono.mp3 "$(sines 300)" -b:a 64k
make half_rate.mp3 "$(sines 300)" -ar 24000 -b:a 64k
make flac.oga "$stereo" -c:a flac -sample_fmt s16 -frame_size 512 -page_duration 10000 -metadata LOOP_BEGIN=1000

# Opus in each of its modes, and what libopus decodes it to.
cc modes.c -lopus -lm -o modes && ./modes && rm modes
