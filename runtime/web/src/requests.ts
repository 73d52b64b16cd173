import type { AudiographError } from "./errors.js";

/** Numbers all that the page sends, and keeps the promises that await an answer. */
export class Requests {
  #last = 0;
  #waiting = new Map<number, { resolve(value: unknown): void; reject(error: AudiographError): void }>();

  nextId(): number {
    return ++this.#last;
  }

  answerTo<T>(id: number): Promise<T> {
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  resolve(id: number, value: unknown): void {
    this.#waiting.get(id)?.resolve(value);
    this.#waiting.delete(id);
  }

  /** Returns whether anything awaited it. */
  reject(id: number, error: AudiographError): boolean {
    this.#waiting.get(id)?.reject(error);
    return this.#waiting.delete(id);
  }

  rejectAll(error: AudiographError): void {
    for (const id of this.#waiting.keys()) this.reject(id, error);
  }
}
