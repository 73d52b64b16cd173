import type { Instance } from "./instance.js";

/** Each is a gesture that lets a page play, in some browser. */
const GESTURES = ["pointerdown", "pointerup", "touchend", "keydown"];

/** Follows whether anyone can hear a live context: the autoplay rule, and a hidden tab. */
export class Audience {
  #context: AudioContext;
  #suspend: ((isSuspended: boolean) => void) | undefined;
  #listening = new AbortController();
  #hasRun = false;
  #isSuspended = false;
  /** The timers of the one-shots that were posted while nobody could hear. */
  #expiries = new Set<ReturnType<typeof setTimeout>>();

  /** `suspend` is called when the tab is hidden or shown. Without it, a hidden tab plays on. */
  constructor(context: AudioContext, suspend?: (isSuspended: boolean) => void) {
    this.#context = context;
    this.#suspend = suspend;
    const options = { capture: true, signal: this.#listening.signal };
    for (const gesture of GESTURES) document.addEventListener(gesture, this.#unlock, options);
    document.addEventListener("visibilitychange", this.#update, options);
    context.addEventListener("statechange", this.#update, options);
    this.#update();
    this.#unlock();
  }

  /** Drops a one-shot that would be over before anyone hears it. They would otherwise all play at the first click. */
  expire(instance: Instance, lengthS: number): void {
    if (this.#isPresent) return;
    const timer = setTimeout(() => {
      this.#expiries.delete(timer);
      instance.stop(0);
    }, lengthS * 1000);
    this.#expiries.add(timer);
  }

  close(): void {
    this.#listening.abort();
  }

  get #isPresent(): boolean {
    return this.#context.state === "running" && !this.#isSuspended;
  }

  /** Once it has run, a suspended context is the page's own doing. An interrupted one, after a phone call, is not. */
  #unlock = (): void => {
    const { state } = this.#context;
    if (state === "interrupted" || (state === "suspended" && !this.#hasRun)) {
      // A refusal leaves it for the next gesture.
      this.#context.resume().catch(() => undefined);
    }
  };

  #update = (): void => {
    this.#hasRun ||= this.#context.state === "running";
    if (this.#suspend && document.hidden !== this.#isSuspended) {
      this.#isSuspended = document.hidden;
      this.#suspend(this.#isSuspended);
    }
    if (this.#isPresent) {
      this.#expiries.forEach(clearTimeout);
      this.#expiries.clear();
    }
  };
}
