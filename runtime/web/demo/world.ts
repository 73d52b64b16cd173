// The game's rules. Nothing here knows of sound.

import * as map from "./map.js";

const WALK_M_PER_S = 5;
const STRIDE_M = 1.7;
const SHOT_EVERY_S = 0.125;
const GUN_REACH_M = 16;
export const TARGET_HITS = 8;
const VICTORY_S = 8;
/** The van turns far out of sight. */
const VAN_TURN_M = 75;

export type Section = "explore" | "combat" | "victory";

export type Occurrence =
  | { what: "step" | "hit" | "explosion"; at: map.Point }
  | { what: "trigger"; isHeld: boolean }
  | { what: "section"; section: Section }
  | { what: "ranger" | "cave" | "market" };

export interface Controls {
  /** The direction to walk in, of any length. */
  walk: map.Point;
  fire: boolean;
}

const GOALS = {
  ranger: "Walk over to the ranger",
  targets: "Go north, and shoot the three targets",
  cave: "Cross the bridge, and step into the cave",
  market: "Push through the market, and wait for the van",
};

export class World {
  player = map.START;
  targets = map.TARGETS.map((at) => ({ at, left: TARGET_HITS }));
  van = { at: { x: -VAN_TURN_M, y: 15.75 }, rpm: 900, load: 0 };
  /** Where the shots are going, while the trigger is held. */
  aim: map.Point | undefined;
  hour = 10;
  #goals = new Map(Object.entries(GOALS));
  #heading = { x: 0, y: -1 };
  #time = 0;
  #walked = 0;
  #nextShot = 0;
  #wonAt = Infinity;

  get goal(): string {
    return [...this.#goals.values()][0] ?? "Now try the night, and headphones";
  }

  advance(controls: Controls, seconds: number): Occurrence[] {
    this.#time += seconds;
    this.#drive();
    const occurred = [...this.#walk(controls.walk, seconds), ...this.#shoot(controls.fire)];
    if (this.#time > this.#wonAt + VICTORY_S) {
      this.#wonAt = Infinity;
      for (const target of this.targets) target.left = TARGET_HITS;
      occurred.push({ what: "section", section: "explore" });
    }
    return occurred;
  }

  #drive(): void {
    const phase = this.#time * 0.22;
    const speed = Math.abs(Math.sin(phase));
    this.van.at.x = -VAN_TURN_M * Math.cos(phase);
    // Three gears.
    this.van.rpm = 1500 + 3200 * ((speed * 2.9) % 1);
    this.van.load = Math.sin(2 * phase) > 0 ? 1 : 0.2;
  }

  *#walk(direction: map.Point, seconds: number): Generator<Occurrence> {
    const [from, length] = [this.player, Math.hypot(direction.x, direction.y)];
    if (length === 0) return;
    this.#heading = { x: direction.x / length, y: direction.y / length };
    const x = from.x + this.#heading.x * WALK_M_PER_S * seconds;
    const y = from.y + this.#heading.y * WALK_M_PER_S * seconds;
    // Trying each axis alone slides the player along a wall.
    this.player =
      [
        { x, y },
        { x, y: from.y },
        { x: from.x, y },
      ].find(map.isOpen) ?? from;
    this.#walked += map.distance(from, this.player);
    if (this.#walked >= STRIDE_M) {
      this.#walked -= STRIDE_M;
      yield { what: "step", at: this.player };
    }
    const places = [
      ["ranger", (at: map.Point) => map.distance(at, map.RANGER) < 4],
      ["cave", (at: map.Point) => map.contains(map.CAVE, at, -2)],
      ["market", (at: map.Point) => map.contains(map.MARKET, at)],
    ] as const;
    for (const [what] of places.filter(([, isIn]) => isIn(this.player) && !isIn(from))) {
      this.#goals.delete(what);
      yield { what };
    }
  }

  /** The gun finds the nearest target in sight by itself, so that one key or thumb is enough. */
  *#shoot(isHeld: boolean): Generator<Occurrence> {
    if (isHeld !== (this.aim !== undefined)) {
      this.#nextShot = this.#time;
      yield { what: "trigger", isHeld };
    }
    const away = ({ at }: { at: map.Point }) => map.distance(this.player, at);
    const target = this.targets
      .filter((it) => it.left > 0 && away(it) < GUN_REACH_M && !map.isWallBetween(this.player, it.at))
      .sort((a, b) => away(a) - away(b))[0];
    const ahead = { x: this.player.x + 3 * this.#heading.x, y: this.player.y + 3 * this.#heading.y };
    this.aim = isHeld ? (target?.at ?? ahead) : undefined;
    if (!isHeld || this.#time < this.#nextShot) return;
    this.#nextShot += SHOT_EVERY_S;
    if (!target) return;
    if (this.targets.every(({ left }) => left === TARGET_HITS)) yield { what: "section", section: "combat" };
    target.left -= 1;
    yield { what: target.left > 0 ? "hit" : "explosion", at: target.at };
    if (this.targets.every(({ left }) => left === 0)) {
      this.#wonAt = this.#time;
      this.#goals.delete("targets");
      yield { what: "section", section: "victory" };
    }
  }
}
