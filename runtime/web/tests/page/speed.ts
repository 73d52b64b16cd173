// 256 looping voices of 32 noise clips at 44.1 kHz, each at its own pitch, circle the listener and move every 16 ms.
// Left still, they need no suspensions of the context, and only the mixing is timed.

import { Audiograph } from "audiograph";

import { expect, peakOf, renderInTicks } from "./rig.js";

declare function cpuSeconds(): Promise<number>;

const [VOICES, CLIPS, RATE, TICK_FRAMES, SECONDS] = [256, 32, 48000, 768, 8];
const voices = Array.from({ length: VOICES }, (_, index) => index);

function speedOf(voice: number): number {
  return 0.8 + (0.45 * ((voice * 37) % VOICES)) / VOICES;
}

function placeOf(voice: number, tick: number): [number, number, number] {
  const [radius, angle] = [2 + (18 * voice) / VOICES, voice + (tick * TICK_FRAMES) / RATE];
  return [radius * Math.cos(angle), 0, radius * Math.sin(angle)];
}

/** The share of a core that a render would take in real time, on all threads together. */
async function time(
  moves: boolean,
  prepare: (context: OfflineAudioContext) => Promise<(tick: number) => unknown>,
): Promise<number> {
  const context = new OfflineAudioContext(2, SECONDS * RATE, RATE);
  const tick = await prepare(context);
  const began = await cpuSeconds();
  const sound = await renderInTicks(context, moves ? TICK_FRAMES : context.length, tick);
  const taken = ((await cpuSeconds()) - began) / SECONDS;
  expect(peakOf(sound.getChannelData(0).subarray(-RATE)) > 0.01, "silence");
  return taken;
}

async function audiograph(moves: boolean): Promise<number> {
  let audio: Audiograph | undefined;
  const taken = await time(moves, async (context) => {
    const node = (audio = await Audiograph.create(context, "/benchmark/banks/main.bank"));
    node.connect(context.destination);
    const emitters = voices.map((voice) => node.addEmitter(placeOf(voice, 0)));
    for (const [voice, emitter] of emitters.entries()) {
      emitter.post(`noise/${String(voice % CLIPS)}`, { pitchSt: 12 * Math.log2(speedOf(voice)) });
    }
    return (tick) => {
      for (const [voice, emitter] of emitters.entries()) emitter.move(placeOf(voice, tick));
      return node.flush();
    };
  });
  const status = await audio?.status();
  expect(status?.voices === VOICES, status);
  audio?.close();
  return taken;
}

function panners(moves: boolean): Promise<number> {
  return time(moves, async (context) => {
    // A context at the clips' own rate leaves them as they are.
    const decoder = new OfflineAudioContext(1, 1, 44100);
    const read = async (clip: number) => (await fetch(`/benchmark/${String(clip)}.wav`)).arrayBuffer();
    const clips = await Promise.all(voices.slice(0, CLIPS).map(async (it) => decoder.decodeAudioData(await read(it))));
    const nodes = voices.map((voice) => {
      const options = { buffer: clips[voice % CLIPS], loop: true, playbackRate: speedOf(voice) };
      const [source, panner] = [new AudioBufferSourceNode(context, options), new PannerNode(context)];
      // One position for each block is far quicker than one for each frame.
      for (const axis of [panner.positionX, panner.positionY, panner.positionZ]) axis.automationRate = "k-rate";
      source.connect(panner).connect(context.destination);
      source.start();
      return panner;
    });
    return (tick) => {
      for (const [voice, panner] of nodes.entries()) {
        [panner.positionX.value, , panner.positionZ.value] = placeOf(voice, tick);
      }
    };
  });
}

/** The best of several runs of each, in turn. The first also lets the browser optimise the WebAssembly. */
export async function compare(moves: boolean): Promise<{ ours: number; theirs: number }> {
  const best = { ours: Infinity, theirs: Infinity };
  for (let run = 0; run < 4; run++) {
    best.ours = Math.min(best.ours, await audiograph(moves));
    best.theirs = Math.min(best.theirs, await panners(moves));
  }
  return best;
}

/** The milliseconds that a bank takes to load, and the longest that the audio thread is then busy. */
export async function loading(): Promise<{ total: number; stall: number }> {
  const best = { total: Infinity, stall: Infinity };
  const audio = await Audiograph.create(new OfflineAudioContext(2, 128, RATE), "/banks/main.bank");
  const bank = await (await fetch("/banks/level.bank")).blob();
  for (let run = 0; run < 6; run++) {
    const state = { began: performance.now(), isLoaded: false, stall: 0 };
    const loaded = audio.load(bank).then(() => (state.isLoaded = true));
    while (!state.isLoaded) {
      const asked = performance.now();
      await audio.flush();
      state.stall = Math.max(state.stall, performance.now() - asked);
    }
    await loaded;
    best.total = Math.min(best.total, performance.now() - state.began);
    best.stall = Math.min(best.stall, state.stall);
    await audio.unload("level");
  }
  return best;
}
