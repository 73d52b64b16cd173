import { Audiograph, type AudiographError } from "audiograph";

import { expect, expectError, offline, peakOf, refused } from "./rig.js";

function collectErrors(audio: Audiograph): AudiographError[] {
  const errors: AudiographError[] = [];
  audio.addEventListener("error", (event) => {
    event.preventDefault();
    errors.push(event.detail);
  });
  return errors;
}

function create(bank: string | ArrayBuffer): Promise<Audiograph> {
  return Audiograph.create(new OfflineAudioContext(2, 128, 48000), bank);
}

export async function wrongNames(): Promise<void> {
  const { audio, render } = await offline(4800);
  const errors = collectErrors(audio);
  await refused("unknown-name", 'no event "hït"', () => audio.post("hït"));
  await refused("unknown-name", '"rmp"', () => audio.post("hit", { values: { rmp: 1 } }));
  await refused("unknown-name", 'no label "mud"', () => audio.post("hit", { values: { surface: "mud" } }));
  await refused("bad-argument", "takes a number", () => audio.post("hit", { values: { rpm: "fast" } }));
  await refused("bad-argument", "`at` is not a finite", () => audio.post("hit", { at: [0, NaN, 0] }));
  await refused("bank-not-loaded", 'needs bank "level"', () => audio.post("level/music"));
  await refused("bank-not-loaded", '"level"', () => audio.unload("level"));
  const emitter = audio.addEmitter();
  emitter.remove();
  await refused("stale", "removed", () => emitter.post("hit"));

  // These are found by the mixer.
  audio.addArea("attic", { centre: [0, 0, 0], radius: 1 });
  const line = audio.post("say", { line: "goodbye" });
  audio.setMap("moon");
  audio.post("tone");
  expect(peakOf((await render()).getChannelData(0)) > 0.17, "a refused call spoilt its batch");
  expect(errors.length === 3 && (await line.ended).outcome === "refused", errors.map(String));
  expectError(errors[0], "unknown-name", 'no zone "attic"');
  expectError(errors[1], "unknown-name", 'no line "goodbye"');
  expectError(errors[2], "unknown-name", 'no map "moon"');
}

export async function badBanks(): Promise<void> {
  await refused("bad-bank", "/banks/flipped.bank: ", () => create("/banks/flipped.bank"));
  await refused("bad-bank", "not an Audiograph bank", () => create(new ArrayBuffer(0)));
  await refused("bad-bank", "start from main.bank", () => create("/banks/level.bank"));
  const { audio, render } = await offline(4800);
  await refused("bad-bank", "100000", () => audio.load("/banks/short.bank"));
  await refused("bad-bank", "checksum", () => audio.load("/banks/flipped.bank"));
  await refused("wrong-state", "loaded already", () => audio.load("/banks/main.bank"));
  audio.post("tone");
  expect(peakOf((await render()).getChannelData(0)) > 0.17, "a bad bank silenced the mixer");
}

export async function failedDownloads(): Promise<void> {
  await refused("download", "/missing.bank: the server answered 404", () => create("/missing.bank"));
  await refused("download", "cannot download /cut.bank", () => create("/cut.bank"));
  await refused("download", "sent a web page", () => create("/run.html"));
  const { audio } = await offline(128);
  const aborted: unknown = await audio.load("/banks/level.bank", { signal: AbortSignal.abort() }).catch(String);
  expect(String(aborted).startsWith("AbortError"), aborted);
}

export async function aDamagedStream(): Promise<void> {
  const { audio, render } = await offline(20 * 48000);
  const errors = collectErrors(audio);
  // One stream takes more than half of the bank.
  const bytes = new Uint8Array(await (await fetch("/banks/level.bank")).arrayBuffer());
  await audio.load(bytes.fill(85, bytes.length >> 1, (bytes.length >> 1) + 8));
  const happened: string[] = [];
  const music = audio.post("level/music");
  for (const what of ["silenced", "ended"] as const) music.addEventListener(what, () => happened.push(what));
  const sound = (await render(12800)).getChannelData(0);
  expect(errors.length === 1 && !happened.includes("ended"), [errors.map(String), happened]);
  expectError(errors[0], "bad-bank", "checksum");
  expect((await audio.status()).underruns > 0 && peakOf(sound.subarray(-48000)) > 0.01, "it did not go on");
}

export async function aClosedNode(): Promise<void> {
  const { audio } = await offline(128);
  const [tone, emitter, asked] = [audio.post("tone"), audio.addEmitter(), audio.status()];
  audio.close();
  audio.close();
  await refused("wrong-state", "closed", () => asked);
  await refused("wrong-state", "closed", () => audio.post("tone"));
  await refused("wrong-state", "closed", () => audio.load("/banks/level.bank"));
  tone.stop();
  emitter.remove();
  expect((await tone.ended).outcome === "stopped", "it did not end");
}
