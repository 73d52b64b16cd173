import { Audiograph, AudiographError, type ErrorCode, type Options } from "audiograph";

export function expect(holds: boolean, found: unknown): asserts holds {
  if (!holds) throw new Error(`unexpected: ${JSON.stringify(found)}`);
}

export function expectError(thrown: unknown, code: ErrorCode, words: string): void {
  expect(thrown instanceof AudiographError && thrown.code === code && thrown.message.includes(words), String(thrown));
}

export async function refused(code: ErrorCode, words: string, call: () => unknown): Promise<void> {
  try {
    await call();
  } catch (thrown) {
    expectError(thrown, code, words);
    return;
  }
  expect(false, `no error about ${words}`);
}

export function peakOf(samples: Float32Array): number {
  return samples.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0);
}

export function wait(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Renders in ticks of so many frames, each after `tick` has made its calls. */
export async function renderInTicks(
  context: OfflineAudioContext,
  frames: number,
  tick: (index: number) => unknown,
): Promise<AudioBuffer> {
  const later = Array.from({ length: Math.ceil(context.length / frames) - 1 }, async (_, index) => {
    // A suspension is rounded to a block, and this is clear of that block's edges.
    await context.suspend(((index + 1) * frames - 0.25) / context.sampleRate);
    await tick(index + 1);
    await context.resume();
  });
  await tick(0);
  return (await Promise.all([context.startRendering(), ...later]))[0];
}

/** A node with the tests' main bank, in an offline context. */
export async function offline(frames: number, rate = 48000, options: Options = {}, channels = 2) {
  const context = new OfflineAudioContext(channels, frames, rate);
  const audio = await Audiograph.create(context, "/banks/main.bank", { seed: 7, ...options });
  audio.connect(context.destination);
  const render = async (tickFrames = frames, tick?: (index: number) => unknown) => {
    const buffer = await renderInTicks(context, tickFrames, async (index) => {
      await tick?.(index);
      await audio.flush();
    });
    await audio.flush();
    return buffer;
  };
  return { audio, render };
}
