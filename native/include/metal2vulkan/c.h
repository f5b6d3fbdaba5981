#pragma once

// The C interface. Strings are UTF-8 and end in a zero. Options and results are JSON, in the forms
// that the JavaScript API takes and gives; null options are the defaults.
//
// LLVM's reader is not hardened: damaged bitcode can crash the process. Give untrusted files to the
// WebAssembly build, whose sandbox contains that.

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A metallib, an AIR bitcode file or `.ll` text. One library serves one thread at a time.
typedef struct M2vLibrary M2vLibrary;

/// The bytes of one such input.
typedef struct M2vInput {
  const void* bytes;
  size_t size;
} M2vInput;

/// A line of `m2vDisassemble`'s text, and a line of code that comes from it. Both count from 1.
typedef struct M2vLinePair {
  uint32_t air;
  uint32_t output;
} M2vLinePair;

/// What a call answers. It is never null, and it lasts until `m2vFreeResult`, even when its library
/// is closed. Later releases may add members at the end.
typedef struct M2vResult {
  /// 0 for a refusal, when only `diagnostics` is set; else 1.
  int32_t ok;
  /// An array of `{severity, code, message, entry?, location?, hint?}`, which may be empty.
  const char* diagnostics;
  /// Each function says what this holds, if anything.
  const char* json;
  /// SPIR-V, aligned to its words, or text with a zero after it.
  const void* code;
  /// In bytes, without that zero.
  size_t codeSize;
  /// The stages that `m2vLink` gives. They are freed with this result.
  const struct M2vResult* vertex;
  const struct M2vResult* fragment;
  /// With the option `lineMap`, for SPIR-V assembly and WGSL.
  const M2vLinePair* lineMap;
  size_t lineMapCount;
} M2vResult;

/// For opening: does not compare a metallib's modules with their SHA-256.
#define M2V_OPEN_SKIP_HASHES 1U

/// Copies the bytes and sets `*library`, to null for a refusal. `json` lists the functions, as
/// `[{name, stage, airVersion, languageVersion}]`.
const M2vResult* m2vOpen(const void* bytes, size_t size, uint32_t flags, M2vLibrary** library);

/// As `m2vOpen` of the first input. Its functions may call those of the others.
const M2vResult* m2vOpenLinked(const M2vInput* inputs, size_t count, uint32_t flags,
                               M2vLibrary** library);

/// `json` is the function's declared signature: `{arguments, outputs, constants}`.
const M2vResult* m2vDescribe(M2vLibrary* library, const char* function);

/// `code` is the function's module as `.ll` text.
const M2vResult* m2vDisassemble(M2vLibrary* library, const char* function);

/// Gives `code`, with its reflection in `json`.
const M2vResult* m2vTranslate(M2vLibrary* library, const char* function, const char* options);

/// Translates two functions, of one library or of two, for use with each other only. Gives `vertex`
/// and `fragment`, with the layout of their pipeline in `json`.
const M2vResult* m2vLink(M2vLibrary* vertexLibrary, const char* vertexFunction,
                         const char* vertexOptions, M2vLibrary* fragmentLibrary,
                         const char* fragmentFunction, const char* fragmentOptions);

/// Both accept null.
void m2vFreeResult(const M2vResult* result);
void m2vClose(M2vLibrary* library);

#ifdef __cplusplus
}
#endif
