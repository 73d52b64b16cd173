import { Audiograph } from "audiograph";

import { expect, peakOf, wait } from "./rig.js";

async function live(sampleRate = 48000) {
  const context = new AudioContext({ sampleRate });
  const audio = await Audiograph.create(context, "/banks/main.bank");
  const analyser = new AnalyserNode(context);
  audio.connect(analyser).connect(context.destination);
  const peak = () => {
    const samples = new Float32Array(analyser.fftSize);
    analyser.getFloatTimeDomainData(samples);
    return peakOf(samples);
  };
  /** Waits for so many seconds of the context's time. */
  const play = async (seconds: number) => {
    for (const end = context.currentTime + seconds; context.currentTime < end;) await wait(10);
  };
  return { context, audio, peak, play };
}

export async function autoplay(): Promise<void> {
  const { context, audio, peak, play } = await live();
  const [tone, early] = [audio.post("tone"), audio.post("marked")];
  const errors: string[] = [];
  audio.addEventListener("error", ({ detail }) => errors.push(detail.message));
  // A game's loop runs all the while.
  for (let frame = 0; frame < 3000; frame++) {
    audio.moveListener([frame, 0, 0]);
    await (frame % 100 ? Promise.resolve() : wait(20));
  }
  expect(context.state === "suspended", "the browser let it play with no gesture");
  let markers = 0;
  audio.addEventListener("marker", () => markers++);
  const clicked = new Promise<typeof tone>((resolve) => {
    addEventListener("click", () => {
      resolve(audio.post("marked"));
    });
  });
  console.info("click");
  expect((await (await clicked).ended).outcome === "finished", "the click's own sound was dropped");
  await play(0.2);
  expect((await early.ended).outcome === "stopped" && markers === 1, "a stale one-shot played");
  expect(tone.isPlaying && peak() > 0.15 && errors.length === 0, [peak(), errors]);

  await context.suspend();
  console.info("click");
  await wait(1000);
  expect((context.state as string) === "suspended", "a click undid the page's own suspension");
}

/** A headless tab is never hidden, so the page is only told that it is. */
export async function aHiddenTab(): Promise<void> {
  const { audio, peak, play } = await live();
  const setHidden = async (value: boolean) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
    await audio.flush();
    await play(0.3);
    return { peak: peak(), clock: (await audio.status()).clock };
  };
  audio.post("tone");
  console.info("click");
  const [shown, hidden, later] = [await setHidden(false), await setHidden(true), await setHidden(true)];
  const back = await setHidden(false);
  expect(shown.peak > 0.15 && hidden.peak === 0 && later.clock === hidden.clock, [shown, hidden, later]);
  expect(back.peak > 0.15 && back.clock > later.clock, back);
}

export async function aMinuteOfMusic(): Promise<string> {
  const { audio, peak, play } = await live(44100);
  await audio.load("/banks/level.bank");
  const warnings: string[] = [];
  audio.addEventListener("silenced", ({ detail }) => warnings.push(detail.reason));
  console.info("click");
  await play(0.1);
  audio.post("level/music");
  audio.post("level/vorbis");
  for (let second = 0; second < 60; second += 3) {
    // The page stalls for longer than a stream holds.
    for (const end = performance.now() + (second === 30 ? 1500 : 0); performance.now() < end;);
    await play(3);
    expect(peak() > 0.001, `silence after ${String(second)} s`);
  }
  const status = await audio.status();
  expect(status.clock >= 60 && status.streams === 3 && status.underruns === 0, status);
  expect(warnings.length === 0 && !crossOriginIsolated, warnings);
  return JSON.stringify(status);
}
