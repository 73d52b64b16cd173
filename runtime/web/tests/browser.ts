// Serves the working folder with no special headers, and opens its pages in Chromium.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, extname } from "node:path";

import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
/** Calls the export that the query names. A script that Playwright ran would count as the user's gesture. */
const RUNNER = `<!doctype html><link rel="icon" href="data:,">
<script type="importmap">{"imports": {"audiograph": "/node_modules/audiograph/dist/index.js"}}</script>
<script type="module">
  const [file, name, ...rest] = JSON.parse(decodeURIComponent(location.search.slice(1)));
  console.info("result", JSON.stringify((await (await import("/page/" + file + ".js"))[name](...rest)) ?? null));
</script>`;

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const path = new URL(request.url ?? "", "http://localhost").pathname;
  if (request.method === "PUT") {
    await writeFile(basename(path), request);
    response.end();
  } else if (path === "/cut.bank") {
    response.writeHead(200, { "content-length": 100_000 }).write("AGBK", () => response.destroy());
  } else {
    const body = path === "/run.html" ? RUNNER : await readFile(`.${path}`).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" });
    response.end(body);
  }
}

export class Host {
  private constructor(
    readonly origin: string,
    private readonly browser: Browser,
    readonly close: () => Promise<void>,
  ) {}

  static async start(): Promise<Host> {
    const server = createServer((request, response) => void answer(request, response)).listen(0, "127.0.0.1");
    await once(server, "listening");
    const browser = await chromium.launch({
      executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
      args: ["--disable-gpu", "--disable-quic", "--autoplay-policy=document-user-activation-required"],
    });
    return new Host(`http://127.0.0.1:${String((server.address() as AddressInfo).port)}`, browser, async () => {
      await browser.close();
      server.close().closeAllConnections();
    });
  }

  get version(): string {
    return this.browser.version();
  }

  /** What all threads of all pages have taken so far. */
  async cpuSeconds(): Promise<number> {
    const session = await this.browser.newBrowserCDPSession();
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    await session.detach();
    return processInfo.filter(({ type }) => type === "renderer").reduce((sum, { cpuTime }) => sum + cpuTime, 0);
  }

  /** Gives `use` a new page, and fails if that throws or logs an error of Audiograph's. */
  async withPage<T>(use: (page: Page) => Promise<T>, options?: BrowserContextOptions): Promise<T> {
    const page = await this.browser.newPage(options);
    page.setDefaultTimeout(600_000);
    const failed = new Promise<never>((_, reject) => {
      page.on("pageerror", reject);
      page.on("console", (message) => {
        if (message.text().startsWith("AudiographError")) reject(new Error(message.text()));
      });
    });
    try {
      return await Promise.race([use(page), failed]);
    } finally {
      await page.close();
    }
  }

  /** Calls a function of `page/FILE.ts` in a new page. That gets a click whenever it logs "click". */
  run<T>(file: string, name: string, ...rest: unknown[]): Promise<T> {
    return this.withPage(async (page) => {
      await page.exposeFunction("cpuSeconds", () => this.cpuSeconds());
      page.on("console", (message) => {
        if (message.text() === "click") void page.mouse.click(9, 9);
      });
      const [result] = await Promise.all([
        page.waitForEvent("console", (message) => message.text().startsWith("result ")),
        page.goto(`${this.origin}/run.html?${encodeURIComponent(JSON.stringify([file, name, ...rest]))}`),
      ]);
      return JSON.parse(result.text().slice("result ".length)) as T;
    });
  }
}
