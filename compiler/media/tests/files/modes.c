/* Writes Opus packets that change mode and frame size, each after its length, and libopus's decoding of them. */
#include <math.h>
#include <opus/opus.h>
#include <stdio.h>

enum { FORCE_MODE = 11002, SILK = 1000, HYBRID, CELT, PAUSE };

int main(void) {
    /* Mode, frames to a packet, packets. A change to 2.5 ms has no room for the overlap that smooths other changes. */
    const int steps[][3] = {{CELT, 120, 16}, {SILK, 960, 3}, {PAUSE, 960, 1}, {SILK, 960, 1}, {CELT, 120, 8},
                            {HYBRID, 480, 3}, {CELT, 960, 2}};
    OpusEncoder *encoder = opus_encoder_create(48000, 1, OPUS_APPLICATION_VOIP, NULL);
    OpusDecoder *decoder = opus_decoder_create(48000, 1, NULL);
    FILE *packets = fopen("modes.packets", "wb"), *decoded = fopen("modes.s16le", "wb");
    unsigned char packet[255];
    short samples[960];
    opus_encoder_ctl(encoder, OPUS_SET_BITRATE(32000));
    for (int step = 0, at = 0; step < 7; step++) {
        int mode = steps[step][0], frames = steps[step][1];
        opus_encoder_ctl(encoder, FORCE_MODE, mode == PAUSE ? SILK : mode);
        opus_encoder_ctl(encoder, OPUS_SET_BANDWIDTH(mode == HYBRID || mode == CELT ? OPUS_BANDWIDTH_FULLBAND
                                                                                    : OPUS_BANDWIDTH_WIDEBAND));
        for (int count = 0; count < steps[step][2]; count++) {
            for (int frame = 0; frame < frames; frame++, at++)
                samples[frame] = 8000 * sin(at * 0.04) + 3000 * sin(at * 0.36 + at * 1e-5 * at);
            int size = opus_encode(encoder, samples, frames, packet, sizeof packet);
            /* In a pause an encoder sends only the first byte. */
            size = mode == PAUSE ? 1 : size;
            fputc(size, packets);
            fwrite(packet, 1, size, packets);
            fwrite(samples, 2, opus_decode(decoder, packet, size, samples, 960, 0), decoded);
        }
    }
    return fclose(packets) | fclose(decoded);
}
