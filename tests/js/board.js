// Uses a page of `rigsmith view` as an animator would, and prints as JSON what each step did.
// Usage: node board.js PAGE.html FOLDER, where screenshots go.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { drawn, openBrowser } from "./browser.js";

const [path, folder] = process.argv.slice(2);
const { browser, page, log } = await openBrowser();
await page.goto(pathToFileURL(path).href);
let last = await drawn(page);
/** @type {Record<string, { changed: boolean, toml: string }>} */
const steps = {};

/**
 * @param {string} name
 * @param {() => Promise<unknown>} act
 */
async function step(name, act) {
  await act();
  const now = await drawn(page);
  steps[name] = { changed: now !== last, toml: await page.inputValue("#toml") };
  last = now;
}

/**
 * From the middle of an element, to shares of its width and height.
 * @param {string} selector
 * @param {number[]} to
 */
async function drag(selector, to) {
  const { x, y, width, height } = /** @type {DOMRect} */ (await page.locator(selector).boundingBox());
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width * to[0], y + height * to[1], { steps: 2 });
  await page.mouse.up();
}

await step("nothing", async () => {});
await step("box", () => drag("[data-box=mood]", [0.75, -0.2]));
await step("slider", () => page.locator("[data-control=blinkLeft]").fill("1"));
await page.click("#copy");
const copied = await page.evaluate(() => navigator.clipboard.readText());
await page.screenshot({ path: join(folder, "box.png") });
await step("orbit", () => drag("#face", [0.35, 0.5]));
await step("pose", () => page.getByRole("button", { name: "angry", exact: true }).click());
await step("clip", () => page.locator("#time").fill("0.5"));
await step("rest", () => page.getByRole("button", { name: "rest", exact: true }).click());
await step("finding", () => page.locator("#findings button").first().click());
await page.screenshot({ path: join(folder, "finding.png") });
const [poses, images] = [await page.locator("#poses button").allTextContents(), await page.locator("img").count()];
console.log(JSON.stringify({ ...log, steps, copied, poses, images, ring: await page.isVisible("#ring") }));
await browser.close();
