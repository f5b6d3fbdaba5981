import { writeFileSync } from "node:fs";
import { coveragePage, pageUrl } from "./page.js";

writeFileSync(pageUrl, coveragePage());
