// Gives the library a heap, and checks its account of it. Run in the folder of the banks of the project in programs.rs.

#define _POSIX_C_SOURCE 200112L

#include "expect.h"

static long held;

static void *allocate(void *user, size_t bytes, size_t alignment) {
    void *block = NULL;
    EXPECT(user == &held && !posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, bytes));
    __atomic_add_fetch(&held, (long)bytes, __ATOMIC_RELAXED);
    return block;
}

static void release(void *user, void *block, size_t bytes, size_t alignment) {
    EXPECT(user == &held && (size_t)block % alignment == 0);
    __atomic_sub_fetch(&held, (long)bytes, __ATOMIC_RELAXED);
    free(block);
}

static bool keep_size(void *size, const void *bytes, size_t count) {
    *(size_t *)size = count;
    return !memcmp(bytes, "AGJL", 4);
}

static void play(AgEngine *engine, AgRenderer *renderer) {
    static float samples[24000];
    OK(ag_post(engine, ag_id("hum"), NULL, NULL));
    OK(ag_commit(engine));
    OK(ag_render(renderer, samples, 24000));
}

int main(void) {
    AgAllocator allocator = {sizeof allocator, allocate, release, &held};
    AgMemory memory = {.size = sizeof memory};
    AgBank *bank;
    AgEngine *engine;
    AgRenderer *renderer;
    AgFlightRecorder *recorder;
    size_t size = 0;
    long with_engine, counted;
    FILE *file;
    OK(ag_set_allocator(&allocator));
    FAILS(ag_set_allocator(&allocator), AG_WRONG_STATE, "first call");
    OK(ag_bank_open("main.bank", &bank));
    OK(ag_engine_create(bank, NULL, &engine, &renderer));
    ag_bank_free(bank);
    OK(ag_memory(engine, &memory));
    with_engine = held;
    counted = (long)(memory.media + memory.assets + memory.effects + memory.pools);
    EXPECT(counted < with_engine && counted > with_engine / 10 * 8 && memory.journals == 0);

    play(engine, renderer);
    FAILS(ag_flight_recorder_create(engine, -1, 1 << 20, &recorder), AG_BAD_ARGUMENT, "seconds");
    OK(ag_flight_recorder_create(engine, 60, 1 << 20, &recorder));
    play(engine, renderer);
    OK(ag_flight_recorder_write(recorder, keep_size, &size));
    OK(ag_flight_recorder_save(recorder, "bug.journal"));
    EXPECT((file = fopen("bug.journal", "rb")) && !fseek(file, 0, SEEK_END) && ftell(file) == (long)size && size > 1000);
    fclose(file);
    EXPECT(ag_memory(engine, &memory) == AG_OK && memory.journals > size);

    ag_flight_recorder_free(recorder);
    ag_engine_free(engine);
    ag_renderer_free(renderer);
    // The resampler's tables are made once, and stay.
    EXPECT(held < with_engine / 10);
    return 0;
}
