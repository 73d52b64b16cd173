export type { Area } from "./area.js";
export type { BankSource } from "./banks.js";
export type { Emitter } from "./emitter.js";
export { AudiographError, type ErrorCode } from "./errors.js";
export type { AudiographEventMap, Ending, InstanceEventMap } from "./events.js";
export type { Instance } from "./instance.js";
export { Audiograph } from "./node.js";
export type * from "./types.js";
