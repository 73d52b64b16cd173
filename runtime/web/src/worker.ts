// Opens banks and decodes streams. Each bank has a module instance of its own, so that closing the bank gives its memory
// back, and a trap in one bank's decoder harms no other.

import { messageOf } from "./errors.js";
import type {
  Buffers,
  Bytes,
  Order,
  PageToWorker,
  WorkerToPage,
  WorkerToWorklet,
  WorkletToWorker,
} from "./messages.js";

/** The exports of `wasm/loader.rs`. */
interface Exports extends Buffers {
  open_bank(length: number): number;
  bank_channels(): number;
  next_piece(): number;
  decode_page(...order: Order): number;
}

class OpenBank {
  readonly outline: Bytes;
  /** A stream asks again and again for a page that cannot be read. The page hears of it once. */
  hasFailed = false;
  #exports: Exports;
  #origin: string;

  constructor(module: WebAssembly.Module, origin: string, file: ArrayBuffer) {
    const exports = new WebAssembly.Instance(module).exports as unknown as Exports;
    const name = new TextEncoder().encode(origin);
    const at = exports.input(file.byteLength + name.length) >>> 0;
    if (!at) throw new Error(`${origin}: it does not fit in memory`);
    new Uint8Array(exports.memory.buffer, at).set(new Uint8Array(file));
    new Uint8Array(exports.memory.buffer, at + file.byteLength).set(name);
    this.#exports = exports;
    this.#origin = origin;
    this.outline = this.#result(() => exports.open_bank(file.byteLength));
  }

  get channels(): number {
    return this.#exports.bank_channels();
  }

  nextPiece(): Bytes {
    return this.#result(() => this.#exports.next_piece());
  }

  page(order: Order): Bytes {
    return this.#result(() => this.#exports.decode_page(...order));
  }

  #result(call: () => number): Bytes {
    const exports = this.#exports;
    let isOk;
    try {
      isOk = call();
    } catch (cause) {
      throw new Error(`${this.#origin}: it is damaged, and cannot be decoded`, { cause });
    }
    const bytes = new Uint8Array(exports.memory.buffer, exports.output() >>> 0, exports.output_length()).slice();
    if (!isOk) throw new Error(new TextDecoder().decode(bytes));
    return bytes;
  }
}

function serve(module: WebAssembly.Module, worklet: MessagePort): void {
  const banks = new Map<number, OpenBank>();

  function send(message: WorkerToWorklet, bytes: Bytes[] = []): void {
    const buffers = bytes.map(({ buffer }) => buffer);
    worklet.postMessage(message, buffers);
  }

  function fail(id: number, thrown: unknown): void {
    postMessage({ type: "failure", id, code: "bad-bank", message: messageOf(thrown) } satisfies WorkerToPage);
  }

  function sendPiece(bank: number, read: () => Bytes | undefined): void {
    try {
      const bytes = read();
      if (bytes) send({ type: "piece", bank, bytes }, [bytes]);
    } catch (thrown) {
      banks.delete(bank);
      send({ type: "abandon", bank });
      fail(bank, thrown);
    }
  }

  function page(order: Order): Bytes {
    const bank = banks.get(order[0]);
    try {
      if (bank) return bank.page(order);
    } catch (thrown) {
      if (bank && !bank.hasFailed) {
        bank.hasFailed = true;
        fail(0, thrown);
      }
    }
    return new Uint8Array();
  }

  onmessage = ({ data }: MessageEvent<PageToWorker>) => {
    if (data.type !== "open") return;
    sendPiece(data.bank, () => {
      const bank = new OpenBank(module, data.origin, data.bytes);
      banks.set(data.bank, bank);
      postMessage({ type: "opened", bank: data.bank, channels: bank.channels } satisfies WorkerToPage);
      return bank.outline;
    });
  };

  // The worklet asks for each piece, so that its own blocks, and the pages of streams, come in between.
  worklet.onmessage = ({ data }: MessageEvent<WorkletToWorker>) => {
    if (data.type === "orders") {
      const pages = data.orders.map(page);
      send({ type: "pages", pages }, pages);
    } else if (data.type === "more") {
      sendPiece(data.bank, () => banks.get(data.bank)?.nextPiece());
    } else {
      banks.delete(data.bank);
    }
  };
}

onmessage = ({ data }: MessageEvent<PageToWorker>) => {
  if (data.type === "start") serve(data.module, data.worklet);
};
