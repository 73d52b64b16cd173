// Checks the calls that the examples do not make, against the project in programs.rs. Run in its folder of banks.

#include <math.h>

#include "expect.h"

static AgEngine *engine;
static AgRenderer *renderer;
static int effects_alive, readers_closed;

// Commits, renders a fifth of a second, and returns the last sample.
static float settle(void) {
    static float samples[9600];
    OK(ag_commit(engine));
    OK(ag_render(renderer, samples, 9600));
    return samples[9599];
}

static void silence(void) {
    OK(ag_stop(engine, ag_all()));
    EXPECT(settle() == 0);
    for (AgNotification notification; ag_poll(engine, &notification);) {
    }
}

static void *create_scaler(void *user, uint32_t sample_rate, size_t max_channels, const AgEffectSetup *setup) {
    int32_t *factor = malloc(sizeof *factor);
    EXPECT(sample_rate == 48000 && max_channels >= 1 && ag_effect_setting(setup, "none") == -1);
    *factor = ag_effect_setting(setup, "factor");
    ++*(int *)user;
    return factor;
}

static void scale(void *state, float *samples, size_t channels, const float *settings, size_t setting_count) {
    EXPECT(setting_count == 1);
    for (size_t i = 0; i < channels * AG_BLOCK; i++) {
        samples[i] *= settings[*(int32_t *)state];
    }
}

static void destroy_scaler(void *state) {
    free(state);
    effects_alive--;
}

static void mistakes_give_a_code_and_a_message(void) {
    AgInstance instance = {99};
    AgBank *bank;
    FAILS(ag_post(engine, ag_id("hmu"), NULL, &instance), AG_UNKNOWN_NAME, "no event \"hmu\"");
    EXPECT(instance.id == 0);
    FAILS(ag_post(engine, ag_id("hum"), &(AgPost){.volume_db = NAN}, NULL), AG_BAD_ARGUMENT, "volume_db");
    FAILS(ag_post(engine, ag_id("hum"), &(AgPost){.value_count = 1}, NULL), AG_NULL_POINTER, "values");
    FAILS(ag_seek(engine, (AgInstance){UINT64_MAX}, 1), AG_STALE, "stale");
    FAILS(ag_move_emitter(engine, (AgEmitter){UINT64_MAX}, &(AgPose){.teleport = true}), AG_STALE, "stale");
    FAILS(ag_set_speakers(engine, 77), AG_BAD_ARGUMENT, "speakers");
    FAILS(ag_move_listener(engine, 256, &(AgPose){.teleport = true}), AG_BAD_ARGUMENT, "listener");
    FAILS(ag_render(renderer, (float[1]){0}, SIZE_MAX), AG_BAD_ARGUMENT, "samples");
    FAILS(ag_bank_open("none.bank", &bank), AG_IO, "none.bank");
    FAILS(ag_bank_open("\xff", &bank), AG_BAD_ARGUMENT, "UTF-8");
    FAILS(ag_bank_from_bytes("RIFF", 4, &bank), AG_BAD_BANK, "not an Audiograph bank");
    EXPECT(bank == NULL && settle() == 0);
}

static void an_instance_can_be_followed_and_changed(void) {
    AgInstance hum;
    AgNotification notification;
    AgLevel level;
    AgEventInfo info;
    AgStatus status;
    const char *text;
    double seconds;
    OK(ag_post(engine, ag_id("hum"), NULL, &hum));
    EXPECT(settle() == 0.5f && ag_is_playing(engine, hum));
    EXPECT(ag_poll(engine, &notification) && notification.what == AG_STARTED && notification.instance.id == hum.id);
    EXPECT(ag_poll(engine, &notification) && notification.what == AG_MARKER && !strcmp(notification.text, "middle"));
    EXPECT(ag_position_s(engine, hum, &seconds) == AG_OK && fabs(seconds - 0.2) < 0.003);
    EXPECT(ag_bus_level(engine, ag_id("master"), &level) == AG_OK && fabsf(level.peak_db + 6.02f) < 0.01f);
    float cpu = -1;
    EXPECT(ag_bus_cpu(engine, ag_id("nowhere"), &cpu) != AG_OK && cpu == -1);
    EXPECT(ag_bus_cpu(engine, ag_id("master"), &cpu) == AG_OK && cpu == 0);
    EXPECT(ag_effect_cpu(engine, ag_id("master"), 99, &cpu) == AG_OK && cpu == 0);
    EXPECT(ag_event_info(engine, ag_id("hum"), &info) == AG_OK && isinf(info.length_s));
    EXPECT(ag_status(engine, &status) == AG_OK && status.voices == 1 && status.seed == 3);
    EXPECT(ag_explain(engine, hum, &text) == AG_OK && strstr(text, "\"hum\" is playing"));
    OK(ag_set_volume_db(engine, hum, -20));
    OK(ag_set(engine, ag_id("level"), 0.5f));
    EXPECT(fabsf(settle() - 0.025f) < 1e-5f);
    OK(ag_pause(engine, ag_event(ag_id("hum"))));
    EXPECT(settle() == 0);
    OK(ag_resume(engine, ag_instance(hum)));
    OK(ag_set(engine, ag_id("level"), 1));
    EXPECT(fabsf(settle() - 0.05f) < 1e-5f);
}

static bool refuse_to_read(void *user, uint64_t offset, void *buffer, size_t count) {
    (void)user, (void)offset, (void)buffer, (void)count;
    return false;
}

static void count_close(void *user) { ++*(int *)user; }

static void banks_load_and_unload(void) {
    AgLoading *loading;
    AgBank *bank;
    FAILS(ag_post(engine, ag_id("cave/hum"), NULL, NULL), AG_BANK_NOT_LOADED, "\"cave\"");
    OK(ag_load_in_background(engine, "cave.bank", &loading));
    OK(ag_loading_result(loading, true));
    ag_loading_free(loading);
    OK(ag_post(engine, ag_id("cave/hum"), NULL, NULL));
    EXPECT(settle() == 0.5f);
    OK(ag_unload(engine, "cave"));
    EXPECT(settle() == 0);
    FAILS(ag_bank_from_reader((AgReader){&readers_closed, 100, refuse_to_read, count_close}, &bank), AG_IO, "reader");
    EXPECT(readers_closed == 1);
}

static void an_input_plays_through_the_games_own_effect(void) {
    static float samples[24000];
    AgInput *input;
    size_t frames;
    for (size_t i = 0; i < 24000; i++) {
        samples[i] = 0.25f;
    }
    OK(ag_input_create(engine, 48000, 1, &input));
    EXPECT(ag_input_push(input, samples, 24000, &frames) == AG_OK && frames == 24000);
    OK(ag_post(engine, ag_id("chat"), &(AgPost){.input = input}, NULL));
    EXPECT(settle() == 0.75f);
    EXPECT(ag_input_queued_frames(input, &frames) == AG_OK && frames == 14400);
    ag_input_free(input);
}

static AgBlocked hit_a_wall(void *user, AgEmitter emitter, AgVector from, AgVector to) {
    EXPECT(emitter.id == ((AgEmitter *)user)->id && from.z == 0 && to.z == -4);
    FAILS(ag_post(engine, ag_id("hum"), NULL, NULL), AG_WRONG_STATE, "callback");
    return (AgBlocked){.occlusion = 1};
}

static void the_world_changes_what_is_heard(void) {
    AgEmitter emitter;
    AgArea area;
    OK(ag_add_emitter(engine, &emitter));
    OK(ag_move_emitter(engine, emitter, &(AgPose){.position = {0, 0, -4}}));
    OK(ag_post(engine, ag_id("placed"), &(AgPost){.emitter = emitter}, NULL));
    EXPECT(fabsf(settle() - 0.125f) < 1e-4f);
    OK(ag_add_area(engine, ag_id("quiet"), &(AgRegion){.radius = 50}, &area));
    settle();
    EXPECT(fabsf(settle() - 0.0125f) < 1e-4f);
    OK(ag_remove_area(engine, area));
    FAILS(ag_remove_area(engine, area), AG_STALE, "stale");
    settle();
    FAILS(ag_set_map(engine, ag_id("attic")), AG_UNKNOWN_NAME, "attic");
    OK(ag_set_map(engine, ag_id("hall")));
    FAILS(ag_set_door(engine, ag_id("hatch"), 0), AG_UNKNOWN_NAME, "hatch");
    OK(ag_set_door(engine, ag_id("gate"), 0));
    for (int wait = 0; wait < 20; wait++) settle();
    /* The door takes 40 dB at 250 Hz, and 33 from a constant. */
    EXPECT(settle() > 0.002f && settle() < 0.003f);
    OK(ag_set_map(engine, 0));
    for (int wait = 0; wait < 20; wait++) settle();
    EXPECT(fabsf(settle() - 0.125f) < 1e-4f);
    OK(ag_cast_rays(engine, 8, hit_a_wall, &emitter));
    settle();
    EXPECT(settle() < 0.1f);
    OK(ag_remove_emitter(engine, emitter));
    EXPECT(settle() == 0);
}

static void a_line_is_spoken_with_its_subtitle(void) {
    AgBank *bank;
    AgSubtitle subtitle;
    size_t count;
    OK(ag_set_locale(engine, ag_id("es")));
    OK(ag_bank_open("lines_es.bank", &bank));
    OK(ag_load(engine, bank));
    ag_bank_free(bank);
    OK(ag_post(engine, ag_id("say"), &(AgPost){.line = ag_id("hello")}, NULL));
    EXPECT(fabsf(settle() - 0.5f) < 0.05f);
    EXPECT(ag_subtitles(engine, &subtitle, 1, &count) == AG_OK && count == 1);
    // A frame's texts can be drawn together, even just after its commit.
    AgCaption caption;
    for (int i = 0; i < 8; i++) {
        EXPECT(ag_captions(engine, &caption, 1, &count) == AG_OK && count == 1);
    }
    OK(ag_commit(engine));
    EXPECT(!strcmp(caption.text, "A voice"));
    EXPECT(!strcmp(subtitle.text, "¡Hola!") && !strcmp(subtitle.speaker, "Guide") && !subtitle.bearing.is_known);
}

int main(int argc, char **argv) {
    (void)argv;
    void (*const tests[])(void) = {
        mistakes_give_a_code_and_a_message,
        an_instance_can_be_followed_and_changed,
        banks_load_and_unload,
        an_input_plays_through_the_games_own_effect,
        the_world_changes_what_is_heard,
        a_line_is_spoken_with_its_subtitle,
    };
    AgEffect scaler = {"scaler", &effects_alive, create_scaler, scale, NULL, NULL, destroy_scaler};
    AgOptions options = {.seed = 3, .offline = true, .effects = &scaler, .effect_count = 1};
    AgBank *bank;
    OK(ag_bank_open("main.bank", &bank));
    OK(ag_engine_create(bank, &options, &engine, &renderer));
    ag_bank_free(bank);
    AgJournalOptions with_inputs = {.size = sizeof with_inputs, .path = "calls.journal", .inputs = true};
    OK(argc > 1 ? ag_record_with(engine, &with_inputs) : ag_record(engine, with_inputs.path));
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        tests[i]();
        silence();
    }
    OK(ag_finish_recording(engine));
    ag_engine_free(engine);
    OK(ag_render(renderer, (float[512]){0}, 512));
    ag_renderer_free(renderer);
    EXPECT(effects_alive == 0);
    return 0;
}
