import { Area } from "./area.js";
import { Audience } from "./audience.js";
import { type BankSource, download, Loader } from "./banks.js";
import { Call, layoutOf, Question, Reach } from "./calls.js";
import { Emitter } from "./emitter.js";
import { AudiographError } from "./errors.js";
import type { AudiographEventMap, Listens } from "./events.js";
import { Instance } from "./instance.js";
import { Link } from "./link.js";
import type { ProcessorOptions } from "./messages.js";
import { addProcessor, compile } from "./module.js";
import { Requests } from "./requests.js";
import type * as types from "./types.js";

// A server that renders the page imports this too, and has no Web Audio.
const Base =
  typeof AudioWorkletNode === "undefined" ? (Object as unknown as typeof AudioWorkletNode) : AudioWorkletNode;

/**
 * The mixer, as a node with no inputs and one output.
 *
 * ```ts
 * const audio = await Audiograph.create(context, "banks/main.bank");
 * audio.connect(context.destination);
 * audio.post("ui/coin");
 * ```
 */
export class Audiograph extends Base {
  declare addEventListener: Listens<AudiographEventMap> & AudioWorkletNode["addEventListener"];
  declare removeEventListener: Listens<AudiographEventMap> & AudioWorkletNode["removeEventListener"];

  #link: Link;
  #audience: Audience | undefined;

  private constructor(context: BaseAudioContext, options: AudioWorkletNodeOptions, loader: Loader, requests: Requests) {
    super(context, "audiograph", options);
    this.#link = new Link(this, loader, requests);
  }

  /** Loads `main.bank`, and makes a node from it. The context may have any rate, and need not be running yet. */
  static async create(context: BaseAudioContext, main: BankSource, options: types.Options = {}): Promise<Audiograph> {
    const layout = options.speakers && layoutOf(options.speakers);
    const seed = BigInt(options.seed ?? Math.floor(Math.random() * Number.MAX_SAFE_INTEGER));
    const [module, bank] = await Promise.all([compile(), download(main, options.signal), addProcessor(context)]);
    const [loader, requests] = [new Loader(module), new Requests()];
    let node: Audiograph | undefined;
    try {
      const id = requests.nextId();
      const channels = await loader.openMain(id, bank);
      const processorOptions: ProcessorOptions = { module, seed, speakers: layout ? [layout.variant] : [] };
      const outputChannelCount = [layout?.channels ?? channels];
      node = new Audiograph(context, { numberOfInputs: 0, outputChannelCount, processorOptions }, loader, requests);
      await requests.answerTo(id);
    } catch (thrown) {
      node?.close();
      loader.close();
      throw thrown;
    }
    if (context instanceof AudioContext) node.#follow(context, options);
    return node;
  }

  /** The events that can be posted now, by name. */
  get events(): ReadonlyMap<string, types.EventInfo> {
    return this.#link.catalogue.events;
  }

  /** The project's parameters that a game can set, by name. `parameters` is the node's, and has none. */
  get gameParameters(): ReadonlyMap<string, types.ParameterInfo> {
    return this.#link.catalogue.parameters;
  }

  /** Every bank that is loaded or has events. */
  get banks(): readonly types.BankInfo[] {
    return this.#link.catalogue.banks;
  }

  get locales(): readonly string[] {
    return this.#link.catalogue.locales;
  }

  /** Adds a bank, and gives its name once its events can be posted. */
  async load(bank: BankSource, options: { signal?: AbortSignal } = {}): Promise<string> {
    return this.#link.load(await download(bank, options.signal));
  }

  /** Removes the bank of this name. Its sounds fade out. */
  async unload(name: string): Promise<void> {
    await this.#link.ask(Question.Unload, (writer) => writer.text(name));
  }

  /** Starts an event. It throws if that is not in a loaded bank. */
  post(event: string, options: types.PostOptions = {}): Instance {
    const link = this.#link;
    const { lengthS } = link.catalogue.event(event);
    const { on, at, volumeDb = 0, pitchSt = 0, when, line, values = {} } = options;
    const id = link.requests.nextId();
    link.send(Call.Post, (writer) => {
      writer.integer(id).text(event);
      if (writer.has(on)) writer.integer(on.idIn(link));
      writer.optionalVector(at, "at").float(volumeDb, "volumeDb").float(pitchSt, "pitchSt");
      if (writer.has(when)) writer.seconds(when, "when");
      if (writer.has(line)) writer.text(line);
      writer.integer(Object.keys(values).length);
      for (const [parameter, value] of Object.entries(values)) {
        link.catalogue.checkValue(parameter, value);
        writer.text(parameter).value(value, parameter);
      }
    });
    const instance = new Instance(link, id, event, this);
    if (lengthS !== null && when === undefined) this.#audience?.expire(instance, lengthS);
    return instance;
  }

  /** Stops every instance of an event, as that says or over `fadeMs`. */
  stop(event: string, fadeMs?: number): void {
    this.#link.catalogue.event(event);
    this.#link.stop([Reach.Event, event], fadeMs);
  }

  stopAll(fadeMs?: number): void {
    this.#link.stop([Reach.All], fadeMs);
  }

  /** Freezes every instance. Those that are posted afterwards play. */
  pauseAll(): void {
    this.#link.pause([Reach.All], true);
  }

  resumeAll(): void {
    this.#link.pause([Reach.All], false);
  }

  /** Sets a parameter's global number or label. */
  set(parameter: string, value: types.ParameterValue): void {
    this.#link.set([Reach.All], parameter, value);
  }

  /** Makes an emitter, at the origin unless it is given a place. */
  addEmitter(pose?: types.Pose | types.Vector): Emitter {
    return new Emitter(this.#link, this.post.bind(this), pose);
  }

  /** Moves listener 0 to 3, and makes it listen. The context's own `listener` plays no part. */
  moveListener(pose: types.Pose | types.Vector, listener = 0): void {
    this.#link.send(Call.MoveListener, (writer) => writer.listener(listener).pose(pose));
  }

  removeListener(listener: number): void {
    this.#link.send(Call.RemoveListener, (writer) => writer.listener(listener));
  }

  /** Makes a zone cover a region too. */
  addArea(zone: string, region: types.Region): Area {
    return new Area(this.#link, zone, region);
  }

  /** Makes a loaded map the world's geometry, with all of its doors open. With null, sound goes straight again. */
  setMap(map: string | null): void {
    const name = map ?? undefined;
    this.#link.send(Call.SetMap, (writer) => writer.has(name) && writer.text(name));
  }

  /** Says how far a door of that map is open, from 0 to 1. */
  setDoor(door: string, open: number): void {
    this.#link.send(Call.SetDoor, (writer) => writer.text(door).float(open, "open"));
  }

  /** Switches the language of dialogue. Its lines come from the bank `lines_NAME`. */
  setLocale(locale: string): void {
    if (!this.locales.includes(locale)) throw new AudiographError("unknown-name", `there is no locale "${locale}"`);
    this.#link.send(Call.SetLocale, (writer) => writer.text(locale));
  }

  /** Mixes for another layout, such as headphones. The node's channels stay as they are. */
  setSpeakers(speakers: types.Speakers): void {
    this.#link.send(Call.SetSpeakers, (writer) => writer.integer(layoutOf(speakers).variant));
  }

  status(): Promise<types.Status> {
    return this.#link.ask(Question.Status);
  }

  /** How loud each bus is. */
  levels(): Promise<types.BusLevel[]> {
    return this.#link.ask(Question.Levels);
  }

  /** The lines that are being spoken within range. */
  subtitles(): Promise<types.Subtitle[]> {
    return this.#link.ask(Question.Subtitles);
  }

  /**
   * Waits until the mixer has the calls so far, and its streams have all that they have asked for. An
   * `OfflineAudioContext` needs this before it starts, and at each suspension.
   */
  flush(): Promise<void> {
    return this.#link.flush();
  }

  /** Ends the sound at once, and frees the mixer and the worker. The context stays open. */
  close(): void {
    this.#audience?.close();
    this.#link.close(new AudiographError("wrong-state", "the node has been closed"));
    this.disconnect();
  }

  #follow(context: AudioContext, { whenHidden }: types.Options): void {
    const suspend = (isSuspended: boolean) => {
      if (!this.#link.isClosed) this.#link.send(Call.Suspend, (writer) => writer.flag(isSuspended));
    };
    this.#audience = new Audience(context, whenHidden === "play" ? undefined : suspend);
    context.addEventListener("statechange", () => {
      if (context.state === "closed") this.close();
    });
  }
}
