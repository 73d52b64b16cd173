// tests/platforms/web runs this in a folder that has the package, its banks, the demo and the tutorial's project.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";

import type { Page } from "playwright-core";
import { build, createServer } from "vite";

import { Host } from "./browser.js";

const host = await Host.start();
after(host.close);

test("a server can import it", async () => {
  assert.equal(typeof (await import("audiograph")).Audiograph.create, "function");
});

for (const [music, rate] of [
  ["level/music", 48000],
  ["level/music", 44100],
  ["level/vorbis", 48000],
] as const) {
  test(`${music} at ${String(rate)} Hz has the samples that Rust has`, async (context) => {
    await host.run("walk", "walk", music, rate);
    const said = execFileSync("host_reference", ["banks", music, String(rate), "walk.f32"], { encoding: "utf8" });
    context.diagnostic(said.trim());
  });
}

const CHECKS = {
  errors: ["wrongNames", "badBanks", "failedDownloads", "aDamagedStream", "aClosedNode"],
  mixing: ["notifications", "aPostOnTime", "layouts", "banksComeAndGo"],
  live: ["autoplay", "aHiddenTab"],
};
for (const [file, names] of Object.entries(CHECKS)) {
  for (const name of names) test(`${file}: ${name}`, () => host.run<undefined>(file, name));
}

test("streamed music plays live for a minute with no underrun", async (context) => {
  context.diagnostic(await host.run("live", "aMinuteOfMusic"));
});

async function playTutorial(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await page.getByText("Ready").waitFor();
  await page.getByRole("button", { name: "Coin" }).click();
  await page.getByText("ui/coin finished").waitFor();
}

test("the tutorial works in Vite's server", async () => {
  const server = await createServer({ root: "coins", logLevel: "warn", server: { host: "127.0.0.1" } });
  try {
    await server.listen();
    await host.withPage((page) => playTutorial(page, server.resolvedUrls?.local[0] ?? ""));
  } finally {
    await server.close();
  }
});

test("the tutorial works as Vite builds it", async () => {
  await build({ root: "coins", base: "./", logLevel: "warn" });
  await host.withPage((page) => playTutorial(page, `${host.origin}/coins/dist/index.html`));
});

test("the manual's page with no bundler plays", () =>
  host.withPage(async (page) => {
    await page.goto(`${host.origin}/coins/plain.html`, { waitUntil: "networkidle" });
    const heard = page.waitForEvent("console", (message) => message.text() === "finished");
    const clicks = setInterval(() => void page.mouse.click(9, 9).catch(() => undefined), 500);
    await heard.finally(() => {
      clearInterval(clicks);
    });
  }));

test("the demo can be played by keyboard and by touch", async () => {
  await build({ root: "demo", base: "./", logLevel: "warn" });
  const url = `${host.origin}/demo/dist/index.html`;
  await host.withPage(async (page) => {
    await page.goto(url);
    await page.locator("#start:enabled").press("Enter");
    await page.locator("#sounds").getByText("it is out of range").first().waitFor();
    await page.keyboard.down("KeyD");
    await page.keyboard.down("KeyW");
    await page.getByText("Ranger: Hello there").waitFor();
    await page.keyboard.press("Digit2");
    await page.locator("[value=combat][aria-pressed=true]").waitFor();
    await page.keyboard.down("Space");
    await page.locator("#meters > div", { hasText: /weapons.*dB/ }).waitFor();
  });
  const phone = { hasTouch: true, isMobile: true, viewport: { width: 390, height: 800 } };
  await host.withPage(async (page) => {
    await page.goto(url);
    await page.locator("#start:enabled").tap();
    // A finger is held on the ranger, and another on the trigger.
    const session = await page.context().newCDPSession(page);
    const touchPoints = [
      { x: 210, y: 215, id: 0 },
      { x: 340, y: 430, id: 1 },
    ];
    await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
    await page.getByText("Ranger: Hello there").waitFor();
    await page.locator("#meters > div", { hasText: /weapons.*dB/ }).waitFor();
  }, phone);
});
