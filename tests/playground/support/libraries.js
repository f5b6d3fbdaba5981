import { bitcode, kernels, metallib } from "../../package/support/shaders.js";

/** A `.tar.bz2` of metal-options.txt, /src/seven.h and /src/marked.metal, which stores on lines 3 and 4. */
export const sources = Buffer.from(
  "QlpoOTFBWSZTWbmDGi8AAOXfi86QWHP9rwIBjQp/b99KAAIAAQEACAgwAPqsw0U9JNGmQGQZHpBoGRpp6gGmgNJM" +
    "hqMxTJkeoaAAAGhoNHqDalAjQAAAANA0BoAaRyb6xKMNOTAhoECFbeUg4QovONRHyAEJkCk71VaIDfFOB62WyVc4" +
    "cSlcYU6vKr8HIwlhPAOF9vewfZXi+kKwRbHUBGuL4h9k3Nn0zJtTsTqZ7QQxk0a5PBdEKF2DAwMDobBtDML11RIC" +
    "9CKKegeTklQ0PT8p7Tpzp9hCPoO+wtQgjq8hNaq2TsFNYiMllDVcXJDRFYetZXpY5lFCsjiQ8qBGLslUTwSTjPmE" +
    "BWSdNQtbiMUJHa1zIIS/i7kinChIXMGNF4A=",
  "base64",
);

/** The same kind of archive. Its one file has a comment of 400 lines that ends in `float last`, and then `float after;`. */
export const longComment = Buffer.from(
  "QlpoOTFBWSZTWb3fWZgABeFbgMiQQBH3CEAAbw6eAAgIIACVBJJNAAyDQACKSTZED1ANDNT1NM7xADPcIvPWuRTO" +
    "JosB1r0AEG2NZICBRZobP+3fbgyK2ESci6dnuAECk6i+ZoUxgpU29WEEGetpz9gCDlG1IwsIIOm3EQQceH6V4iUh" +
    "BBwlSt4Ef4u5IpwoSF7vrMwA",
  "base64",
);

const marked = kernels(
  [
    [
      "marked",
      `store i32 7, ptr addrspace(1) %out, !dbg !24
      %next = getelementptr i32, ptr addrspace(1) %out, i32 1
      store i32 9, ptr addrspace(1) %next, !dbg !25`,
    ],
  ],
  `!llvm.dbg.cu = !{!20}
!llvm.module.flags = !{!22}
!20 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !21, emissionKind: FullDebug)
!21 = !DIFile(filename: "/src/marked.metal", directory: "/")
!22 = !{i32 2, !"Debug Info Version", i32 3}
!23 = distinct !DISubprogram(name: "marked", file: !21, unit: !20, spFlags: DISPFlagDefinition)
!24 = !DILocation(line: 3, scope: !23)
!25 = !DILocation(line: 4, scope: !23)`,
).replace("%out) {", "%out) !dbg !23 {");

export const withSources = (archive) => metallib([["marked", bitcode(marked)]], archive);

/** A module for each `[name, body]`. */
export const kernelLibrary = (entries, declarations) =>
  metallib(entries.map((entry) => [entry[0], bitcode(kernels([entry], declarations))]));

/** Modules as `metal-objdump` prints a library. */
export const listing = (modules) =>
  modules.map((text, at) => `0x${at} -- module${at}:\n${text}`).join("");

/** Kernels from `fill_00000` on. A name's bytes stand plainly in the bitcode. */
export function manyKernels(count) {
  const template = bitcode(kernels([["fill_#####"]]));
  const place = template.indexOf("fill_#####");
  return metallib(
    Array.from({ length: count }, (_, index) => {
      const name = `fill_${String(index).padStart(5, "0")}`;
      const module = Buffer.from(template);
      module.write(name, place);
      return [name, module];
    }),
  );
}
