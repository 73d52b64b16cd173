// Checks the calls of an engine's integration, against the project in programs.rs. Run in its folder of banks.

#include <math.h>
#include <stddef.h>

#include "expect.h"

static AgEngine *engine;
static AgRenderer *renderer;
static AgJobs *jobs;

// Commits, renders a fifth of a second, and returns the last sample.
static float settle(void) {
    static float samples[882];
    for (int frame = 0; frame < 10; frame++) {
        OK(ag_commit(engine));
        while (ag_jobs_run(jobs)) {
        }
        OK(ag_render(renderer, samples, 882));
    }
    return samples[881];
}

static bool near(float measured, float expected) { return fabsf(measured - expected) < 1e-3f; }

// Whether a list is these names, each with a space after it.
static bool lists(AgList what, const char *of, const char *expected) {
    const char *names[16];
    char joined[256] = "";
    size_t count;
    OK(ag_list(engine, what, ag_id(of), names, 16, &count));
    for (size_t i = 0; i < count; i++) {
        strcat(strcat(joined, names[i]), " ");
    }
    return !strcmp(joined, expected);
}

static void the_banks_can_be_listed(void) {
    AgEventTraits traits = {.size = sizeof traits};
    AgParameterInfo info = {.size = offsetof(AgParameterInfo, initial), .initial = -7};
    const char *text;
    EXPECT(lists(AG_LIST_BANKS, "", "cave main ") && lists(AG_LIST_LOADED_BANKS, "", "main "));
    EXPECT(lists(AG_LIST_EVENTS, "", "chat hum placed say streamed ") && lists(AG_LIST_EVENTS_OF_BANK, "cave", "cave/hum "));
    EXPECT(lists(AG_LIST_PARAMETERS, "", "floor level ") && lists(AG_LIST_LABELS_OF_PARAMETER, "floor", "wood grass "));
    EXPECT(lists(AG_LIST_BUSES, "", "chat master world ") && lists(AG_LIST_LOCALES, "", "es ") && lists(AG_LIST_LINES, "", ""));
    EXPECT(lists(AG_LIST_PARAMETERS_OF_EVENT, "hum", "level ") && lists(AG_LIST_PROPERTIES_OF_EVENT, "placed", "heard_m "));
    EXPECT(ag_event_property(engine, ag_id("placed"), "heard_m", &text) == AG_OK && !strcmp(text, "30"));
    FAILS(ag_event_property(engine, ag_id("hum"), "heard_m", &text), AG_UNKNOWN_NAME, "no property");
    EXPECT(ag_name_of(engine, ag_id("cave/hum"), &text) == AG_OK && !strcmp(text, "cave/hum"));
    EXPECT(ag_locale(engine, &text) == AG_OK && !strcmp(text, "es"));
    OK(ag_event_traits(engine, ag_id("placed"), &traits));
    EXPECT(traits.size == sizeof traits && traits.is_positional && traits.loops && !strcmp(traits.bus, "world"));
    // A struct of an earlier version is written only as far as it goes.
    EXPECT(ag_parameter_info(engine, ag_id("level"), &info) == AG_OK && info.max == 1 && info.initial == -7);
    FAILS(ag_parameter_info(engine, ag_id("level"), &(AgParameterInfo){0}), AG_BAD_ARGUMENT, "sizeof");
}

static void instances_can_be_asked_about_and_moved(void) {
    AgInstance placed, found;
    AgNotification notification;
    AgFate fate;
    const char *label;
    uint64_t number;
    size_t count;
    float value;
    OK(ag_post(engine, ag_id("placed"), &(AgPost){.position = &(AgVector){0, 0, -2}}, &placed));
    OK(ag_set_user_data(engine, placed, 42));
    OK(ag_set_on(engine, ag_instance(placed), ag_id("level"), 0.25f));
    EXPECT(ag_value(engine, ag_instance(placed), ag_id("level"), &value) == AG_OK && value == 0.25f);
    EXPECT(ag_value(engine, ag_all(), ag_id("level"), &value) == AG_OK && value == 1);
    EXPECT(ag_label(engine, ag_instance(placed), ag_id("floor"), &label) == AG_OK && !strcmp(label, "wood"));
    EXPECT(ag_fate(engine, placed, &fate) == AG_OK && fate == AG_FATE_PENDING && near(settle(), 0.25f));
    EXPECT(ag_poll_with_user_data(engine, &notification, &number) && notification.what == AG_STARTED && number == 42);
    EXPECT(ag_instances(engine, ag_event(ag_id("placed")), &found, 1, &count) == AG_OK && count == 1 && found.id == placed.id);
    OK(ag_move_instance(engine, placed, (AgVector){0, 0, -4}));
    EXPECT(near(settle(), 0.125f));
}

static void a_state_is_saved_and_restored(void) {
    AgSaving *saving;
    AgRestored *restored;
    AgEmitter emitter;
    AgInstance placed;
    AgArea area;
    const void *bytes;
    uint64_t number;
    size_t count;
    OK(ag_add_emitter(engine, &emitter));
    OK(ag_move_emitter(engine, emitter, &(AgPose){.position = {0, 0, -4}}));
    OK(ag_add_area(engine, ag_id("quiet"), &(AgRegion){.centre = {900, 0, 0}, .radius = 1}, &area));
    OK(ag_post(engine, ag_id("placed"), &(AgPost){.emitter = emitter}, &placed));
    OK(ag_set_user_data(engine, placed, 9));
    OK(ag_save_state(engine, &saving));
    FAILS(ag_saving_bytes(saving, 0, &bytes, &count), AG_PENDING, "not saved");
    OK(ag_render(renderer, NULL, 0));
    OK(ag_saving_bytes(saving, 0, &bytes, &count));
    OK(ag_remove_emitter(engine, emitter));
    EXPECT(settle() == 0);
    FAILS(ag_restore_state(engine, bytes, count - 1, &restored), AG_BAD_STATE, "damaged");
    OK(ag_restore_state(engine, bytes, count, &restored));
    ag_saving_free(saving);
    EXPECT(near(settle(), 0.125f) && !*ag_restored_losses(restored));
    EXPECT(ag_user_data(engine, ag_restored_instance(restored, placed), &number) == AG_OK && number == 9);
    FAILS(ag_remove_area(engine, area), AG_STALE, "stale");
    OK(ag_remove_area(engine, ag_restored_area(restored, area)));
    OK(ag_remove_emitter(engine, ag_restored_emitter(restored, emitter)));
    ag_restored_free(restored);
    EXPECT(settle() == 0);
}

static void a_bus_can_be_measured_and_tapped_and_time_stopped(void) {
    static float samples[4800];
    AgBand bands[128];
    AgLevel level;
    AgFormat format;
    AgStatus before, after;
    AgTap *tap;
    uint64_t lost;
    size_t count;
    OK(ag_meter(engine, ag_id("master"), true));
    OK(ag_post(engine, ag_id("streamed"), NULL, NULL));
    settle();
    OK(ag_tap_create(engine, ag_id("master"), 1, &tap, &format));
    for (int i = 0; i < 12; i++) {
        EXPECT(near(settle(), 0.25f));
    }
    EXPECT(format.sample_rate == 48000 && format.channels == 1);
    EXPECT(ag_tap_read(tap, samples, 4800, &count, &lost) == AG_OK && count == 4800 && samples[4799] == 0.25f && lost > 48000);
    ag_tap_free(tap);
    EXPECT(ag_channel_levels(engine, ag_id("master"), &level, 1, &count) == AG_OK && count == 1 && near(level.rms_db, -12.041f));
    EXPECT(ag_spectrum(engine, ag_id("master"), bands, 128, &count) == AG_OK && count > 100 && bands[100].db < -80);
    OK(ag_output_suspend(engine, true));
    EXPECT(settle() == 0 && ag_status(engine, &before) == AG_OK);
    EXPECT(settle() == 0 && ag_status(engine, &after) == AG_OK && after.clock == before.clock);
    OK(ag_output_suspend(engine, false));
    EXPECT(near(settle(), 0.25f));
}

static bool read_file(void *file, uint64_t offset, void *buffer, size_t count) {
    return !fseek(file, (long)offset, SEEK_SET) && fread(buffer, 1, count, file) == count;
}

static void close_file(void *file) { fclose(file); }

static void a_bank_is_loaded_from_a_reader_held_and_reloaded(void) {
    FILE *file = fopen("cave.bank", "rb");
    AgLoading *loading;
    AgBank *bank;
    EXPECT(file && !fseek(file, 0, SEEK_END));
    OK(ag_load_reader_in_background(engine, (AgReader){file, (uint64_t)ftell(file), read_file, close_file}, &loading));
    OK(ag_loading_result(loading, true));
    ag_loading_free(loading);
    OK(ag_hold(engine, "cave"));
    OK(ag_post(engine, ag_id("cave/hum"), NULL, NULL));
    EXPECT(ag_bank_open("cave.bank", &bank) == AG_OK && !strcmp(ag_bank_name(bank), "cave"));
    OK(ag_reload(engine, (const AgBank *[]){bank}, 1));
    ag_bank_free(bank);
    OK(ag_unload(engine, "cave"));
    EXPECT(near(settle(), 0.5f));
    OK(ag_unload(engine, "cave"));
    EXPECT(settle() == 0);
}

static void count_warnings(void *count, AgSeverity severity, const char *message) {
    *(int *)count += severity == AG_SEVERITY_WARNING && strstr(message, "listener");
}

static bool count_bytes(void *total, const void *bytes, size_t count) {
    EXPECT(*(size_t *)total || !memcmp(bytes, "AGJL", 4));
    *(size_t *)total += count;
    return true;
}

static void *create_nothing(void *user, uint32_t sample_rate, size_t max_channels, const AgEffectSetup *setup) {
    (void)sample_rate, (void)max_channels, (void)setup;
    return user;
}

static void leave_alone(void *state, float *samples, size_t channels, const float *settings, size_t setting_count) {
    (void)state, (void)samples, (void)channels, (void)settings, (void)setting_count;
}

static void note_start(void *has_started) { *(volatile bool *)has_started = true; }

static void an_output_is_captured(const AgBank *bank, const AgOptions *options) {
    bool has_started = false;
    AgResources resources = {.size = sizeof resources, .workers = 1, .on_worker_start = note_start, .user = &has_started};
    float sample = 0;
    size_t count;
    OK(ag_engine_create_with(bank, options, &resources, &engine, NULL));
    FAILS(ag_android_init(&sample, &sample), AG_UNSUPPORTED, "Android");
    OK(ag_output_capture(engine, 1));
    OK(ag_post(engine, ag_id("hum"), NULL, NULL));
    OK(ag_commit(engine));
    OK(ag_output_start(engine, "", 0));
    do {
        OK(ag_output_read_capture(engine, &sample, 1, &count, NULL));
    } while (count == 0);
    EXPECT(sample == 0.5f);
    ag_engine_free(engine);
    EXPECT(has_started);
}

int main(void) {
    void (*const tests[])(void) = {
        the_banks_can_be_listed,
        instances_can_be_asked_about_and_moved,
        a_bus_can_be_measured_and_tapped_and_time_stopped,
        a_state_is_saved_and_restored,
        a_bank_is_loaded_from_a_reader_held_and_reloaded,
    };
    int warnings = 0;
    size_t journal_bytes = 0;
    uint16_t port = 0;
    AgEffect scaler = {"scaler", &warnings, create_nothing, leave_alone, NULL, NULL, NULL};
    AgOptions options = {.seed = 3, .effects = &scaler, .effect_count = 1};
    AgResources resources = {.size = sizeof resources, .output_rate = 44100, .no_workers = true};
    AgFormat format;
    AgBank *bank;
    OK(ag_bank_open("main.bank", &bank));
    OK(ag_engine_create_with(bank, &options, &resources, &engine, &renderer));
    EXPECT(ag_renderer_format(renderer, &format) == AG_OK && format.sample_rate == 44100);
    OK(ag_jobs_create(engine, &jobs));
    OK(ag_set_log(engine, count_warnings, &warnings));
    OK(ag_record_with(engine, &(AgJournalOptions){.size = sizeof(AgJournalOptions), .write = count_bytes, .user = &journal_bytes}));
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        tests[i]();
        OK(ag_stop(engine, ag_all()));
        EXPECT(settle() == 0);
    }
    EXPECT(ag_finish_recording(engine) == AG_OK && journal_bytes > 1000 && warnings == 1);
    FAILS(ag_listen_with(engine, &(AgLinkOptions){.size = sizeof(AgLinkOptions), .address = "here"}, &port), AG_BAD_ARGUMENT, "address");
    EXPECT(ag_listen_with(engine, &(AgLinkOptions){.size = sizeof(AgLinkOptions), .token = "open"}, &port) == AG_OK && port);
    ag_jobs_free(jobs);
    ag_engine_free(engine);
    ag_renderer_free(renderer);
    an_output_is_captured(bank, &options);
    ag_bank_free(bank);
    return 0;
}
