import { AudiographError } from "./errors.js";
import type { Contents } from "./messages.js";
import type { BankInfo, EventInfo, ParameterInfo, ParameterValue } from "./types.js";

/** The page's copy of what the banks hold. It lets a wrong name throw where it is written. */
export class Catalogue {
  events = new Map<string, EventInfo>();
  parameters = new Map<string, ParameterInfo>();
  banks: readonly BankInfo[] = [];
  locales: readonly string[] = [];

  replace({ events, parameters, banks, locales }: Contents): void {
    this.events = new Map(events.map((event) => [event.name, event]));
    this.parameters = new Map(parameters.map((parameter) => [parameter.name, parameter]));
    this.banks = banks;
    this.locales = locales;
  }

  event(name: string): EventInfo {
    const event = this.events.get(name);
    if (event) return event;
    const bank = this.banks.find((bank) => bank.events.includes(name));
    throw bank
      ? new AudiographError("bank-not-loaded", `event "${name}" needs bank "${bank.name}", which is not loaded`)
      : new AudiographError("unknown-name", `there is no event "${name}"`);
  }

  checkValue(name: string, value: ParameterValue): void {
    const labels = this.parameters.get(name)?.labels;
    if (!labels) throw new AudiographError("unknown-name", `there is no parameter "${name}" that a game can set`);
    if (labels.length > 0 !== (typeof value === "string")) {
      throw new AudiographError("bad-argument", `parameter "${name}" takes a ${labels.length ? "label" : "number"}`);
    }
    if (typeof value === "string" && !labels.includes(value)) {
      throw new AudiographError("unknown-name", `parameter "${name}" has no label "${value}"`);
    }
  }
}
