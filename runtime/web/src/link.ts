import type { Download, Loader } from "./banks.js";
import { type Arguments, Call, type Question, type Target, Writer } from "./calls.js";
import { Catalogue } from "./catalogue.js";
import { AudiographError } from "./errors.js";
import type { Ending } from "./events.js";
import type { Failure, Notice, PageToWorklet, Report, WorkletToPage } from "./messages.js";
import type { Requests } from "./requests.js";
import type { ParameterValue } from "./types.js";

const decoder = new TextDecoder();

/** The page's end of the worklet. The calls of one task go as one batch, which the mixer applies whole. */
export class Link {
  readonly catalogue = new Catalogue();
  readonly requests: Requests;
  /** Who is told of each instance that has not ended. */
  readonly followers = new Map<number, (notice: Notice) => void>();
  #node: AudioWorkletNode;
  #loader: Loader;
  #writer = new Writer();
  #isQueued = false;
  #closedBy?: AudiographError;

  constructor(node: AudioWorkletNode, loader: Loader, requests: Requests) {
    this.#node = node;
    this.#loader = loader;
    this.requests = requests;
    loader.onFailure = (failure) => {
      this.#fail(failure);
    };
    node.port.onmessage = ({ data }: MessageEvent<WorkletToPage>) => {
      this.#receive(data);
    };
    node.addEventListener("processorerror", ({ message }) => {
      this.#receive({ type: "crash", message });
    });
    node.port.postMessage({ type: "start", worker: loader.port } satisfies PageToWorklet, [loader.port]);
  }

  get isClosed(): boolean {
    return this.#closedBy !== undefined;
  }

  send(call: Call, write: Arguments): void {
    this.#checkOpen();
    this.#writer.call(call, write);
    if (!this.#isQueued) {
      this.#isQueued = true;
      queueMicrotask(() => {
        this.#commit();
      });
    }
  }

  stop(target: Target, fadeMs?: number): void {
    this.send(Call.Stop, (writer) => writer.target(target).has(fadeMs) && writer.float(fadeMs, "fadeMs"));
  }

  pause(target: Target, isPaused: boolean): void {
    this.send(Call.Pause, (writer) => writer.target(target).flag(isPaused));
  }

  set(target: Target, parameter: string, value: ParameterValue): void {
    this.catalogue.checkValue(parameter, value);
    this.send(Call.Set, (writer) => writer.target(target).text(parameter).value(value, parameter));
  }

  async ask<T>(question: Question, write?: Arguments): Promise<T> {
    const id = this.requests.nextId();
    this.send(Call.Ask, (writer) => {
      writer.integer(id).integer(question);
      write?.(writer);
    });
    return this.requests.answerTo(id);
  }

  async load(bank: Download): Promise<string> {
    this.#checkOpen();
    const id = this.requests.nextId();
    this.#loader.open(id, bank);
    return this.requests.answerTo(id);
  }

  async flush(): Promise<void> {
    this.#checkOpen();
    this.#commit();
    const id = this.requests.nextId();
    this.#node.port.postMessage({ type: "flush", id } satisfies PageToWorklet);
    return this.requests.answerTo(id);
  }

  close(reason: AudiographError): void {
    if (this.#closedBy) return;
    this.#closedBy = reason;
    this.#node.port.postMessage({ type: "close" } satisfies PageToWorklet);
    this.#node.port.onmessage = null;
    this.#loader.close();
    this.requests.rejectAll(reason);
    for (const id of this.followers.keys()) this.#end(id, { outcome: "stopped", reason: "" });
  }

  #checkOpen(): void {
    if (this.#closedBy) throw new AudiographError(this.#closedBy.code, this.#closedBy.message);
  }

  #commit(): void {
    if (!this.#isQueued) return;
    this.#isQueued = false;
    const calls = this.#writer.take();
    this.#node.port.postMessage({ type: "calls", calls } satisfies PageToWorklet, [calls.buffer]);
  }

  #receive(message: WorkletToPage): void {
    if (message instanceof Uint8Array) {
      for (const report of JSON.parse(decoder.decode(message)) as Report[]) this.#read(report);
    } else if (message.type === "answer") {
      this.#read(message);
    } else {
      const error = new AudiographError("internal", `the mixer has stopped: ${message.message}`);
      this.close(error);
      this.#report(error);
    }
  }

  #read(report: Report): void {
    switch (report.type) {
      case "answer":
        this.requests.resolve(report.id, report.value);
        break;
      case "failure":
        this.#fail(report);
        break;
      case "catalogue":
        this.catalogue.replace(report);
        break;
      case "notification":
        this.followers.get(report.id)?.(report);
        break;
      case "log":
        if (report.isError) this.#report(new AudiographError("internal", report.message));
        else if (this.#dispatch("warning", report.message)) console.warn(`Audiograph: ${report.message}`);
    }
  }

  #fail({ id, code, message }: Failure): void {
    const error = new AudiographError(code, message);
    if (!this.requests.reject(id, error)) {
      this.#report(error);
      this.#end(id, { outcome: "refused", reason: message });
    }
  }

  #end(id: number, detail: Ending): void {
    this.followers.get(id)?.({ type: "notification", id, what: "ended", time: this.#node.context.currentTime, detail });
  }

  #report(error: AudiographError): void {
    if (this.#dispatch("error", error)) console.error(error);
  }

  #dispatch(type: string, detail: unknown): boolean {
    return this.#node.dispatchEvent(new CustomEvent(type, { detail, cancelable: true }));
  }
}
