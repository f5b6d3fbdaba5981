// Highlighting. The colours are in code.css.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { tags } from "@lezer/highlight";

type Rule = [pattern: RegExp, token: string | null];

const words = (list: string) => new RegExp(`(?:${list.trim().split(/\s+/).join("|")})\\b`);
const number: Rule = [/-?(?:0x[\da-fA-FHR]+|\d+\.?\d*(?:e[-+]?\d+)?)[fhiu]?\b/, "number"];
const string: Rule = [/"[^"]*"/, "string"];
const word: Rule = [/\w+/, null];

function define(line: string, rules: Rule[]) {
  const start = rules.map(([regex, token]) => ({ regex, token }));
  const blockComments = line === "//" ? [{ regex: /\/\*/, token: "comment", next: "comment" }] : [];
  const comment = [
    { regex: /.*?\*\//, token: "comment", next: "start" },
    { regex: /.+/, token: "comment" },
  ];
  const languageData = { commentTokens: { line } };
  return StreamLanguage.define({
    ...simpleMode({ start: [...blockComments, ...start], comment }),
    languageData,
  });
}

export const languages = {
  air: define(";", [
    [/;.*/, "comment"],
    [/@(?:[-\w$.]+|"[^"]*")/, "def"],
    [/%(?:[-\w$.]+|"[^"]*")/, "variable"],
    [/!?"[^"]*"/, "string"],
    [/[!#][\w.]+|[\w.]+:/, "meta"],
    [words("i\\d+ half bfloat float double void ptr label addrspace x"), "type"],
    [words("true false undef poison null zeroinitializer"), "number"],
    number,
    [/\w+/, "keyword"],
  ]),
  spvasm: define(";", [
    [/;.*/, "comment"],
    [
      /%(?:void|bool|_?(?:v\d)?(?:u?(?:int|char|short|long)|float|half|bool))\b|%_(?:ptr|arr|runtimearr|struct)\w+/,
      "type",
    ],
    [/%\w+/, "variable"],
    [/Op\w+/, "keyword"],
    string,
    number,
    [/\w+/, "def"],
  ]),
  wgsl: define("//", [
    [/\/\/.*/, "comment"],
    [/@\w+/, "meta"],
    [
      words(
        "break case const default diagnostic discard else enable fn if let loop override requires return struct switch var",
      ),
      "keyword",
    ],
    [
      words(
        "array atomic bool [fiu]32 f16 ptr sampler\\w* texture_\\w+ vec[234][fhiu]? mat\\dx\\d[fh]?",
      ),
      "type",
    ],
    [words("true false"), "number"],
    number,
    [/\w+(?=\()|bitcast\b/, "def"],
    word,
  ]),
  msl: define("//", [
    [/\/\/.*/, "comment"],
    [/#\s*\w+|\[\[.*?]]/, "meta"],
    [
      words(`auto break case class const constant constexpr continue default device do else enum for fragment if inline
        kernel namespace return static struct switch template thread threadgroup typedef typename using vertex while`),
      "keyword",
    ],
    [
      words(
        "(?:packed_)?(?:bool|u?char|u?short|u?int|u?long|half|bfloat|float)(?:[234](?:x[234])?)? void sampler (?:texture|depth)(?:[123]d|cube)\\w* atomic\\w*(?!\\w*\\()",
      ),
      "type",
    ],
    [words("true false"), "number"],
    string,
    number,
    [/\w+(?=\()/, "def"],
    word,
  ]),
};

export type Language = keyof typeof languages;

export const highlighting = syntaxHighlighting(
  HighlightStyle.define(
    [
      { tag: tags.comment, class: "comment" },
      { tag: tags.keyword, class: "keyword" },
      { tag: tags.typeName, class: "type" },
      { tag: tags.number, class: "number" },
      { tag: tags.string, class: "string" },
      { tag: tags.meta, class: "meta" },
      { tag: tags.definition(tags.variableName), class: "callee" },
    ].map((style) => ({ ...style, class: `token-${style.class}` })),
  ),
);
