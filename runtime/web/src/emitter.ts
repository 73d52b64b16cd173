import { Call, Reach } from "./calls.js";
import { AudiographError } from "./errors.js";
import type { Instance } from "./instance.js";
import type { Link } from "./link.js";
import type { ParameterValue, Pose, PostOptions, Shape, Vector } from "./types.js";

type Post = (event: string, options: PostOptions) => Instance;

/** Something in the world that sounds are posted on. It lasts until it is removed. */
export class Emitter {
  #link: Link;
  #post: Post;
  #id: number | undefined;

  /** @internal */
  constructor(link: Link, post: Post, pose?: Pose | Vector) {
    const id = link.requests.nextId();
    this.#link = link;
    this.#post = post;
    this.#id = id;
    link.send(Call.AddEmitter, (writer) => writer.integer(id));
    try {
      if (pose) this.move(pose);
    } catch (thrown) {
      this.remove();
      throw thrown;
    }
  }

  /** @internal */
  idIn(link: Link): number {
    if (link !== this.#link) throw new AudiographError("bad-argument", "the emitter belongs to another node");
    return this.#liveId;
  }

  /** Starts an event that follows it. */
  post(event: string, options?: Omit<PostOptions, "on" | "at">): Instance {
    return this.#post(event, { ...options, on: this });
  }

  move(pose: Pose | Vector): void {
    this.#link.send(Call.MoveEmitter, (writer) => writer.integer(this.#liveId).pose(pose));
  }

  /** Makes it a line or a box, such as a river. It is heard from its nearest point. */
  setShape(shape: Shape): void {
    this.#link.send(Call.SetShape, (writer) => writer.integer(this.#liveId).shape(shape));
  }

  /** Says what stands in its way, from 0 to 1: a wall all the way across, and a pillar that sound goes round. */
  setOcclusion(occlusion: number, obstruction = 0): void {
    this.#link.send(Call.SetOcclusion, (writer) =>
      writer.integer(this.#liveId).float(occlusion, "occlusion").float(obstruction, "obstruction"),
    );
  }

  /** Sets a number or a label for all that plays on it. */
  set(parameter: string, value: ParameterValue): void {
    this.#link.set([Reach.Emitter, this.#liveId], parameter, value);
  }

  /** Stops all that plays on it, as the events say or over `fadeMs`. */
  stop(fadeMs?: number): void {
    this.#link.stop([Reach.Emitter, this.#liveId], fadeMs);
  }

  pause(): void {
    this.#link.pause([Reach.Emitter, this.#liveId], true);
  }

  resume(): void {
    this.#link.pause([Reach.Emitter, this.#liveId], false);
  }

  /** Removes it, if it is still there. Its loops stop, and its one-shots finish where it was. */
  remove(): void {
    const id = this.#id;
    this.#id = undefined;
    if (id !== undefined && !this.#link.isClosed) this.#link.send(Call.RemoveEmitter, (writer) => writer.integer(id));
  }

  get #liveId(): number {
    if (this.#id === undefined) throw new AudiographError("stale", "the emitter was removed");
    return this.#id;
  }
}
