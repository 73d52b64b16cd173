import { Call } from "./calls.js";
import { AudiographError } from "./errors.js";
import type { Link } from "./link.js";
import type { Region } from "./types.js";

/** A region that the game has added to a zone. It lasts until it is removed. */
export class Area {
  #link: Link;
  #id: number | undefined;

  /** @internal */
  constructor(link: Link, zone: string, region: Region) {
    const id = link.requests.nextId();
    this.#link = link;
    this.#id = id;
    link.send(Call.AddArea, (writer) => writer.integer(id).text(zone).region(region));
  }

  /** Moves or resizes it. */
  move(region: Region): void {
    const id = this.#id;
    if (id === undefined) throw new AudiographError("stale", "the area was removed");
    this.#link.send(Call.MoveArea, (writer) => writer.integer(id).region(region));
  }

  /** Takes it out of its zone, if it is still there. */
  remove(): void {
    const id = this.#id;
    this.#id = undefined;
    if (id !== undefined && !this.#link.isClosed) this.#link.send(Call.RemoveArea, (writer) => writer.integer(id));
  }
}
