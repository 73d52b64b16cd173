import { type Arguments, Call, Question, Reach } from "./calls.js";
import type { Ending, InstanceEventMap, Listens } from "./events.js";
import type { Link } from "./link.js";
import type { ParameterValue, Vector } from "./types.js";

/** One posted event. Calls on one that has ended do nothing. */
export class Instance extends EventTarget {
  declare addEventListener: Listens<InstanceEventMap> & EventTarget["addEventListener"];
  declare removeEventListener: Listens<InstanceEventMap> & EventTarget["removeEventListener"];

  /** The name that was posted. */
  readonly event: string;
  /** Is fulfilled once it has ended, in whatever way. */
  readonly ended: Promise<Ending>;
  #link: Link;
  #id: number;

  /** @internal */
  constructor(link: Link, id: number, event: string, node: EventTarget) {
    super();
    this.#link = link;
    this.#id = id;
    this.event = event;
    this.ended = new Promise((resolve) => {
      link.followers.set(id, ({ what, time, detail }) => {
        if (what === "ended") {
          link.followers.delete(id);
          resolve(detail as Ending);
        }
        const init = { detail: { ...detail, instance: this, time } };
        for (const target of [this, node]) target.dispatchEvent(new CustomEvent(what, init));
      });
    });
  }

  /** Whether it exists: from its post until it has ended, audible or not. */
  get isPlaying(): boolean {
    return this.#link.followers.has(this.#id);
  }

  /** Stops it as its event says, or fades it out over `fadeMs` with no release. */
  stop(fadeMs?: number): void {
    if (this.isPlaying) this.#link.stop([Reach.Instance, this.#id], fadeMs);
  }

  /** Freezes it, which gives up its voices. */
  pause(): void {
    if (this.isPlaying) this.#link.pause([Reach.Instance, this.#id], true);
  }

  resume(): void {
    if (this.isPlaying) this.#link.pause([Reach.Instance, this.#id], false);
  }

  /** Sets a number or a label for it alone. */
  set(parameter: string, value: ParameterValue): void {
    if (this.isPlaying) this.#link.set([Reach.Instance, this.#id], parameter, value);
  }

  /** Moves it to a time from its beginning. */
  seek(seconds: number): void {
    this.#send(Call.Seek, (writer) => writer.seconds(seconds, "seconds"));
  }

  /** Replaces the volume that it was posted with. */
  setVolumeDb(db: number): void {
    this.#send(Call.SetVolume, (writer) => writer.float(db, "db"));
  }

  /** Replaces the pitch that it was posted with. */
  setPitchSt(semitones: number): void {
    this.#send(Call.SetPitch, (writer) => writer.float(semitones, "semitones"));
  }

  /** Moves it, if it was posted `at` a position. */
  move(position: Vector): void {
    this.#send(Call.MoveInstance, (writer) => writer.vector(position, "position"));
  }

  /** How many seconds into its event it is, or null once it has ended. */
  position(): Promise<number | null> {
    return this.#link.ask(Question.Position, (writer) => writer.integer(this.#id));
  }

  /** A few lines on what became of it and why, with every gain from its clip to the output. */
  explain(): Promise<string> {
    return this.#link.ask(Question.Explain, (writer) => writer.integer(this.#id));
  }

  #send(call: Call, write: Arguments): void {
    if (this.isPlaying) this.#link.send(call, (writer) => write(writer.integer(this.#id)));
  }
}
