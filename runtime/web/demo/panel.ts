// The meters, the beat, the subtitles and the explanations: all that the page asks of Audiograph or is told.

import type { Audiograph, Instance } from "audiograph";

import { add, find } from "./dom.js";

const BUSES = ["master", "music", "ambience", "sfx", "weapons", "dialogue", "cave"];
const FLOOR_DB = -60;
const REFRESH_MS = 50;

export function showBeats(audio: Audiograph): void {
  const lamps = [...find("#beats", HTMLElement).children];
  audio.addEventListener("beat", ({ detail: { beat, time } }) => {
    const light = () => {
      lamps.forEach((lamp, index) => lamp.classList.toggle("now", index + 1 === beat));
    };
    // A beat is announced before it sounds.
    setTimeout(light, (time - audio.context.currentTime) * 1000);
  });
}

export function showSubtitles(audio: Audiograph): void {
  const line = find("#subtitle", HTMLElement);
  let speaking: Instance | undefined;
  audio.addEventListener("subtitle", ({ detail: { instance, speaker, text } }) => {
    speaking = instance;
    line.textContent = `${speaker === "player" ? "You" : "Ranger"}: ${text}`;
  });
  audio.addEventListener("subtitleend", ({ detail }) => {
    if (detail.instance === speaking) line.textContent = "";
  });
}

export async function showMeters(audio: Audiograph): Promise<never> {
  const totals = find("#status", HTMLElement);
  const meters = new Map(
    BUSES.map((bus) => {
      const row = add(find("#meters", HTMLElement), "div");
      add(row, "span", bus);
      return [bus, { bar: add(row, "i"), figure: add(row, "span"), db: FLOOR_DB }];
    }),
  );
  for (;;) {
    const [levels, status] = await Promise.all([audio.levels(), audio.status()]);
    totals.textContent = `${String(status.voices)} voices, ${String(status.virtualVoices)} virtual`;
    for (const { bus, peakDb } of levels) {
      const meter = meters.get(bus);
      if (!meter) continue;
      meter.db = Math.max(peakDb, meter.db - 2, FLOOR_DB);
      meter.bar.style.setProperty("--level", `${String(100 * (1 - meter.db / FLOOR_DB))}%`);
      meter.figure.textContent = meter.db > FLOOR_DB ? `${meter.db.toFixed(0)} dB` : "–";
    }
    await wait(REFRESH_MS);
  }
}

export async function showExplanations(instances: Instance[]): Promise<never> {
  const explanation = find("#explanation", HTMLElement);
  let chosen = instances[0];
  const rows = instances.map((instance) => {
    const row = add(find("#sounds", HTMLElement), "button");
    row.addEventListener("click", () => (chosen = instance));
    add(row, "span", instance.event);
    const state = add(row, "span", "heard");
    instance.addEventListener("silenced", ({ detail }) => {
      state.textContent = detail.reason;
      row.classList.add("silent");
    });
    instance.addEventListener("returned", () => {
      state.textContent = "heard";
      row.classList.remove("silent");
    });
    return row;
  });
  for (;;) {
    rows.forEach((row, index) => (row.ariaPressed = String(instances[index] === chosen)));
    explanation.textContent = (await chosen?.explain()) ?? "";
    await wait(4 * REFRESH_MS);
  }
}

function wait(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
