import { AudiographError, messageOf } from "./errors.js";
import type { Failure, PageToWorker, WorkerToPage } from "./messages.js";

/** A URL, a request with headers of its own, or a bank's bytes, which are copied. */
export type BankSource = string | URL | Request | Blob | ArrayBuffer | ArrayBufferView<ArrayBuffer>;

export interface Download {
  /** Names it in errors. */
  origin: string;
  bytes: ArrayBuffer;
}

export async function download(source: BankSource, signal?: AbortSignal): Promise<Download> {
  if (typeof source !== "string" && !(source instanceof URL) && !(source instanceof Request)) {
    return { origin: "the bank in memory", bytes: await new Blob([source]).arrayBuffer() };
  }
  const origin = source instanceof Request ? source.url : String(source);
  try {
    const response = await fetch(source, signal && { signal });
    if (!response.ok) throw new Error(`the server answered ${String(response.status)}`);
    // A development server answers a path that it lacks with its index page.
    if (response.headers.get("content-type")?.startsWith("text/html")) throw new Error("the server sent a web page");
    return { origin, bytes: await response.arrayBuffer() };
  } catch (cause) {
    signal?.throwIfAborted();
    throw new AudiographError("download", `cannot download ${origin}: ${messageOf(cause)}`, { cause });
  }
}

/** The page's end of the worker, which opens banks and decodes their streams. */
export class Loader {
  /** For the worklet, which the worker then talks to directly. */
  readonly port: MessagePort;
  /** Is told of a bank or a stream that cannot be read. */
  onFailure: (failure: Failure) => void = () => undefined;
  #worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module", name: "audiograph" });

  constructor(module: WebAssembly.Module) {
    const { port1, port2 } = new MessageChannel();
    this.port = port1;
    this.#worker.postMessage({ type: "start", module, worklet: port2 } satisfies PageToWorker, [port2]);
    this.#worker.addEventListener("message", ({ data }: MessageEvent<WorkerToPage>) => {
      if (data.type === "failure") this.onFailure(data);
    });
  }

  open(bank: number, { origin, bytes }: Download): void {
    this.#worker.postMessage({ type: "open", bank, origin, bytes } satisfies PageToWorker, [bytes]);
  }

  /** Opens the first bank, and gives the channels of its project's layout. */
  openMain(bank: number, main: Download): Promise<number> {
    this.open(bank, main);
    return new Promise((resolve, reject) => {
      this.#worker.onmessage = ({ data }: MessageEvent<WorkerToPage>) => {
        if (data.type === "opened") resolve(data.channels);
        else reject(new AudiographError(data.code, data.message));
      };
      this.#worker.onerror = () => {
        reject(new AudiographError("download", "cannot start worker.js; it must be served from the page's own origin"));
      };
    });
  }

  close(): void {
    this.#worker.terminate();
  }
}
