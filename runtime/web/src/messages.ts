// What passes between the page, the worker and the worklet. There are only types here, since the worklet can import nothing.

import type { ErrorCode } from "./errors.js";
import type { InstanceEventMap } from "./events.js";
import type { BankInfo, EventInfo, ParameterInfo } from "./types.js";

export type Bytes = Uint8Array<ArrayBuffer>;

/** The exports of `wasm/lib.rs`. */
export interface Buffers {
  memory: WebAssembly.Memory;
  input(length: number): number;
  output(): number;
  output_length(): number;
}

export interface ProcessorOptions {
  module: WebAssembly.Module;
  seed: bigint;
  /** Its number in `Speakers`, or nothing for the project's. */
  speakers: number[];
}

export type PageToWorker =
  | { type: "start"; module: WebAssembly.Module; worklet: MessagePort }
  | { type: "open"; bank: number; origin: string; bytes: ArrayBuffer };

export type WorkerToPage = { type: "opened"; bank: number; channels: number } | Failure;

export type PageToWorklet =
  | { type: "start"; worker: MessagePort }
  | { type: "calls"; calls: Bytes }
  | { type: "flush"; id: number }
  | { type: "close" };

/** Bytes are a list of reports, as JSON. */
export type WorkletToPage = Bytes | Answer | { type: "crash"; message: string };

export type WorkerToWorklet =
  { type: "piece"; bank: number; bytes: Bytes } | { type: "abandon"; bank: number } | { type: "pages"; pages: Bytes[] };

/** Each order is a bank, a clip, a stream and a page. */
export type Order = [number, number, number, number];

export type WorkletToWorker = { type: "more" | "close"; bank: number } | { type: "orders"; orders: Order[] };

export interface Answer {
  type: "answer";
  id: number;
  value: unknown;
}

/** `id` is that of the question, the bank or the post that failed, or 0. */
export interface Failure {
  type: "failure";
  id: number;
  code: ErrorCode;
  message: string;
}

export interface Notice {
  type: "notification";
  id: number;
  what: keyof InstanceEventMap;
  time: number;
  detail: object;
}

export interface Contents {
  type: "catalogue";
  events: EventInfo[];
  parameters: ParameterInfo[];
  banks: BankInfo[];
  locales: string[];
}

/** What `wasm/reports.rs` writes. */
export type Report = Answer | Failure | Notice | Contents | { type: "log"; isError: boolean; message: string };
