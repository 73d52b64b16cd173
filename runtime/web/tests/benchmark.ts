// `tests/platforms/web benchmark` runs this.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";

import { Host } from "./browser.js";

/** Two seconds of quiet mono noise, in 16 bits at 44.1 kHz. */
function noise(): Buffer {
  const samples = new Int16Array(new Int8Array(randomBytes(88_200))).map((sample) => sample * 16);
  const numbers = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer);
  const format = numbers(16, 0x1_0001, 44_100, 88_200, 0x10_0002);
  const parts = ["RIFF", numbers(36 + samples.byteLength), "WAVEfmt ", format, "data", numbers(samples.byteLength)];
  return Buffer.concat([...parts.map((part) => Buffer.from(part)), Buffer.from(samples.buffer)]);
}

for (let clip = 0; clip < 32; clip++) writeFileSync(`benchmark/${String(clip)}.wav`, noise());
execFileSync("audiograph", ["build", "benchmark", "-o", "benchmark/banks", "--quiet"]);

const host = await Host.start();
try {
  console.log(`256 voices in Chromium ${host.version}, as a share of one core`);
  for (const moves of [true, false]) {
    const { ours, theirs } = await host.run<Record<"ours" | "theirs", number>>("speed", "compare", moves);
    const shares = `Audiograph ${(100 * ours).toFixed(1)}%, PannerNodes ${(100 * theirs).toFixed(1)}%`;
    console.log(`${moves ? "Moving" : "Still"}: ${shares}; ${(theirs / ours).toFixed(1)} times as fast`);
  }
  const { total, stall } = await host.run<Record<"total" | "stall", number>>("speed", "loading");
  console.log(`A bank loads in ${total.toFixed(1)} ms, and holds the audio thread for ${stall.toFixed(1)} ms at most`);
} finally {
  await host.close();
}
