import type { Emitter } from "./emitter.js";

/** In metres. +X is right, +Y up and -Z forward, as in Web Audio and three.js. */
export type Vector = readonly [number, number, number] | { readonly x: number; readonly y: number; readonly z: number };

/** Where a listener or an emitter is. */
export interface Pose {
  position: Vector;
  /** Of any length. Without it, an emitter radiates evenly and a listener faces forward. */
  forward?: Vector;
  /** The top of a listener's head. */
  up?: Vector;
  /** For Doppler. It is estimated from the positions if left out. */
  velocity?: Vector;
  /** Where a listener measures distances from, such as the character under a third-person camera. */
  attenuationPoint?: Vector;
  /** This is a jump or a cut, so no velocity is estimated from it. */
  teleport?: boolean;
}

/** A box, with its whole size and turned about the vertical, or a sphere. */
export type Region = { centre: Vector; size: Vector; forward?: Vector } | { centre: Vector; radius: number };

/** A line, whose ends are offsets from the emitter's position; a box around that; or a point. */
export type Shape = { from: Vector; to: Vector } | { size: Vector } | null;

/** What the mix is made for. `binaural` is for headphones. */
export type Speakers = "mono" | "stereo" | "binaural" | "quad" | "5.1" | "7.1";

/** A number, or a label. */
export type ParameterValue = number | string;

export interface Options {
  /** Seeds every random choice. A fresh one is drawn if left out. */
  seed?: number | bigint;
  /** The layout to start with, in place of the project's. It fixes the node's channels. */
  speakers?: Speakers;
  /** What the sound does while the tab is hidden. By default it fades out, and later goes on from there. */
  whenHidden?: "pause" | "play";
  /** Cancels the downloads. */
  signal?: AbortSignal;
}

export interface PostOptions {
  /** The emitter that it follows. */
  on?: Emitter;
  /** Its fixed position. */
  at?: Vector;
  /** Added to the event's volume. */
  volumeDb?: number;
  /** Added to the event's pitch, in semitones. */
  pitchSt?: number;
  /** The time of the context at which it starts, as for a source node's `start`. */
  when?: number;
  /** The key of the dialogue line for its `Line` node. */
  line?: string;
  /** Up to six values of its own, by parameter. */
  values?: Readonly<Record<string, ParameterValue>>;
}

/** What an event is like, before it is posted. */
export interface EventInfo {
  readonly name: string;
  /** The longest that it can last at its own pitch. Null if it can last until stopped, or speaks a line. */
  readonly lengthS: number | null;
  /** The distance beyond which it is silent. Null if it has no attenuation. */
  readonly audibleRadiusM: number | null;
  readonly caption: string | null;
  readonly loops: boolean;
  readonly bus: string;
  /** Those that it reads, and a game can set. */
  readonly parameters: readonly string[];
  /** What its designer has written for the game. */
  readonly properties: Readonly<Record<string, string>>;
}

/** A parameter that a game can set. For labels, the three numbers are positions among them. */
export interface ParameterInfo {
  readonly name: string;
  /** Empty for a number. */
  readonly labels: readonly string[];
  readonly min: number;
  readonly max: number;
  readonly default: number;
}

/** A bank of the build. Its file is its name with `.bank`. */
export interface BankInfo {
  readonly name: string;
  readonly isLoaded: boolean;
  readonly events: readonly string[];
}

/** Where a sound is, as the listener faces. An azimuth of 90 is to the right. */
export interface Bearing {
  readonly azimuthDeg: number;
  readonly elevationDeg: number;
  readonly distanceM: number;
}

/** A line that is being spoken. */
export interface Subtitle {
  readonly key: string;
  readonly speaker: string;
  readonly text: string;
  readonly locale: string;
  /** The time of the context at which it will end, unless it is paused or cut off. */
  readonly endTime: number;
  /** False for a line that is not recorded yet. */
  readonly hasAudio: boolean;
  /** How far the speaker's mouth is open, from 0 to 1. */
  readonly mouth: number;
  readonly bearing: Bearing | null;
}

/** A bus's level after its fader, over about the last 50 ms. Silence is -200. */
export interface BusLevel {
  readonly bus: string;
  readonly peakDb: number;
  readonly rmsDb: number;
}

/** Totals for a log or an overlay. */
export interface Status {
  /** The seconds that have been mixed. */
  readonly clock: number;
  readonly instances: number;
  /** Clips being mixed. */
  readonly voices: number;
  /** Clips running without a voice. */
  readonly virtualVoices: number;
  readonly streams: number;
  /** Times that a stream has run dry. */
  readonly underruns: number;
  readonly mediaBytes: number;
}
