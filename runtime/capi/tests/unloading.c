// Loads the library, plays through it with all of its threads, and unloads it, a hundred times.

#define _POSIX_C_SOURCE 200809L

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "audiograph.h"

#define EXPECT(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #holds), exit(1)))
// Declares a function of the library, under its own name with `_` after it.
#define FIND(name)              \
    __typeof__(name) *name##_; \
    EXPECT((*(void **)&name##_ = dlsym(library, #name)))

static int threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (struct dirent *entry; (entry = readdir(tasks));) {
        count += entry->d_name[0] != '.';
    }
    closedir(tasks);
    return count;
}

static void *create(void *user, uint32_t sample_rate, size_t max_channels, const AgEffectSetup *setup) {
    (void)sample_rate, (void)max_channels, (void)setup;
    return user;
}

static void process(void *state, float *samples, size_t channels, const float *settings, size_t setting_count) {
    (void)state, (void)samples, (void)channels, (void)settings, (void)setting_count;
}

static void *play(void *library) {
    FIND(ag_bank_open);
    FIND(ag_bank_free);
    FIND(ag_engine_create);
    FIND(ag_engine_free);
    FIND(ag_record);
    FIND(ag_listen);
    FIND(ag_output_start);
    FIND(ag_load_in_background);
    FIND(ag_loading_free);
    FIND(ag_id);
    FIND(ag_post);
    FIND(ag_commit);
    AgEffect scaler = {"scaler", library, create, process, NULL, NULL, NULL};
    AgOptions options = {.effects = &scaler, .effect_count = 1};
    AgBank *bank;
    AgEngine *engine;
    AgLoading *loading;
    EXPECT(!ag_bank_open_("main.bank", &bank) && !ag_engine_create_(bank, &options, &engine, NULL));
    ag_bank_free_(bank);
    EXPECT(!ag_record_(engine, "unloading.journal") && !ag_listen_(engine) && !ag_output_start_(engine, "", 0));
    EXPECT(!ag_post_(engine, ag_id_("streamed"), NULL, NULL) && !ag_commit_(engine));
    EXPECT(!ag_load_in_background_(engine, "cave.bank", &loading) && threads() > 6);
    ag_loading_free_(loading);
    ag_engine_free_(engine);
    return NULL;
}

int main(void) {
    for (int round = 0; round < 100; round++) {
        void *library = dlopen("libaudiograph_c.so", RTLD_NOW);
        pthread_t game;
        // The C library keeps a library for as long as a thread has its thread-local values, so the calls have their own.
        EXPECT(library && !pthread_create(&game, NULL, play, library) && !pthread_join(game, NULL));
        EXPECT(!dlclose(library) && !dlopen("libaudiograph_c.so", RTLD_NOW | RTLD_NOLOAD));
        // The system lists a thread for a moment after it has been joined.
        for (int waited_ms = 0; threads() > 1; waited_ms++) {
            EXPECT(waited_ms < 200);
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        }
    }
    return 0;
}
