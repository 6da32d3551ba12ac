// Prints each error and warning that the Khronos validator finds in a GLB, one a line.
// Usage: node validate.js FILE.glb

import { readFile } from "node:fs/promises";
import { validateBytes } from "gltf-validator";

/** The validator's severities, from 0. It goes on to information and hints, which are not faults. */
const FAULTS = ["error", "warning"];

const bytes = new Uint8Array(await readFile(process.argv[2]));
const report = await validateBytes(bytes, { maxIssues: 0 });
for (const { severity, code, pointer, message } of report.issues.messages) {
  if (severity < FAULTS.length) {
    console.log(`${FAULTS[severity]} ${code} at ${pointer}: ${message}`);
  }
}
