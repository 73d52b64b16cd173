// Writes the calls of `wasm/calls.rs` in postcard's format. Each enum here has its variants in the same order as there.

import { AudiographError } from "./errors.js";
import type { Bytes } from "./messages.js";
import type { ParameterValue, Pose, Region, Shape, Speakers, Vector } from "./types.js";

export enum Call {
  Post,
  Stop,
  Pause,
  Seek,
  SetVolume,
  SetPitch,
  MoveInstance,
  Set,
  AddEmitter,
  RemoveEmitter,
  MoveEmitter,
  SetShape,
  SetOcclusion,
  MoveListener,
  RemoveListener,
  AddArea,
  MoveArea,
  RemoveArea,
  SetMap,
  SetDoor,
  SetLocale,
  SetSpeakers,
  Suspend,
  Ask,
}

export enum Question {
  Status,
  Levels,
  Subtitles,
  Explain,
  Position,
  Unload,
}

export enum Reach {
  All,
  Instance,
  Emitter,
  Event,
}

export type Target = [Reach.All] | [Reach.Instance | Reach.Emitter, number] | [Reach.Event, string];

const CHANNELS: Record<Speakers, number> = { mono: 1, stereo: 2, binaural: 2, quad: 4, "5.1": 6, "7.1": 8 };
const encoder = new TextEncoder();

export function layoutOf(speakers: Speakers): { variant: number; channels: number } {
  const variant = Object.keys(CHANNELS).indexOf(speakers);
  if (variant < 0) {
    throw new AudiographError("bad-argument", `speakers must be one of ${Object.keys(CHANNELS).join(", ")}`);
  }
  return { variant, channels: CHANNELS[speakers] };
}

/** Writes the arguments of a call. */
export type Arguments = (writer: Writer) => unknown;

export class Writer {
  #bytes = new Uint8Array(4096);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;

  /** Adds a whole call, or else throws and adds nothing. */
  call(call: Call, write: Arguments): void {
    const before = this.#length;
    try {
      write(this.integer(call));
    } catch (thrown) {
      this.#length = before;
      throw thrown;
    }
  }

  take(): Bytes {
    const taken = this.#bytes.slice(0, this.#length);
    this.#length = 0;
    return taken;
  }

  integer(value: number): this {
    for (; value > 127; value >>>= 7) this.#byte(value | 128);
    return this.#byte(value);
  }

  flag(value: boolean): this {
    return this.#byte(value ? 1 : 0);
  }

  float(value: number, name: string): this {
    const at = this.#reserve(4);
    this.#view.setFloat32(at, finite(value, name), true);
    return this;
  }

  seconds(value: number, name: string): this {
    const at = this.#reserve(8);
    this.#view.setFloat64(at, finite(value, name), true);
    return this;
  }

  text(value: string): this {
    const bytes = encoder.encode(value);
    const at = this.integer(bytes.length).#reserve(bytes.length);
    this.#bytes.set(bytes, at);
    return this;
  }

  /** Writes whether there is a value, which must follow if so. */
  has<T>(value: T | undefined): value is T {
    this.flag(value !== undefined);
    return value !== undefined;
  }

  vector(value: Vector, name: string): this {
    return "x" in value
      ? this.float(value.x, name).float(value.y, name).float(value.z, name)
      : this.float(value[0], name).float(value[1], name).float(value[2], name);
  }

  optionalVector(value: Vector | undefined, name: string): this {
    return this.has(value) ? this.vector(value, name) : this;
  }

  value(value: ParameterValue, parameter: string): this {
    return typeof value === "string" ? this.integer(1).text(value) : this.integer(0).float(value, parameter);
  }

  target([reach, which]: Target): this {
    this.integer(reach);
    return which === undefined ? this : typeof which === "string" ? this.text(which) : this.integer(which);
  }

  listener(listener: number): this {
    if (![0, 1, 2, 3].includes(listener)) throw new AudiographError("bad-argument", "listeners are numbered 0 to 3");
    return this.#byte(listener);
  }

  pose(given: Pose | Vector): this {
    const pose = "position" in given ? given : { position: given };
    return this.vector(pose.position, "position")
      .optionalVector(pose.forward, "forward")
      .optionalVector(pose.up, "up")
      .optionalVector(pose.velocity, "velocity")
      .optionalVector(pose.attenuationPoint, "attenuationPoint")
      .flag(pose.teleport ?? false);
  }

  shape(shape: Shape): this {
    if (!shape) return this.integer(0);
    return "size" in shape
      ? this.integer(2).vector(shape.size, "size")
      : this.integer(1).vector(shape.from, "from").vector(shape.to, "to");
  }

  region(region: Region): this {
    this.integer("radius" in region ? 1 : 0).vector(region.centre, "centre");
    return "radius" in region
      ? this.float(region.radius, "radius")
      : this.vector(region.size, "size").optionalVector(region.forward, "forward");
  }

  #byte(value: number): this {
    const at = this.#reserve(1);
    this.#bytes[at] = value;
    return this;
  }

  /** Makes room, which may replace the buffer, and returns where that is. */
  #reserve(count: number): number {
    const at = this.#length;
    this.#length += count;
    if (this.#length > this.#bytes.length) {
      const larger = new Uint8Array(2 * this.#length);
      larger.set(this.#bytes);
      this.#bytes = larger;
      this.#view = new DataView(larger.buffer);
    }
    return at;
  }
}

function finite(value: number, name: string): number {
  if (!Number.isFinite(value)) throw new AudiographError("bad-argument", `\`${name}\` is not a finite number`);
  return value;
}
