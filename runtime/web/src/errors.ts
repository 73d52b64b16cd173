export type ErrorCode =
  /** No event, parameter, label, zone, map, door, line or locale has that name. */
  | "unknown-name"
  /** A number is not finite or is out of range, or a parameter is of the other kind. */
  | "bad-argument"
  | "bank-not-loaded"
  /** The bank is damaged, too new, not a bank, or from a build that does not fit. */
  | "bad-bank"
  /** A request failed, or had a status other than 2xx. */
  | "download"
  /** A pool is full. */
  | "full"
  /** The emitter or area was removed, or the instance ended long ago. */
  | "stale"
  /** The call cannot be made now, as after `close`. */
  | "wrong-state"
  /** The browser or the page lacks something that Audiograph needs. */
  | "unsupported"
  /** A fault in Audiograph itself. */
  | "internal";

/** Why a call was refused. A refused call changes nothing. */
export class AudiographError extends Error {
  override readonly name = "AudiographError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
