import { download } from "./banks.js";
import { AudiographError, messageOf } from "./errors.js";

let compiling: Promise<WebAssembly.Module> | undefined;

/** The WebAssembly, compiled once for the page. A download that fails is tried again by the next call. */
export function compile(): Promise<WebAssembly.Module> {
  compiling ??= fetchAndCompile().catch((thrown: unknown) => {
    compiling = undefined;
    throw thrown;
  });
  return compiling;
}

export async function addProcessor(context: BaseAudioContext): Promise<void> {
  if (!isSecureContext) {
    throw new AudiographError("unsupported", "an AudioWorklet needs a page from https or from localhost");
  }
  try {
    await context.audioWorklet.addModule(new URL("./worklet.js", import.meta.url));
  } catch (cause) {
    throw new AudiographError("download", `cannot load worklet.js: ${messageOf(cause)}`, { cause });
  }
}

async function fetchAndCompile(): Promise<WebAssembly.Module> {
  const { bytes } = await download(new URL("./audiograph.wasm", import.meta.url));
  try {
    return await WebAssembly.compile(bytes);
  } catch (cause) {
    throw new AudiographError("unsupported", `cannot compile WebAssembly with SIMD: ${messageOf(cause)}`, { cause });
  }
}
