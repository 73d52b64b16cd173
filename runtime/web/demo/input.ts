// The keyboard, the mouse and touch.

import { find } from "./dom.js";
import { distance, type Point } from "./map.js";
import type { View } from "./view.js";
import type { Controls } from "./world.js";

export class Input {
  #keys = new Set<string>();
  /** In the canvas, while it is held. */
  #pointer: Point | undefined;
  #isFireHeld = false;

  constructor(canvas: HTMLCanvasElement) {
    addEventListener("keydown", (event) => {
      // A slider keeps its arrows, and a button that was reached with Tab keeps its space.
      if (!event.code.startsWith("Key") && document.activeElement?.matches("aside :focus-visible")) return;
      if (event.code === "Space" || event.code.startsWith("Arrow")) event.preventDefault();
      this.#keys.add(event.code);
    });
    addEventListener("keyup", ({ code }) => this.#keys.delete(code));
    addEventListener("blur", () => {
      this.#keys.clear();
    });
    // A click on the panel leaves the keys to the game.
    find("aside", HTMLElement).addEventListener("pointerup", () => {
      if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    });
    whileHeld(canvas, (event) => (this.#pointer = event && { x: event.offsetX, y: event.offsetY }));
    whileHeld(find("#fire", HTMLButtonElement), (event) => (this.#isFireHeld = event !== undefined));
  }

  read(player: Point, view: View): Controls {
    const held = (...codes: string[]) => Number(codes.some((code) => this.#keys.has(code)));
    let walk = {
      x: held("KeyD", "ArrowRight") - held("KeyA", "ArrowLeft"),
      y: held("KeyS", "ArrowDown") - held("KeyW", "ArrowUp"),
    };
    const goal = this.#pointer && view.placeOf(this.#pointer);
    if (goal && distance(player, goal) > 0.5) walk = { x: goal.x - player.x, y: goal.y - player.y };
    return { walk, fire: this.#isFireHeld || this.#keys.has("Space") };
  }
}

/** Follows a pointer from its press. Its release is `undefined`. */
function whileHeld(element: HTMLElement, follow: (event?: PointerEvent) => void): void {
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    follow(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) follow(event);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, () => {
      follow();
    });
  }
  element.addEventListener("contextmenu", (event) => {
    event.preventDefault();
  });
}
