// Runs the page in examples/three, and prints as JSON whether its slider and its jaw bone move the face.
// Usage: node example.js FOLDER, which has the page's face.glb and rigsmith.js and gets a screenshot.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { drawn, openBrowser } from "./browser.js";

const folder = process.argv[2];
const { browser, page, log } = await openBrowser();
// Files are handed to the browser from the disk, so that no server is needed.
const roots = [folder, import.meta.dirname, join(import.meta.dirname, "../../examples/three")];
await page.route("**/*", (route) => {
  const path = roots.map((root) => join(root, new URL(route.request().url()).pathname)).find(existsSync);
  return path ? route.fulfill({ path }) : route.abort();
});
await page.goto("http://localhost/index.html");
await page.locator("[name=jawOpen]").waitFor();
const [rest, still] = [await drawn(page), await drawn(page)];
await page.locator("[name='mood.y']").fill("1");
const smiling = await drawn(page);
await page.check("#by-bone");
const speaking = await drawn(page);
await page.screenshot({ path: join(folder, "example.png") });
await page.uncheck("#by-bone");
const again = await drawn(page);
console.log(
  JSON.stringify({
    errors: log.errors,
    moves: [rest !== still, still !== smiling, smiling !== speaking, smiling !== again],
  }),
);
await browser.close();
