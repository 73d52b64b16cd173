import { expect, offline, peakOf } from "./rig.js";

export async function notifications(): Promise<void> {
  const { audio, render } = await offline(44100, 44100);
  const [marked, beats] = [audio.post("marked"), audio.post("beats")];
  audio.post("say", { line: "hello" });
  const seen = { marker: NaN, beat: NaN, text: "" };
  marked.addEventListener("marker", ({ detail }) => (seen.marker = detail.marker === "half" ? detail.time : NaN));
  audio.addEventListener("beat", ({ detail }) => {
    if (detail.instance === beats && detail.bar === 1 && detail.beat === 3) seen.beat = detail.time;
  });
  audio.addEventListener("subtitle", ({ detail }) => (seen.text = detail.text));
  await render(4096);
  // Each is later by the limiter's look-ahead.
  expect(Math.abs(seen.marker - 0.055) < 0.006 && Math.abs(seen.beat - 0.505) < 0.006, seen);
  expect(seen.text === "¡Hola, <b>traveller</b>!" && (await audio.subtitles())[0]?.speaker === "ranger", seen);
  expect((await marked.ended).outcome === "finished" && !marked.isPlaying && beats.isPlaying, "wrong ends");
  expect((await marked.explain()) === '"marked" played to its end', await marked.explain());
  expect(Math.abs(((await beats.position()) ?? 0) - 1) < 0.05, await beats.position());
}

export async function aPostOnTime(): Promise<void> {
  const { audio, render } = await offline(24000);
  audio.post("tone", { when: 0.25 });
  const first = (await render()).getChannelData(0).findIndex((sample) => Math.abs(sample) > 0.01);
  expect(Math.abs(first - 12000) <= 2, first);
  const master = (await audio.levels()).find(({ bus }) => bus === "master");
  // It is at -12 dB, and 3 dB less on each side.
  expect(Math.abs((master?.peakDb ?? 0) + 15) < 0.1, master);
}

export async function layouts(): Promise<void> {
  const peaksBehindLeft = async (speakers: "5.1" | "binaural", channels: number) => {
    const { audio, render } = await offline(9600, 48000, { speakers }, channels);
    audio.post("tone/placed", { at: [-2, 0, 0.7] });
    const buffer = await render();
    return Array.from({ length: channels }, (_, channel) => peakOf(buffer.getChannelData(channel)));
  };
  const surround = await peaksBehindLeft("5.1", 6);
  expect(surround.indexOf(Math.max(...surround)) === 4, surround);
  // Unlike a pan, a head lets the far ear hear some.
  const [left = 0, right = 0] = await peaksBehindLeft("binaural", 2);
  expect(left > 1.5 * right && right > left / 5, [left, right]);
}

export async function banksComeAndGo(): Promise<void> {
  const { audio, render } = await offline(12 * 9600);
  const before = (await audio.status()).mediaBytes;
  expect(audio.events.get("engine")?.audibleRadiusM === 40 && audio.events.has('odd/"é\\ </b> ${😀}'), "no events");
  expect(audio.gameParameters.get("surface")?.labels.join() === "grass,wood", "no labels");
  const bank = await (await fetch("/banks/level.bank")).blob();
  const sound = await render(9600, async (tick) => {
    if (tick === 0 || tick === 5) {
      await audio.load(bank);
      audio.post("level/music");
    }
    if (tick === 2 || tick === 10) await audio.unload("level");
  });
  const peaks = [1, 4, 9].map((tick) => peakOf(sound.getChannelData(0).subarray(tick * 9600, (tick + 1) * 9600)));
  expect(peaks.map((peak) => peak > 0.01).join() === "true,false,true", peaks);
  const status = await audio.status();
  expect(status.mediaBytes === before && status.underruns === 0 && !audio.events.has("level/music"), status);
}
