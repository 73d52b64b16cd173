import type { AudiographError } from "./errors.js";
import type { Instance } from "./instance.js";
import type { Bearing, Subtitle } from "./types.js";

/** How an instance ended. One that was stolen or refused has a reason. */
export interface Ending {
  readonly outcome: "finished" | "stopped" | "stolen" | "refused";
  readonly reason: string;
}

/** `time` is the context's. For music's beats and markers it is still to come. */
type Notification<Detail = unknown> = CustomEvent<Readonly<{ instance: Instance; time: number } & Detail>>;

/** Each is dispatched on the instance, and then on the node. */
export interface InstanceEventMap {
  started: Notification;
  marker: Notification<{ marker: string }>;
  beat: Notification<{ bar: number; beat: number; beatsPerBar: number; bpm: number }>;
  looped: Notification;
  /** It has lost its voice, or never had one. */
  silenced: Notification<{ reason: string }>;
  /** It has a voice again. */
  returned: Notification;
  subtitle: Notification<Subtitle>;
  subtitleend: Notification;
  caption: Notification<{ text: string; bearing: Bearing | null }>;
  ended: Notification<Ending>;
}

export interface AudiographEventMap extends InstanceEventMap {
  /** A call that the mixer refused, or a stream that cannot be read. The console shows it, unless it is cancelled. */
  error: CustomEvent<AudiographError>;
  /** A likely mistake in the game's calls, or an underrun. The console shows it, unless it is cancelled. */
  warning: CustomEvent<string>;
}

/** The type of `addEventListener` and `removeEventListener`, for these events. */
export type Listens<Events> = <Type extends keyof Events>(
  type: Type,
  listener: (event: Events[Type]) => void,
  options?: boolean | AddEventListenerOptions,
) => void;
