// Opens a page in headless Chromium, and notes every error and every request.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export async function openBrowser() {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath = process.env.RIGSMITH_CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) {
    throw new Error("there is no Chromium on the PATH or in RIGSMITH_CHROMIUM: see docs/testing.md");
  }
  const browser = await chromium.launch({
    executablePath,
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
  });
  const page = await browser.newPage({
    viewport: { width: 1440, height: 860 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  page.setDefaultTimeout(180_000);
  /** @type {{ errors: string[], requests: string[] }} */
  const log = { errors: [], requests: [] };
  page.on(
    "console",
    (message) =>
      (message.type() === "error" || /GL_INVALID|WebGL: INVALID/.test(message.text())) &&
      log.errors.push(message.text()),
  );
  page.on("pageerror", (error) => log.errors.push(error.message));
  page.on(
    "request",
    (request) => request.isNavigationRequest() || request.url().startsWith("data:") || log.requests.push(request.url()),
  );
  return { browser, page, log };
}

/**
 * A picture of the canvas, once the page has drawn what it was last told.
 * @param {import("playwright-core").Page} page
 */
export function drawn(page) {
  return page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    return new Promise((done) => requestAnimationFrame(() => done(document.querySelector("canvas")?.toDataURL())));
  });
}
