// Audiograph's runtime. Generated from runtime/capi/src; do not edit.
//
// A call that returns AgResult gives AG_OK, or else changes nothing and leaves its reason in ag_last_error().
// A null pointer gives AG_NULL_POINTER, unless the comment says that it may be null.
// Text is UTF-8. Text that an engine's call gives back lasts at least until its next ag_commit, and beyond that until the
// same thread next asks it for text. The text of ag_devices lasts until the thread calls that again.
// A struct filled with zeros asks for the defaults. One that begins with `size` needs that set, and can grow.
//
// Any thread may call anything, and calls on one engine take turns. Only ag_render, ag_input_push and ag_tap_read never
// wait.
// Do not free an object while another thread is using it.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The frames in the block that an effect is given.
#define AG_BLOCK 128

// What a call came to. Later versions may add codes.
typedef enum AgResult {
  // It worked.
  AG_OK = 0,
  // A pointer that must not be null was.
  AG_NULL_POINTER = 1,
  // A number is not finite or is out of range, text is not UTF-8, or a parameter is of the other kind.
  AG_BAD_ARGUMENT = 2,
  // No event, parameter, label, bus, zone, map, door, line or locale has that id.
  AG_UNKNOWN_NAME = 3,
  // The bank that it needs is not loaded.
  AG_BANK_NOT_LOADED = 4,
  // The instance has ended, or the emitter or area was removed.
  AG_STALE = 5,
  // A pool or the command queue is full.
  AG_FULL = 6,
  // A file or a reader failed.
  AG_IO = 7,
  // The bank is damaged, too new, not a bank, or from a build that does not fit.
  AG_BAD_BANK = 8,
  // The call cannot be made now: it is out of order, or was made from inside a callback.
  AG_WRONG_STATE = 9,
  // The library was built without that feature.
  AG_UNSUPPORTED = 10,
  // A fault in Audiograph itself.
  AG_INTERNAL = 11,
  // Not an error: the bank is still loading, or the state has not been saved yet.
  AG_PENDING = 12,
  // The saved state is damaged, too new, or not a saved state.
  AG_BAD_STATE = 13,
  // Never given. It makes the type 32 bits wide, with room for later members.
  AG_RESULT_WIDEST = 2147483647,
} AgResult;

// What happened to an instance. Each ends with one of finished, stopped, stolen and refused. Later versions may add
// kinds.
typedef enum AgHappening {
  // Something that this header has no name for.
  AG_OTHER,
  AG_STARTED,
  // A clip passed the marker that `text` names.
  AG_MARKER,
  // A loop began another pass.
  AG_LOOPED,
  // It has no voice. `text` says why.
  AG_SILENCED,
  // It has a voice again.
  AG_RETURNED,
  // Its event has an attenuation, but the post gave no position.
  AG_PLAYS_FLAT,
  AG_FINISHED,
  AG_STOPPED,
  // It was ended to make room. `text` says why.
  AG_STOLEN,
  // It never began. `text` says why.
  AG_REFUSED,
  // It began to speak the line whose words are in `text`.
  AG_SUBTITLE_BEGAN,
  // The line that it was speaking is over, or was cut off.
  AG_SUBTITLE_ENDED,
  // It can be heard, and its event has the caption in `text`.
  AG_CAPTIONED,
  // Its music will reach `beat` on `frame`, which is still to come.
  AG_BEAT_AHEAD,
  // Never given. It makes the type 32 bits wide, with room for later members.
  AG_HAPPENING_WIDEST = 2147483647,
} AgHappening;

// Where the sound is going.
typedef enum AgOutputState {
  // No output was started.
  AG_OUTPUT_CLOSED,
  AG_OUTPUT_OPENING,
  AG_OUTPUT_PLAYING,
  // The audio clock runs on, and the sound returns when a device does.
  AG_OUTPUT_NO_DEVICE,
  // The audio clock stands still.
  AG_OUTPUT_SUSPENDED,
  // Never given. It makes the type 32 bits wide, with room for later members.
  AG_OUTPUT_STATE_WIDEST = 2147483647,
} AgOutputState;

// What has become of a post. `ag_explain` says why.
typedef enum AgFate {
  // It awaits a commit, or the frame that it was posted for.
  AG_FATE_PENDING,
  AG_FATE_PLAYING,
  AG_FATE_PAUSED,
  // It exists, but cannot be heard.
  AG_FATE_SILENT,
  AG_FATE_FINISHED,
  AG_FATE_STOPPED,
  AG_FATE_STOLEN,
  AG_FATE_REFUSED,
  // Never given. It makes the type 32 bits wide, with room for later members.
  AG_FATE_WIDEST = 2147483647,
} AgFate;

// How much a message of the log matters.
typedef enum AgSeverity {
  AG_SEVERITY_INFO,
  AG_SEVERITY_WARNING,
  AG_SEVERITY_ERROR,
  // Never given. It makes the type 32 bits wide, with room for later members.
  AG_SEVERITY_WIDEST = 2147483647,
} AgSeverity;

// What the mix is made for.
typedef enum AgSpeakers {
  // Whatever the project says.
  AG_SPEAKERS_DEFAULT,
  AG_SPEAKERS_MONO,
  AG_SPEAKERS_STEREO,
  // Headphones, with direction from an HRTF.
  AG_SPEAKERS_BINAURAL,
  AG_SPEAKERS_QUAD,
  AG_SPEAKERS_SURROUND51,
  AG_SPEAKERS_SURROUND71,
} AgSpeakers;

// A direction along one of the game's axes.
typedef enum AgAxis {
  // +X for right, +Y for up, and -Z for forward.
  AG_AXIS_DEFAULT,
  AG_AXIS_PLUS_X,
  AG_AXIS_MINUS_X,
  AG_AXIS_PLUS_Y,
  AG_AXIS_MINUS_Y,
  AG_AXIS_PLUS_Z,
  AG_AXIS_MINUS_Z,
} AgAxis;

// What `ag_list` can list. Later versions may add kinds.
typedef enum AgList {
  // Every bank that is loaded or has events.
  AG_LIST_BANKS = 1,
  // In the order of loading.
  AG_LIST_LOADED_BANKS,
  // Those that can be posted now.
  AG_LIST_EVENTS,
  // Those that a game can set.
  AG_LIST_PARAMETERS,
  AG_LIST_BUSES,
  AG_LIST_LOCALES,
  // The keys of those that can be spoken in the current locale.
  AG_LIST_LINES,
  // Of the bank `of`, loaded or not.
  AG_LIST_EVENTS_OF_BANK,
  // Those that the event `of` reads, and a game can set.
  AG_LIST_PARAMETERS_OF_EVENT,
  // The names of the properties of the event `of`.
  AG_LIST_PROPERTIES_OF_EVENT,
  // Of the parameter `of`, in the designer's order. A number has none.
  AG_LIST_LABELS_OF_PARAMETER,
} AgList;

// Which media a journal holds. The rest is taken from the banks.
typedef enum AgEmbed {
  // What live edits brought.
  AG_EMBED_EDITS,
  AG_EMBED_NOTHING,
  AG_EMBED_EVERYTHING,
} AgEmbed;

// A bank that has been read, verified and decoded. Making one is the slow part of loading.
typedef struct AgBank AgBank;

// The use that an effect is being made for. It lasts for the call of `create`.
typedef struct AgEffectSetup AgEffectSetup;

// The game's side of the mixer.
typedef struct AgEngine AgEngine;

// A journal of the last few minutes, in memory, with no audio and no samples of inputs. Any thread can use it.
typedef struct AgFlightRecorder AgFlightRecorder;

// Samples that the game makes or receives, such as voice chat, for an event's `Input` node. Its calls never wait, and
// fail while another thread is in one.
typedef struct AgInput AgInput;

// The work of the streams, for a host's own job system. Any number of threads can share it.
typedef struct AgJobs AgJobs;

// A bank that is being loaded on another thread.
typedef struct AgLoading AgLoading;

// The audio thread's side of the mixer.
typedef struct AgRenderer AgRenderer;

// The handles that stand for those of a saved game, and what could not be brought back.
typedef struct AgRestored AgRestored;

// A state that the renderer has been asked for.
typedef struct AgSaving AgSaving;

// A copy of a bus after its fader, for a pad's speaker or a recorder.
typedef struct AgTap AgTap;

// UTF-8 that ends in a zero. It need last only for the call.
typedef const char *AgText;

// The game's own source of a bank's bytes, such as an entry of a pak file.
typedef struct AgReader {
  // Given to the callbacks.
  void *user;
  // How many bytes the bank has.
  uint64_t size;
  // Fills all of `buffer` from `offset` on, and returns whether it could. Any thread may call it, one at a time.
  bool (*read)(void *user, uint64_t offset, void *buffer, size_t count);
  // Called once, on any thread, when nothing more will be read, even if the bank was refused. It may be null.
  void (*close)(void *user);
} AgReader;

// The hash of the name of an event, parameter, label, bus, zone, map, door, line or locale.
// `audiograph build --c-header` writes constants for them.
typedef uint64_t AgId;

// A bus's level after its fader, over about the last 50 ms.
typedef struct AgLevel {
  float peak_db;
  float rms_db;
} AgLevel;

// A bus's loudness, by ITU-R BS.1770.
typedef struct AgLoudness {
  float momentary_lufs;
  float short_term_lufs;
  float integrated_lufs;
  float range_lu;
  float true_peak_db;
} AgLoudness;

// The level around a frequency.
typedef struct AgBand {
  float hz;
  // A sine reads as its peak level.
  float db;
} AgBand;

// What `ag_render` writes.
typedef struct AgFormat {
  // Frames a second.
  uint32_t sample_rate;
  // Samples in a frame, in WAV order.
  uint32_t channels;
} AgFormat;

// A line in the current locale, before it is posted.
typedef struct AgLineInfo {
  const char *speaker;
  const char *text;
  double length_s;
  bool has_audio;
} AgLineInfo;

// One posted event. Usable at once, and harmless when stale. No instance has the id 0.
typedef struct AgInstance {
  uint64_t id;
} AgInstance;

// Where a sound is, as the listener faces.
typedef struct AgBearing {
  // False for a sound with no position.
  bool is_known;
  // 0 is ahead, 90 to the right, -90 to the left, and 180 behind.
  float azimuth_deg;
  // 90 is overhead.
  float elevation_deg;
  float distance_m;
} AgBearing;

// A line that is being spoken.
typedef struct AgSubtitle {
  struct AgInstance instance;
  const char *key;
  const char *speaker;
  const char *text;
  // The locale of the text, which may be a fallback.
  const char *locale;
  // The frame of the audio clock on which it started.
  uint64_t start;
  // The frame on which it will end, unless it is paused, cut off, or changes speed.
  uint64_t end;
  // False for a line that is not recorded yet, whose length is a guess.
  bool has_audio;
  // How far the speaker's mouth is open now, from 0 to 1.
  float mouth;
  struct AgBearing bearing;
} AgSubtitle;

// Words for a sound that is playing, for players who cannot hear it.
typedef struct AgCaption {
  struct AgInstance instance;
  const char *text;
  struct AgBearing bearing;
} AgCaption;

// An effect that assets can use as `Custom`. Only `name` and `process` must be given. No callback may call an engine.
typedef struct AgEffect {
  // What assets call it.
  AgText name;
  // Given to `create`. It must last as long as the engine and its renderer.
  void *user;
  // Makes the state of one use, on any thread but the audio thread. Without it, the state is `user`.
  void *(*create)(void *user, uint32_t sample_rate, size_t max_channels, const struct AgEffectSetup *setup);
  // Changes `AG_BLOCK` frames in place, one channel after another. On the audio thread: it must not allocate or wait.
  void (*process)(void *state, float *samples, size_t channels, const float *settings, size_t setting_count);
  // Whether it must keep running although its input is silent. On the audio thread.
  bool (*is_ringing)(void *state);
  // Forgets all sound. On the audio thread.
  void (*reset)(void *state);
  // Frees what `create` made, on any thread but the audio thread.
  void (*destroy)(void *state);
} AgEffect;

// What the game decides when it starts.
typedef struct AgOptions {
  // Seeds every random choice. 0 draws a fresh seed.
  uint64_t seed;
  // Makes the renderer wait for streams, so that they never starve. Not for a real device.
  bool offline;
  // An `AgSpeakers`.
  uint32_t speakers;
  // The length of one of the game's units. 0 means 1.
  float metres_per_unit;
  // An `AgAxis`.
  uint32_t right;
  // An `AgAxis`.
  uint32_t up;
  // An `AgAxis`.
  uint32_t forward;
  // The game's own effects. Null if there are none.
  const struct AgEffect *effects;
  size_t effect_count;
} AgOptions;

// A host's own heap. Any thread but the audio thread may call it, several at once.
typedef struct AgAllocator {
  // Set it to `sizeof(AgAllocator)`.
  size_t size;
  // Returns a block of `bytes` at a multiple of `alignment`, which is a power of two. Null ends the process.
  void *(*allocate)(void *user, size_t bytes, size_t alignment);
  // Takes one back, with the numbers that it was asked for with.
  void (*release)(void *user, void *block, size_t bytes, size_t alignment);
  // Given to both.
  void *user;
} AgAllocator;

// An engine's memory, in bytes. Short lists are left out, so the sum is a little under what the allocator has given.
typedef struct AgMemory {
  // Set it to `sizeof(AgMemory)`.
  size_t size;
  // The samples and impulses that are loaded, with the heads of streams.
  size_t media;
  // The events, clips and buses that are loaded, without their audio.
  size_t assets;
  // The buffers of effects.
  size_t effects;
  // What the project's counts of voices, instances and emitters set aside.
  size_t pools;
  // The pages of the streams that are open.
  size_t streams;
  // Journals, flight recorders and the live link's own.
  size_t journals;
} AgMemory;

// A place in a piece of music.
typedef struct AgMusicPosition {
  // The section's label.
  AgId section;
  // Which of its segments, from 0.
  uint32_t segment;
  // The beats since that segment's entry cue.
  double beat;
} AgMusicPosition;

// A beat of music.
typedef struct AgBeat {
  // The bar at the entry cue is 1.
  uint32_t bar;
  // Beat 1 is on the bar line.
  uint32_t beat;
  uint32_t beats_per_bar;
  float bpm;
} AgBeat;

// Something that happened to an instance.
typedef struct AgNotification {
  enum AgHappening what;
  // The frame of the audio clock on which it happened.
  uint64_t frame;
  struct AgInstance instance;
  AgId event;
  // May be empty.
  const char *text;
  // Zeros, but for `AG_BEAT_AHEAD`.
  struct AgBeat beat;
} AgNotification;

// A sound card.
typedef struct AgDevice {
  // Stays the same from run to run, so it can be saved in the player's settings.
  const char *id;
  // What to show in a menu.
  const char *name;
} AgDevice;

// The output's state.
typedef struct AgOutputStatus {
  enum AgOutputState state;
  // The same for a log, with the device or the reason.
  const char *text;
  // The time from a frame being mixed to its being heard.
  double latency_s;
} AgOutputStatus;

// Which instances a call reaches. Make one with `ag_all`, `ag_instance`, `ag_emitter` or `ag_event`.
typedef struct AgTarget {
  uint32_t kind;
  uint64_t id;
} AgTarget;

// Something in the world that sounds are posted on. Harmless when stale. No emitter has the id 0.
typedef struct AgEmitter {
  uint64_t id;
} AgEmitter;

// A position, direction or velocity, in the game's units and axes.
typedef struct AgVector {
  float x;
  float y;
  float z;
} AgVector;

// An instance's own value of a parameter.
typedef struct AgValue {
  AgId parameter;
  // For a `Label`. 0 for a `Number`.
  AgId label;
  float number;
} AgValue;

// Where, when and how an event starts.
typedef struct AgPost {
  // The emitter that it follows, if any.
  struct AgEmitter emitter;
  // Its fixed position, or null.
  const struct AgVector *position;
  // Added to the event's volume.
  float volume_db;
  // Added to the event's pitch.
  float pitch_st;
  // The frame of the audio clock on which it starts. One that has passed means at once.
  uint64_t frame;
  // The dialogue line for its `Line` node, or 0.
  AgId line;
  // The input for its `Input` node, or null.
  const struct AgInput *input;
  // Up to six values. Null if there are none.
  const struct AgValue *values;
  size_t value_count;
} AgPost;

// The audio clock, and totals for a log or an overlay.
typedef struct AgStatus {
  // The first frame that has not been rendered.
  uint64_t clock;
  // The clock's frames a second.
  uint32_t sample_rate;
  // The seed of every random choice.
  uint64_t seed;
  // Instances that exist.
  uint32_t instances;
  // Clips being mixed.
  uint32_t voices;
  // Clips running without a voice.
  uint32_t virtual_voices;
  // Streams that are open.
  uint32_t streams;
  // Times that a stream or an input has run dry.
  uint64_t underruns;
  // Callbacks that took longer than the sound they made.
  uint64_t late_callbacks;
  // The share of one core that rendering takes.
  float cpu;
  // Bytes of loaded media.
  uint64_t media_bytes;
  // Notifications lost because nobody read them in time.
  uint64_t dropped_notifications;
} AgStatus;

// What an event is like, before it is posted.
typedef struct AgEventInfo {
  // The longest that it can last at its own pitch. Infinite if it can last until stopped, or speaks a line.
  double length_s;
  // The distance in metres beyond which it is silent. Infinite if it has no attenuation.
  float audible_radius_m;
  // Its words for players who cannot hear it. May be empty.
  const char *caption;
} AgEventInfo;

// What `AgEventInfo` does not say.
typedef struct AgEventTraits {
  // Set it to `sizeof(AgEventTraits)`.
  size_t size;
  // Where it is mixed.
  const char *bus;
  // Whether it has an attenuation, and so wants an emitter or a position.
  bool is_positional;
  // Whether it can last until it is stopped.
  bool loops;
} AgEventTraits;

// A parameter that a game can set. For labels, the values are positions among them.
typedef struct AgParameterInfo {
  // Set it to `sizeof(AgParameterInfo)`.
  size_t size;
  // 0 for a number.
  size_t label_count;
  float min;
  float max;
  // The value until it is set.
  float initial;
} AgParameterInfo;

// What an engine takes from its host.
typedef struct AgResources {
  // Set it to `sizeof(AgResources)`.
  size_t size;
  // The rate at which `ag_render` writes, from 8,000 to 384,000 Hz. 0 means the project's, which the audio clock keeps.
  uint32_t output_rate;
  // How many threads read and decode streams. 0 means two.
  uint32_t workers;
  // Starts none. Each commit then does their work, unless the host has called `ag_jobs_create`.
  bool no_workers;
  // Called on each as it starts, to set its priority and affinity. It may be null.
  void (*on_worker_start)(void *user);
  // Given to the callback.
  void *user;
} AgResources;

// Where a listener or an emitter is.
typedef struct AgPose {
  struct AgVector position;
  // Of any length. With zero, an emitter radiates evenly and a listener faces forward.
  struct AgVector forward;
  // The top of a listener's head. With zero, it is upright.
  struct AgVector up;
  // For Doppler. If null, it is estimated from the positions.
  const struct AgVector *velocity;
  // Where a listener measures distances from. If null, its position.
  const struct AgVector *attenuation_point;
  // This is a jump or a cut, so no velocity is estimated from it.
  bool teleport;
} AgPose;

// What stands between an emitter and the listener.
typedef struct AgBlocked {
  // From 0 to 1: a wall all the way across.
  float occlusion;
  // From 0 to 1: a pillar that sound goes round.
  float obstruction;
} AgBlocked;

// Tests the line from the listener to an emitter. It must not call an engine.
typedef struct AgBlocked (*AgRayCast)(void *user, struct AgEmitter emitter, struct AgVector from, struct AgVector to);

// A box, or a sphere if `radius` is not 0.
typedef struct AgRegion {
  struct AgVector centre;
  // A box's whole length along each axis.
  struct AgVector size;
  // Turns a box about the vertical.
  struct AgVector forward;
  float radius;
} AgRegion;

// A region that the game has added to a zone. Harmless when stale. No area has the id 0.
typedef struct AgArea {
  uint64_t id;
} AgArea;

// Writes all of `bytes`, and returns whether it could.
typedef bool (*AgWrite)(void *user, const void *bytes, size_t count);

// Where a journal goes, and what it holds.
typedef struct AgJournalOptions {
  // Set it to `sizeof(AgJournalOptions)`.
  size_t size;
  // The file to write, if `write` is null.
  AgText path;
  // Any thread may call it, one at a time, until the journal ends.
  AgWrite write;
  // Given to the callback.
  void *user;
  // An `AgEmbed`.
  uint32_t embed;
  // Whether it keeps what inputs play, such as players' voices.
  bool inputs;
} AgJournalOptions;

// Takes one message of the log.
typedef void (*AgLog)(void *user, enum AgSeverity severity, const char *message);

// How the live link listens.
typedef struct AgLinkOptions {
  // Set it to `sizeof(AgLinkOptions)`.
  size_t size;
  // Such as "127.0.0.1:7000". Null means any free port on loopback.
  AgText address;
  // What a tool must say to be let in. It may be null, unless other machines can reach the address.
  AgText token;
  // Permits an address that other machines can reach. The link is not encrypted.
  bool allow_remote;
  // Keeps this machine's tools from finding the game, so that they must be given its address.
  bool unannounced;
} AgLinkOptions;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// On Android, call this before `ag_devices` or `ag_output_start`, with the `JavaVM *` and a `jobject` that is the
// application's `Context`. The library keeps its own reference to that. Calls after the first do nothing. On any other
// system it gives `AG_UNSUPPORTED`.
enum AgResult ag_android_init(void *java_vm, void *context);

// Reads a bank file. If the bank has streams, the file stays open until it is unloaded and freed.
enum AgResult ag_bank_open(AgText path, struct AgBank **out);

// Reads a bank from a copy of `bytes`. To stream from memory with no copy, use `ag_bank_from_reader`.
enum AgResult ag_bank_from_bytes(const void *bytes, size_t count, struct AgBank **out);

// Reads a bank through the game's callbacks. If it has streams, worker threads go on calling them.
enum AgResult ag_bank_from_reader(struct AgReader reader, struct AgBank **out);

// Frees a bank, which may be null. Engines that have loaded it keep what they need.
void ag_bank_free(struct AgBank *bank);

// Adds a bank, whose events can be posted at once. Free the bank afterwards, or unloading will not free its memory.
enum AgResult ag_load(const struct AgEngine *engine, const struct AgBank *bank);

// Reads and adds a bank file on another thread.
enum AgResult ag_load_in_background(const struct AgEngine *engine, AgText path, struct AgLoading **out);

// `AG_OK` once the bank's events can be posted, or why it was not loaded. Until then it waits, or gives `AG_PENDING`.
enum AgResult ag_loading_result(const struct AgLoading *loading, bool wait);

// Frees the handle, which may be null. The load goes on.
void ag_loading_free(struct AgLoading *loading);

// Removes the bank of this name, unless another hold is on it. Its sounds fade out, and a later commit frees their memory.
enum AgResult ag_unload(const struct AgEngine *engine,
                        AgText name);

// Takes one more hold on a bank that is loaded, for another part of the game. Each hold needs its own `ag_unload`, as
// the load does.
enum AgResult ag_hold(const struct AgEngine *engine, AgText name);

// Swaps newer builds of loaded banks in under the playing sounds. Banks of one build that depend on each other must be
// given together.
enum AgResult ag_reload(const struct AgEngine *engine, const struct AgBank *const *banks, size_t count);

// A bank's name. It lasts until the bank is freed. Never null.
const char *ag_bank_name(const struct AgBank *bank);

// Reads a bank through the game's callbacks, and adds it, on another thread.
enum AgResult ag_load_reader_in_background(const struct AgEngine *engine,
                                           struct AgReader reader,
                                           struct AgLoading **out);

// How loud a bus is.
enum AgResult ag_bus_level(const struct AgEngine *engine, AgId bus, struct AgLevel *out);

// The share of a core that a bus takes, with its effects and voices. The first call starts the timing.
enum AgResult ag_bus_cpu(const struct AgEngine *engine, AgId bus, float *out);

// The same for one of a bus's effects, counted from 0. It is zero if there is no such effect.
enum AgResult ag_effect_cpu(const struct AgEngine *engine, AgId bus, uint32_t effect, float *out);

// Starts measuring a bus's loudness afresh, or stops. Four buses can be measured at once.
enum AgResult ag_meter(const struct AgEngine *engine, AgId bus, bool on);

// The loudness of a bus that is being measured.
enum AgResult ag_loudness(const struct AgEngine *engine, AgId bus, struct AgLoudness *out);

// The level of each of a bus's channels, in WAV order. `count` gets how many there are, and `items` as many as fit.
enum AgResult ag_channel_levels(const struct AgEngine *engine,
                                AgId bus,
                                struct AgLevel *items,
                                size_t capacity,
                                size_t *count);

// A band for each semitone from 20 Hz up, of a bus that `ag_meter` is measuring. `count` gets how many there are, and
// `items` as many as fit.
enum AgResult ag_spectrum(const struct AgEngine *engine,
                          AgId bus,
                          struct AgBand *items,
                          size_t capacity,
                          size_t *count);

// Starts copying a bus into a buffer of so many seconds, up to 60. Eight taps can exist at once. `format` may be null.
enum AgResult ag_tap_create(const struct AgEngine *engine,
                            AgId bus,
                            float buffer_s,
                            struct AgTap **out,
                            struct AgFormat *format);

// Takes up to `frames` interleaved frames, and gives how many there were. It never allocates or waits. `lost`, which may
// be null, gets how many have been left out so far because the buffer was full.
enum AgResult ag_tap_read(const struct AgTap *tap,
                          float *samples,
                          size_t frames,
                          size_t *out,
                          uint64_t *lost);

// Frees a tap, which may be null. Not for the audio thread.
void ag_tap_free(struct AgTap *tap);

// Switches the language of dialogue. Its lines come from the bank `lines_NAME`, and from those of its fallbacks.
enum AgResult ag_set_locale(const struct AgEngine *engine, AgId locale);

// A line's text and length.
enum AgResult ag_line_info(const struct AgEngine *engine, AgId line, struct AgLineInfo *out);

// The lines to draw now. `count` gets how many there are, and `items` as many as fit.
enum AgResult ag_subtitles(const struct AgEngine *engine, struct AgSubtitle *items, size_t capacity, size_t *count);

// The captions to draw now. `count` gets how many there are, and `items` as many as fit.
enum AgResult ag_captions(const struct AgEngine *engine, struct AgCaption *items, size_t capacity, size_t *count);

// The language of dialogue. Empty if the project has no locales.
enum AgResult ag_locale(const struct AgEngine *engine, const char **out);

// The place of a setting in the list that `process` gets, or -1 if the asset has no such setting.
int32_t ag_effect_setting(const struct AgEffectSetup *setup, AgText name);

// Makes an engine from the main bank, which may be freed afterwards. `options` may be null.
//
// A host with its own audio callback takes the renderer. Otherwise leave `renderer` null, and call `ag_output_start`.
enum AgResult ag_engine_create(const struct AgBank *main_bank,
                               const struct AgOptions *options,
                               struct AgEngine **out,
                               struct AgRenderer **renderer);

// Stops an engine's output, link and journal, and frees it. It may be null. Its renderer and inputs stay safe to use.
//
// It waits for the engine's threads to end. Those that read streams end with the renderer, if the host has that.
void ag_engine_free(struct AgEngine *engine);

// Hands over the calls made since the last commit, to apply together. Call it once a frame.
enum AgResult ag_commit(const struct AgEngine *engine);

// Makes an input, at 1,000 to 192,000 Hz and in 1 to 16 channels.
enum AgResult ag_input_create(const struct AgEngine *engine,
                              uint32_t sample_rate,
                              uint32_t channels,
                              struct AgInput **out);

// Queues interleaved frames. `taken`, which may be null, gets how many fitted: an input holds two seconds.
enum AgResult ag_input_push(const struct AgInput *input, const float *samples, size_t frames, size_t *taken);

// Says that nothing follows for now. What is queued plays to its end, and the silence afterwards is no underrun.
enum AgResult ag_input_flush(const struct AgInput *input);

// Sets how much must be queued before the input starts or resumes: 20 ms at first.
enum AgResult ag_input_set_delay_ms(const struct AgInput *input, float delay_ms);

// How many frames wait to be played.
enum AgResult ag_input_queued_frames(const struct AgInput *input, size_t *out);

// Frees an input, which may be null. Its event ends once what was pushed has played.
void ag_input_free(struct AgInput *input);

// Has the library take all its memory from the host, for good. It must be the first call.
enum AgResult ag_set_allocator(const struct AgAllocator *allocator);

// What the engine and its renderer take now. It visits every loaded event, so it is not for every frame.
enum AgResult ag_memory(const struct AgEngine *engine, struct AgMemory *out);

// Where an instance's music is, as of at most 50 ms ago. `AG_WRONG_STATE` while it plays no section.
enum AgResult ag_music_position(const struct AgEngine *engine, struct AgInstance instance, struct AgMusicPosition *out);

// Moves an instance's music to a saved position, and selects that section's label. Call it right after the post.
enum AgResult ag_restore_music(const struct AgEngine *engine,
                               struct AgInstance instance,
                               struct AgMusicPosition position);

// The id of a name, or 0 if the name is null or not UTF-8. Errors that follow soon on this thread quote the name.
AgId ag_id(AgText name);

// Takes the next thing that happened, and returns whether there was one. A game that has no use for them need not ask.
bool ag_poll(const struct AgEngine *engine, struct AgNotification *out);

// The same. `user_data`, which may be null, gets what `ag_set_user_data` gave the instance, or 0.
bool ag_poll_with_user_data(const struct AgEngine *engine, struct AgNotification *out, uint64_t *user_data);

// Lists the sound cards. `count` gets how many there are, and `items` as many as fit.
enum AgResult ag_devices(struct AgDevice *items, size_t capacity, size_t *count);

// Starts playing. A null `device_id` follows the system's default, and an empty one plays in real time unheard.
// `buffer_frames` of 0 means 512. Having no device is not an error: see `ag_output_status`.
enum AgResult ag_output_start(const struct AgEngine *engine, AgText device_id, uint32_t buffer_frames);

// Moves the sound to another device, with a fade. `device_id` is as for `ag_output_start`.
enum AgResult ag_output_choose(const struct AgEngine *engine, AgText device_id);

// Fades out and stops the audio clock, as when the game is in the background; or carries on. A device is let go of, and
// a host that pulls samples gets silence.
enum AgResult ag_output_suspend(const struct AgEngine *engine, bool suspended);

// Has the output keep so many seconds of what it plays, up to 60, for `ag_output_read_capture`. Call it before
// `ag_output_start`.
enum AgResult ag_output_capture(const struct AgEngine *engine, float seconds);

// Takes up to `capacity` of the interleaved samples that have been played, and gives how many there were. They have the
// project's rate and the layout that the output started with. `lost`, which may be null, gets the frames that were left
// out since the last call.
enum AgResult ag_output_read_capture(const struct AgEngine *engine,
                                     float *samples,
                                     size_t capacity,
                                     size_t *count,
                                     uint64_t *lost);

// Where the sound is going now.
enum AgResult ag_output_status(const struct AgEngine *engine, struct AgOutputStatus *out);

// The seconds until a frame of the audio clock is heard; negative if it has been. Use it to show a beat in step with
// the sound. `AG_WRONG_STATE` while the output is not running.
enum AgResult ag_output_heard_in(const struct AgEngine *engine, uint64_t frame, double *out);

// Every instance.
struct AgTarget ag_all(void);

// One instance.
struct AgTarget ag_instance(struct AgInstance instance);

// Everything on an emitter.
struct AgTarget ag_emitter(struct AgEmitter emitter);

// Every instance of an event.
struct AgTarget ag_event(AgId event);

// Starts an event. `how` and `out` may be null. After a failure, `out` is a stale handle.
enum AgResult ag_post(const struct AgEngine *engine, AgId event, const struct AgPost *how, struct AgInstance *out);

// Stops instances as their events say: with their own fades and releases.
enum AgResult ag_stop(const struct AgEngine *engine, struct AgTarget target);

// Fades instances out over this time, with no release.
enum AgResult ag_stop_over(const struct AgEngine *engine, struct AgTarget target, float fade_ms);

// Freezes instances, which gives up their voices.
enum AgResult ag_pause(const struct AgEngine *engine, struct AgTarget target);

// Lets paused instances go on.
enum AgResult ag_resume(const struct AgEngine *engine, struct AgTarget target);

// Moves an instance to a time from its beginning.
enum AgResult ag_seek(const struct AgEngine *engine, struct AgInstance instance, double seconds);

// Replaces the volume that an instance was posted with.
enum AgResult ag_set_volume_db(const struct AgEngine *engine, struct AgInstance instance, float db);

// Replaces the pitch that an instance was posted with.
enum AgResult ag_set_pitch_st(const struct AgEngine *engine, struct AgInstance instance, float semitones);

// Sets a number's global value.
enum AgResult ag_set(const struct AgEngine *engine, AgId parameter, float value);

// Sets a number on one instance or emitter.
enum AgResult ag_set_on(const struct AgEngine *engine, struct AgTarget target, AgId parameter, float value);

// Selects a parameter's global label.
enum AgResult ag_select(const struct AgEngine *engine, AgId parameter, AgId label);

// Selects a label on one instance or emitter.
enum AgResult ag_select_on(const struct AgEngine *engine, struct AgTarget target, AgId parameter, AgId label);

// Marks an instance with a number of the game's own, such as an entity's. A saved state keeps it.
enum AgResult ag_set_user_data(const struct AgEngine *engine, struct AgInstance instance, uint64_t user_data);

// The clock and the counters.
enum AgResult ag_status(const struct AgEngine *engine, struct AgStatus *out);

// Whether an instance exists: from its post until it has ended, audible or not.
bool ag_is_playing(const struct AgEngine *engine, struct AgInstance instance);

// How far into its event an instance is.
enum AgResult ag_position_s(const struct AgEngine *engine, struct AgInstance instance, double *out);

// An event's length and reach.
enum AgResult ag_event_info(const struct AgEngine *engine, AgId event, struct AgEventInfo *out);

// What has become of a post. The answer outlasts the instance.
enum AgResult ag_fate(const struct AgEngine *engine, struct AgInstance instance, enum AgFate *out);

// What `ag_set_user_data` gave an instance, or 0. The answer outlasts the instance.
enum AgResult ag_user_data(const struct AgEngine *engine, struct AgInstance instance, uint64_t *out);

// The instances that the game has posted and that still exist. `count` gets how many there are, and `items` as many as
// fit.
enum AgResult ag_instances(const struct AgEngine *engine,
                           struct AgTarget target,
                           struct AgInstance *items,
                           size_t capacity,
                           size_t *count);

// The number that an instance or an emitter reads, or with `ag_all()` the global one: what the game, a node or a zone
// last set, or its default.
enum AgResult ag_value(const struct AgEngine *engine, struct AgTarget target, AgId parameter, float *out);

// The same for a label.
enum AgResult ag_label(const struct AgEngine *engine, struct AgTarget target, AgId parameter, const char **out);

// Lists names, in order of name unless `what`, an `AgList`, says otherwise. `count` gets how many there are, and `items`
// as many as fit.
enum AgResult ag_list(const struct AgEngine *engine,
                      uint32_t what,
                      AgId of,
                      const char **items,
                      size_t capacity,
                      size_t *count);

// The name that an id of any kind is the hash of. It knows what has been loaded, and the events of every bank.
enum AgResult ag_name_of(const struct AgEngine *engine, AgId id, const char **out);

// An event's bus, and how it is to be posted.
enum AgResult ag_event_traits(const struct AgEngine *engine, AgId event, struct AgEventTraits *out);

// What an event's designer has written for the game under a name.
enum AgResult ag_event_property(const struct AgEngine *engine, AgId event, AgText name, const char **out);

// A parameter's range and default.
enum AgResult ag_parameter_info(const struct AgEngine *engine, AgId parameter, struct AgParameterInfo *out);

// The rate and channels of a renderer. They never change.
enum AgResult ag_renderer_format(const struct AgRenderer *renderer, struct AgFormat *out);

// Writes any number of interleaved frames, or silence if it fails. It never allocates or waits, unless it fails.
// For no frames, `samples` may be null, and it only takes in what has been committed.
enum AgResult ag_render(const struct AgRenderer *renderer, float *samples, size_t frames);

// Frees a renderer, which may be null. Not for the audio thread.
void ag_renderer_free(struct AgRenderer *renderer);

// `ag_engine_create`, with a say in the rate and the threads.
enum AgResult ag_engine_create_with(const struct AgBank *main_bank,
                                    const struct AgOptions *options,
                                    const struct AgResources *resources,
                                    struct AgEngine **out,
                                    struct AgRenderer **renderer);

// Leaves the work of the streams to the host.
enum AgResult ag_jobs_create(const struct AgEngine *engine, struct AgJobs **out);

// Reads and decodes the most urgent page of a stream, and returns whether there was one. Run them all at least once a
// frame.
bool ag_jobs_run(const struct AgJobs *jobs);

// Frees it. It may be null.
void ag_jobs_free(struct AgJobs *jobs);

// Why this thread's last failed call failed. Never null. It lasts until the thread's next failure.
const char *ag_last_error(void);

// The library's version, such as "0.2.0".
const char *ag_version(void);

// Makes an emitter, at the origin.
enum AgResult ag_add_emitter(const struct AgEngine *engine, struct AgEmitter *out);

// Removes an emitter. Its loops stop, and its one-shots finish where it was.
enum AgResult ag_remove_emitter(const struct AgEngine *engine, struct AgEmitter emitter);

// Moves an emitter.
enum AgResult ag_move_emitter(const struct AgEngine *engine, struct AgEmitter emitter, const struct AgPose *pose);

// Makes an emitter a line, whose ends are offsets from its position. It is heard from its nearest point.
enum AgResult ag_set_line(const struct AgEngine *engine,
                          struct AgEmitter emitter,
                          struct AgVector from,
                          struct AgVector to);

// Makes an emitter a box around its position, or with a size of zero a point again.
enum AgResult ag_set_box(const struct AgEngine *engine, struct AgEmitter emitter, struct AgVector size);

// Makes an emitter's pose relative to the listener of this number, or with -1 to the world again.
enum AgResult ag_attach_emitter(const struct AgEngine *engine, struct AgEmitter emitter, int32_t listener);

// Says what stands between an emitter and the listener.
enum AgResult ag_set_occlusion(const struct AgEngine *engine, struct AgEmitter emitter, struct AgBlocked blocked);

// Has the game test up to `budget` of the emitters that need it most, and sets their occlusion. `user` may be null.
enum AgResult ag_cast_rays(const struct AgEngine *engine, size_t budget, AgRayCast cast, void *user);

// Moves listener 0 to 3, and makes it listen. A game with one listener moves 0.
enum AgResult ag_move_listener(const struct AgEngine *engine, uint32_t listener, const struct AgPose *pose);

// Stops a listener listening.
enum AgResult ag_remove_listener(const struct AgEngine *engine, uint32_t listener);

// Makes a zone cover a region too.
enum AgResult ag_add_area(const struct AgEngine *engine, AgId zone, const struct AgRegion *region, struct AgArea *out);

// Moves or resizes an area.
enum AgResult ag_move_area(const struct AgEngine *engine, struct AgArea area, const struct AgRegion *region);

// Takes an area out of its zone.
enum AgResult ag_remove_area(const struct AgEngine *engine, struct AgArea area);

// Makes a loaded map the world's geometry, with all of its doors open. With 0, sound goes straight again.
enum AgResult ag_set_map(const struct AgEngine *engine, AgId map);

// Says how far a door of that map is open, from 0 to 1. `door` is the id of its name in the mesh.
enum AgResult ag_set_door(const struct AgEngine *engine, AgId door, float open);

// Mixes for another `AgSpeakers` from now on. The renderer's channels stay as they are.
enum AgResult ag_set_speakers(const struct AgEngine *engine, uint32_t speakers);

// Moves an instance that was posted at a position.
enum AgResult ag_move_instance(const struct AgEngine *engine, struct AgInstance instance, struct AgVector position);

// Commits, and asks for the audio's state as those calls leave it.
enum AgResult ag_save_state(const struct AgEngine *engine, struct AgSaving **out);

// The state, which lasts until `saving` is freed. Until the renderer has begun its next block it waits for up to
// `wait_ms`, and then gives `AG_PENDING`. A host that is not pulling samples can call `ag_render` for no frames.
enum AgResult ag_saving_bytes(const struct AgSaving *saving, uint32_t wait_ms, const void **bytes, size_t *count);

// Frees it, and its bytes. It may be null.
void ag_saving_free(struct AgSaving *saving);

// Goes on from a saved state. Load its banks first. What is playing fades out over 5 ms, and every handle so far
// becomes stale: `out` gives those that stand for the saved ones.
enum AgResult ag_restore_state(const struct AgEngine *engine, const void *bytes, size_t count, struct AgRestored **out);

// The handle that a saved instance has now. Its id is 0 if that had ended, or was dropped.
struct AgInstance ag_restored_instance(const struct AgRestored *restored, struct AgInstance saved);

// The same for an emitter.
struct AgEmitter ag_restored_emitter(const struct AgRestored *restored, struct AgEmitter saved);

// The same for an area.
struct AgArea ag_restored_area(const struct AgRestored *restored, struct AgArea saved);

// What is not as it was saved, one thing a line. Never null, and empty if there is nothing. It lasts until `restored`
// is freed.
const char *ag_restored_losses(const struct AgRestored *restored);

// Frees it. It may be null.
void ag_restored_free(struct AgRestored *restored);

// A few lines on what became of a post and why, with every gain from its clip to the output.
enum AgResult ag_explain(const struct AgEngine *engine, struct AgInstance instance, const char **out);

// Likely mistakes in the game's calls so far, one a line. Empty if there are none.
enum AgResult ag_hints(const struct AgEngine *engine, const char **out);

// `AG_IO`, with the reason as the last error, if a stream could not be read since the last call.
enum AgResult ag_stream_fault(const struct AgEngine *engine);

// Starts a journal in a new file, for `audiograph replay`, without what inputs play.
enum AgResult ag_record(const struct AgEngine *engine, AgText path);

// Starts a journal with options, in a new file or through the game's callback.
enum AgResult ag_record_with(const struct AgEngine *engine, const struct AgJournalOptions *options);

// Ends the journal, and says whether all of it was written. Freeing the engine also ends it.
enum AgResult ag_finish_recording(const struct AgEngine *engine);

// Starts keeping at least the last `seconds` of the game, or as much of them as fits in `bytes`.
enum AgResult ag_flight_recorder_create(const struct AgEngine *engine,
                                        double seconds,
                                        size_t bytes,
                                        struct AgFlightRecorder **out);

// Writes what it has to a file, for `audiograph replay`. Recording goes on.
enum AgResult ag_flight_recorder_save(const struct AgFlightRecorder *recorder, AgText path);

// The same to the game's callback, which is called once.
enum AgResult ag_flight_recorder_write(const struct AgFlightRecorder *recorder, AgWrite write, void *user);

// Stops it, and joins its thread. It may be null.
void ag_flight_recorder_free(struct AgFlightRecorder *recorder);

// Has each `ag_commit` call `log` with what has gone wrong: failed streams and journals, changes of device, hints,
// underruns, late callbacks and muted effects. It takes what `ag_stream_fault` would have given. The message lasts for
// the call. A null `log` ends it.
enum AgResult ag_set_log(const struct AgEngine *engine, AgLog log, void *user);

// Lets the editor and `audiograph watch` on this machine find this game and tune it. It needs the `live` feature.
enum AgResult ag_listen(const struct AgEngine *engine);

// Listens as `options` say, as for a tool on another machine, in place of any earlier link. `port`, which may be null,
// gets the one that it listens on.
enum AgResult ag_listen_with(const struct AgEngine *engine, const struct AgLinkOptions *options, uint16_t *port);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
