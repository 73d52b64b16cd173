// Runs the mixer on the audio thread. It imports only types, since bundlers copy this file as it is.

import type * as messages from "./messages.js";

declare const currentTime: number;
declare const sampleRate: number;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: typeof Processor): void;

/** The exports of `wasm/worklet.rs`. */
interface Exports extends messages.Buffers {
  configure(seed: bigint, outputRate: number): void;
  assemble(bank: number): number;
  abandon(bank: number): void;
  take_spent_bank(): number;
  apply(now: number): void;
  render(frames: number, now: number): number;
  take_reports(): number;
  take_order(): number;
  answer_order(): void;
  awaited_orders(): number;
}

class Processor extends AudioWorkletProcessor {
  /** Nothing once it is closed. */
  #exports: Exports | undefined;
  #worker: MessagePort | undefined;
  #flushes: number[] = [];
  /** Views of the rendered channels, kept so that a block makes no garbage. */
  #planes: Float32Array[] = [];

  constructor({ processorOptions }: { processorOptions: messages.ProcessorOptions }) {
    super();
    const exports = new WebAssembly.Instance(processorOptions.module).exports as unknown as Exports;
    write(exports, processorOptions.speakers);
    exports.configure(processorOptions.seed, sampleRate);
    this.#exports = exports;
    this.#listen(this.port);
  }

  process(_inputs: Float32Array[][], outputs: Float32Array[][]): boolean {
    const [exports, channels] = [this.#exports, outputs[0]];
    const frames = channels?.[0]?.length;
    if (!exports || !frames) return exports !== undefined;
    const at = exports.render(frames, currentTime) >>> 0;
    if (!at) return true;
    // Memory that grows leaves its views empty.
    if (this.#planes[0]?.byteOffset !== at || this.#planes[0].length !== frames) {
      this.#planes = channels.map(
        (_, index) => new Float32Array(exports.memory.buffer, at + 4 * frames * index, frames),
      );
    }
    let index = 0;
    for (const plane of this.#planes) channels[index++]?.set(plane);
    this.#drain(exports);
    return true;
  }

  #listen(port: MessagePort): void {
    port.onmessage = ({ data }: MessageEvent<messages.PageToWorklet | messages.WorkerToWorklet>) => {
      const exports = this.#exports;
      if (!exports) return;
      try {
        this.#receive(exports, data);
        this.#drain(exports);
      } catch (thrown) {
        this.#exports = undefined;
        this.#tellPage({ type: "crash", message: String(thrown) });
      }
    };
  }

  #receive(exports: Exports, message: messages.PageToWorklet | messages.WorkerToWorklet): void {
    switch (message.type) {
      case "start":
        this.#worker = message.worker;
        this.#listen(message.worker);
        break;
      case "calls":
        write(exports, message.calls);
        exports.apply(currentTime);
        break;
      case "flush":
        this.#flushes.push(message.id);
        break;
      case "close":
        this.#exports = undefined;
        this.#planes = [];
        this.#worker?.close();
        break;
      case "piece":
        write(exports, message.bytes);
        if (exports.assemble(message.bank)) this.#tellWorker({ type: "more", bank: message.bank });
        break;
      case "abandon":
        exports.abandon(message.bank);
        break;
      case "pages":
        for (const page of message.pages) {
          write(exports, page);
          exports.answer_order();
        }
    }
  }

  /** Sends on whatever the mixer has for the page and the worker. */
  #drain(exports: Exports): void {
    let orders: messages.Order[] | undefined;
    for (let at; (at = exports.take_order() >>> 0);) {
      (orders ??= []).push([...new Uint32Array(exports.memory.buffer, at, 4)] as messages.Order);
    }
    if (orders) this.#tellWorker({ type: "orders", orders });
    for (let bank; (bank = exports.take_spent_bank());) this.#tellWorker({ type: "close", bank });
    if (exports.take_reports()) {
      this.#tellPage(new Uint8Array(exports.memory.buffer, exports.output() >>> 0, exports.output_length()).slice());
    }
    if (this.#flushes.length > 0 && exports.awaited_orders() === 0) {
      for (const id of this.#flushes.splice(0)) this.#tellPage({ type: "answer", id, value: undefined });
    }
  }

  #tellPage(message: messages.WorkletToPage): void {
    this.port.postMessage(message);
  }

  #tellWorker(message: messages.WorkletToWorker): void {
    this.#worker?.postMessage(message);
  }
}

function write(exports: Exports, bytes: ArrayLike<number>): void {
  const at = exports.input(bytes.length) >>> 0;
  if (!at) throw new RangeError("out of memory");
  new Uint8Array(exports.memory.buffer, at, bytes.length).set(bytes);
}

registerProcessor("audiograph", Processor);
