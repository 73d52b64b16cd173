// All of the game's calls of Audiograph.

import type { Audiograph, Emitter, Instance, Vector } from "audiograph";

import * as map from "./map.js";
import type { Occurrence, World } from "./world.js";

const place = ({ x, y }: map.Point): Vector => [x, 0, y];

export class Sound {
  /** The sounds that last, for the panel to explain. */
  readonly lasting: Instance[];
  #audio: Audiograph;
  #player: Emitter;
  #ranger: Emitter;
  #van: Emitter;
  #river: Emitter;
  #gun: Instance | undefined;

  constructor(audio: Audiograph) {
    this.#audio = audio;
    this.#player = audio.addEmitter();
    this.#ranger = audio.addEmitter({ position: place(map.RANGER), forward: [0, 0, 1] });
    this.#van = audio.addEmitter();
    this.#river = audio.addEmitter();
    this.#river.setShape({ from: [0, 0, map.RIVER[1]], to: [0, 0, map.RIVER[3]] });
    const people = map.PEOPLE.map((person) => audio.post("crowd/person", { at: place(person) }));
    this.lasting = [
      this.#van.post("vehicle/engine"),
      this.#river.post("ambience/river"),
      ...people.slice(0, 2),
      audio.post("ambience/forest"),
      audio.post("music/score"),
    ];
  }

  follow({ player, van, hour }: World): void {
    this.#audio.moveListener(place(player));
    this.#audio.set("hour", hour);
    this.#player.move(place(player));
    this.#van.move(place(van.at));
    this.#van.set("rpm", van.rpm);
    this.#van.set("load", van.load);
    const sources = [
      [this.#van, van.at],
      [this.#ranger, map.RANGER],
      [this.#river, { x: 0, y: player.y }],
    ] as const;
    for (const [emitter, at] of sources) {
      // Rock shuts sound out, while it goes round a lone wall.
      const [blocked, isInCave] = [Number(map.isWallBetween(player, at)), map.contains(map.CAVE, player)];
      emitter.setOcclusion(isInCave ? blocked : 0, isInCave ? 0 : blocked);
    }
  }

  play(occurrence: Occurrence): void {
    switch (occurrence.what) {
      case "step":
        this.#player.post("player/step", { values: { surface: map.surfaceAt(occurrence.at) } });
        break;
      case "trigger":
        this.#gun?.stop();
        this.#gun = occurrence.isHeld ? this.#player.post("player/gun") : undefined;
        break;
      case "hit":
        this.#audio.post("sfx/hit", { at: place(occurrence.at) });
        break;
      case "explosion":
        this.#audio.post("sfx/explosion", { at: place(occurrence.at) });
        this.#audio.post("music/stinger");
        this.#ranger.post("dialogue/bark", { line: "praise" });
        break;
      case "section":
        this.#audio.set("music", occurrence.section);
        break;
      case "ranger":
        for (const line of ["greeting", "story"]) this.#ranger.post("dialogue/story", { line });
        break;
      case "cave":
      case "market":
        this.#player.post("dialogue/player", { line: occurrence.what === "cave" ? "echo" : "busy" });
    }
  }
}
