import { Audiograph } from "audiograph";

import { find } from "./dom.js";
import { Input } from "./input.js";
import * as panel from "./panel.js";
import { Sound } from "./sound.js";
import { View } from "./view.js";
import { type Occurrence, type Section, World } from "./world.js";

const canvas = find("canvas", HTMLCanvasElement);
const start = find("#start", HTMLButtonElement);
const goal = find("#goal", HTMLElement);
const sections = [...document.querySelectorAll<HTMLButtonElement>("#sections button")];
const world = new World();
const view = new View(canvas);

async function load(): Promise<Audiograph> {
  const context = new AudioContext();
  const audio = await Audiograph.create(context, "main.bank");
  await audio.load("lines_en.bank");
  audio.connect(context.destination);
  return audio;
}

function connectPanel(audio: Audiograph, happen: (occurrence: Occurrence) => void): void {
  for (const button of sections) {
    button.addEventListener("click", () => {
      happen({ what: "section", section: button.value as Section });
    });
  }
  addEventListener("keydown", ({ key }) => sections[Number(key) - 1]?.click());
  const follow = (selector: string, apply: (input: HTMLInputElement) => void) => {
    const input = find(selector, HTMLInputElement);
    input.addEventListener("input", () => {
      apply(input);
    });
    apply(input);
  };
  follow("#hour", (input) => (world.hour = input.valueAsNumber));
  follow("#intensity", (input) => {
    audio.set("intensity", input.valueAsNumber);
  });
  follow("#headphones", (input) => {
    audio.setSpeakers(input.checked ? "binaural" : "stereo");
  });
}

function play(audio: Audiograph): void {
  const sound = new Sound(audio);
  const input = new Input(canvas);
  const happen = (occurrence: Occurrence) => {
    sound.play(occurrence);
    view.show(occurrence);
    if (occurrence.what !== "section") return;
    for (const button of sections) button.ariaPressed = String(button.value === occurrence.section);
  };
  connectPanel(audio, happen);
  happen({ what: "section", section: "explore" });
  // The designer's marker says when the ground shakes.
  audio.addEventListener("marker", ({ detail }) => {
    if (detail.marker === "shake") view.shake();
  });
  panel.showBeats(audio);
  panel.showSubtitles(audio);
  void panel.showMeters(audio);
  void panel.showExplanations(sound.lasting);

  let before = performance.now();
  const frame = () => {
    const now = performance.now();
    const seconds = Math.min(0.1, (now - before) / 1000);
    before = now;
    world.advance(input.read(world.player, view), seconds).forEach(happen);
    sound.follow(world);
    view.draw(world, seconds);
    if (goal.textContent !== world.goal) goal.textContent = world.goal;
    requestAnimationFrame(frame);
  };
  frame();
}

view.draw(world, 0);
try {
  const audio = await load();
  start.addEventListener("click", () => {
    find("#cover", HTMLElement).hidden = true;
    play(audio);
  });
  start.textContent = "Start";
  start.disabled = false;
  start.focus();
} catch (thrown) {
  start.textContent = String(thrown);
}
