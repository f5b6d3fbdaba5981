import { createRequire } from "node:module";
import Ajv from "ajv";

const schema = createRequire(import.meta.url)("metal2vulkan/reflection.schema.json");
const check = new Ajv({ allowUnionTypes: true }).compile(schema);

/** How a reflection departs from the published schema; empty when it conforms. */
export const schemaErrors = (reflection) => (check(reflection) ? [] : check.errors);
