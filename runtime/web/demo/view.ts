// Draws the world from above.

import * as map from "./map.js";
import { type Occurrence, TARGET_HITS, type World } from "./world.js";

/** On a small screen the view follows the player, rather than shrink any further. */
const LEAST_PIXELS_PER_M = 15;
const PLACES = [map.RIVER, map.BRIDGE, map.ROAD, map.MARKET, map.CAVE, ...map.WALLS];
const TREES = map
  .scatter([-34, -26, 34, 26], 260)
  .filter((tree) => PLACES.every((place) => !map.contains(place, tree, 2.2)) && Math.abs(tree.x) > 3)
  .filter((tree) => !map.contains([-23, -17, -5, 7], tree) && !(tree.y > 12 && tree.y < 19.5));
const RIPPLES = { step: [1.5, "#ffffff"], hit: [4, "#ffd98a"], explosion: [16, "#ff8a4a"] } as const;

export class View {
  #canvas: HTMLCanvasElement;
  #pen: CanvasRenderingContext2D;
  #ripples: { at: map.Point; radius: number; colour: string; age: number }[] = [];
  #time = 0;
  #shake = 0;

  constructor(canvas: HTMLCanvasElement) {
    const pen = canvas.getContext("2d");
    if (!pen) throw new Error("this browser has no canvas");
    this.#canvas = canvas;
    this.#pen = pen;
  }

  /** The place under a pointer, given in CSS pixels from the canvas's corner. */
  placeOf({ x, y }: map.Point): map.Point {
    return this.#pen
      .getTransform()
      .inverse()
      .transformPoint({ x: x * devicePixelRatio, y: y * devicePixelRatio });
  }

  show(occurrence: Occurrence): void {
    if (!("at" in occurrence)) return;
    const [radius, colour] = RIPPLES[occurrence.what];
    this.#ripples.push({ at: occurrence.at, radius, colour, age: 0 });
  }

  shake(): void {
    this.#shake = matchMedia("(prefers-reduced-motion)").matches ? 0 : 0.5;
  }

  draw(world: World, seconds: number): void {
    this.#time += seconds;
    this.#shake = Math.max(0, this.#shake - seconds);
    this.#frame(world.player);
    this.#drawLand();
    const night = Math.min(1, Math.max(0, (Math.abs(world.hour - 12.5) - 6) / 2.5));
    this.#fill([-99, -99, 99, 99], `rgb(6 10 40 / ${String(0.6 * night)})`);
    this.#drawFigures(world);
    this.#ripples = this.#ripples.filter((ripple) => (ripple.age += seconds * 1.4) < 1);
    for (const { at, radius, colour, age } of this.#ripples) {
      this.#pen.globalAlpha = 0.8 * (1 - age);
      this.#stroke(colour, 0.12, (pen) => {
        pen.arc(at.x, at.y, radius * Math.sqrt(age), 0, 2 * Math.PI);
      });
    }
    this.#pen.globalAlpha = 1;
  }

  #frame(player: map.Point): void {
    const canvas = this.#canvas;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const [, , east, south] = map.BOUNDS;
    const scale = Math.max(LEAST_PIXELS_PER_M * devicePixelRatio, Math.min(width / east, height / south) / 2);
    const origin = (wanted: number, half: number, pixels: number) => {
      const slack = Math.max(0, half - pixels / scale / 2);
      return pixels / 2 - scale * (Math.min(slack, Math.max(-slack, wanted)) + this.#shake * (Math.random() - 0.5));
    };
    this.#pen.setTransform(scale, 0, 0, scale, origin(player.x, east, width), origin(player.y, south, height));
  }

  #drawLand(): void {
    this.#fill([-99, -99, 99, 99], "#2f4a35");
    this.#fill([map.RIVER[0], -99, map.RIVER[2], 99], "#2d6284");
    for (const { x, y } of map.scatter([-1.1, 0, 1.1, 60], 50)) {
      const along = ((y + this.#time * 1.5) % 60) - 30;
      this.#fill([x, along, x + 0.08, along + 0.9], "#6ea6c4");
    }
    this.#fill([-99, map.ROAD[1], 99, map.ROAD[3]], "#3b3e44");
    for (let x = -60; x < 60; x += 3) this.#fill([x, 15.7, x + 1.4, 15.8], "#8c8f94");
    this.#fill(map.BRIDGE, "#8a6740");
    for (let x = map.BRIDGE[0]; x < map.BRIDGE[2]; x += 0.6) this.#fill([x, 0, x + 0.06, 3], "#5f452a");
    this.#fill(map.MARKET, "#6b6354");
    this.#fill(map.CAVE, "#1d1e26");
    for (const wall of map.WALLS) this.#fill(wall, "#85878f");
    for (const [index, tree] of TREES.entries()) {
      const radius = 0.9 + (index % 4) * 0.2;
      this.#dot({ x: tree.x + 0.25, y: tree.y + 0.3 }, radius, "#00000030");
      this.#dot(tree, radius, index % 3 ? "#3d6343" : "#4a7148");
    }
    this.#label("Cave", { x: 15, y: -10 });
    this.#label("Market", { x: 17.5, y: 4.2 });
  }

  #drawFigures({ player, targets, van, aim }: World): void {
    for (const [index, { x, y }] of map.PEOPLE.entries()) {
      this.#dot({ x: x + 0.1 * Math.sin(this.#time + index), y }, 0.28, `hsl(${String(index * 47)} 35% 68%)`);
    }
    this.#fill([van.at.x - 2, van.at.y - 0.9, van.at.x + 2, van.at.y + 0.9], "#d9dde3");
    for (const { at, left } of targets) {
      this.#dot(at, 0.9, left ? "#f1ede4" : "#1e1a17");
      this.#dot(at, (0.7 * left) / TARGET_HITS, "#d9503f");
    }
    this.#dot(map.RANGER, 0.5, "#8fd0ff");
    this.#label("Ranger", { x: map.RANGER.x, y: map.RANGER.y + 1.6 });
    if (aim && (this.#time * 8) % 1 < 0.6) {
      this.#stroke("#ffe6a8", 0.1, (pen) => {
        pen.moveTo(player.x, player.y);
        pen.lineTo(aim.x, aim.y);
      });
    }
    this.#dot(player, 0.68, "#201500");
    this.#dot(player, 0.55, "#ffb545");
  }

  #fill([west, north, east, south]: map.Rect, colour: string): void {
    this.#pen.fillStyle = colour;
    this.#pen.fillRect(west, north, east - west, south - north);
  }

  #dot({ x, y }: map.Point, radius: number, colour: string): void {
    this.#pen.fillStyle = colour;
    this.#pen.beginPath();
    this.#pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.#pen.fill();
  }

  #stroke(colour: string, width: number, trace: (pen: CanvasRenderingContext2D) => void): void {
    this.#pen.strokeStyle = colour;
    this.#pen.lineWidth = width;
    this.#pen.beginPath();
    trace(this.#pen);
    this.#pen.stroke();
  }

  #label(text: string, { x, y }: map.Point): void {
    const pen = this.#pen;
    pen.save();
    pen.transform(0.06, 0, 0, 0.06, x, y);
    Object.assign(pen, { font: "14px system-ui", textAlign: "center", fillStyle: "#ffffffb0" });
    pen.fillText(text, 0, 0);
    pen.restore();
  }
}
