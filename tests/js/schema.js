// Prints as JSON, for each of some documents, the places at which Ajv finds that it breaks a schema.
// Usage: node schema.js SCHEMA.json DOCUMENTS.json

import { readFile } from "node:fs/promises";
import { Ajv } from "ajv";

const [schema, documents] = await Promise.all(
  process.argv.slice(2).map(async (path) => JSON.parse(await readFile(path, "utf8"))),
);
// Ajv also refuses a schema that is not draft-07, or has a keyword that can do nothing where it stands.
const validate = new Ajv({ allErrors: true, allowUnionTypes: true, strictTypes: true }).compile(schema);

/** @param {unknown} document */
function faults(document) {
  validate(document);
  return (validate.errors ?? []).map(({ instancePath, message }) => `${instancePath}: ${message}`);
}

console.log(JSON.stringify(documents.map(faults)));
