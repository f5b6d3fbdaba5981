// Calls each function of the C interface: c-consumer saxpy.ll sprite.ll

#include <metal2vulkan/c.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(int holds, const char* condition, int line) {
  if (!holds) {
    fprintf(stderr, "line %d: %s is false\n", line, condition);
    exit(EXIT_FAILURE);
  }
}

static int has(const char* text, const char* part) { return text && strstr(text, part); }

static int lineHas(const char* text, uint32_t line, const char* part) {
  for (; line > 1; --line)
    text = strchr(text, '\n') + 1;
  return has(text, part) && strstr(text, part) < strchr(text, '\n');
}

static int isSpirv(const M2vResult* result) {
  return result->ok && result->codeSize > 20 && result->codeSize % 4 == 0 &&
         *(const uint32_t*)result->code == 0x07230203;
}

/// Frees the result.
static int isRefusal(const M2vResult* result, const char* code) {
  const int refused = !result->ok && has(result->diagnostics, code) && !result->json &&
                      !result->code && !result->codeSize && !result->vertex && !result->fragment;
  m2vFreeResult(result);
  return refused;
}

static M2vLibrary* openFile(const char* path, const char* function) {
  static char bytes[1 << 16];
  FILE* file = fopen(path, "rb");
  CHECK(file != NULL);
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);

  M2vLibrary* library = NULL;
  const M2vResult* opened = m2vOpen(bytes, size, 0, &library);
  // The library has its own copy.
  memset(bytes, 0, size);
  CHECK(opened->ok && library && has(opened->json, function));
  m2vFreeResult(opened);
  return library;
}

static void translate(const char* path) {
  M2vLibrary* library = openFile(path, "\"name\":\"saxpy\",\"stage\":\"kernel\"");
  const M2vResult* signature = m2vDescribe(library, "saxpy");
  const M2vResult* spirv = m2vTranslate(library, "saxpy", NULL);
  const M2vResult* wgsl = m2vTranslate(
      library, "saxpy",
      "{\"target\": \"wgsl\", \"threadgroupSize\": [48], \"constants\": {\"absent\": 1}}");
  CHECK(isRefusal(m2vDescribe(library, "other"), "unknown-function"));
  CHECK(isRefusal(m2vTranslate(library, "other", NULL), "unknown-function"));
  CHECK(isRefusal(m2vTranslate(library, "saxpy", "{\"flipX\": true}"), "invalid-option"));
  CHECK(isRefusal(m2vTranslate(library, "saxpy", "{"), "invalid-option"));
  CHECK(isRefusal(m2vTranslate(library, NULL, NULL), "invalid-option"));
  // Results outlive their library.
  m2vClose(library);

  CHECK(signature->ok && has(signature->json, "thread_position_in_grid") && !signature->code);
  CHECK(isSpirv(spirv) && has(spirv->json, "storage_buffer") && !strcmp(spirv->diagnostics, "[]"));
  CHECK(wgsl->ok && has(wgsl->code, "@workgroup_size(48") && strlen(wgsl->code) == wgsl->codeSize);
  CHECK(has(wgsl->diagnostics, "\"severity\":\"warning\""));
  m2vFreeResult(signature);
  m2vFreeResult(spirv);
  m2vFreeResult(wgsl);
}

static void linkStages(const char* path) {
  M2vLibrary* first = openFile(path, "sprite_vertex");
  M2vLibrary* second = openFile(path, "sprite_fragment");
  const M2vResult* linked =
      m2vLink(first, "sprite_vertex", NULL, second, "sprite_fragment", "{\"target\": \"spvasm\"}");
  CHECK(linked->ok && has(linked->json, "\"varyings\""));
  CHECK(isSpirv(linked->vertex) && has(linked->vertex->json, "\"stage\":\"vertex\""));
  CHECK(has(linked->fragment->code, "OpEntryPoint Fragment"));
  m2vFreeResult(linked);
  CHECK(isRefusal(m2vLink(first, "sprite_fragment", NULL, first, "sprite_vertex", NULL),
                  "invalid-option"));
  CHECK(isRefusal(m2vLink(first, "sprite_vertex", NULL, NULL, "sprite_fragment", NULL),
                  "invalid-option"));
  m2vClose(first);
  m2vClose(second);
}

static void linkLibrary(void) {
  const char* caller = "declare void @f()\n"
                       "define void @test() {\n call void @f()\n ret void\n}\n"
                       "!air.kernel = !{!0}\n"
                       "!0 = !{ptr @test, !{}, !{}}\n";
  const char* callee = "target triple = \"air64-apple-macosx14.0.0\"\n"
                       "define void @f() {\n ret void\n}\n";
  const M2vInput inputs[] = {{caller, strlen(caller)}, {callee, strlen(callee)}, {NULL, 1}};
  M2vLibrary* library = NULL;
  m2vFreeResult(m2vOpenLinked(inputs, 1, 0, &library));
  CHECK(isRefusal(m2vTranslate(library, "test", NULL), "unresolved-symbol"));
  m2vClose(library);
  m2vFreeResult(m2vOpenLinked(inputs, 2, 0, &library));
  const M2vResult* linked = m2vTranslate(library, "test", NULL);
  CHECK(isSpirv(linked));
  m2vFreeResult(linked);
  m2vClose(library);
  CHECK(isRefusal(m2vOpenLinked(inputs, 3, 0, &library), "invalid-option") && !library);
  CHECK(isRefusal(m2vOpenLinked(inputs, 0, 0, &library), "invalid-option"));
}

static void mapLines(const char* path) {
  M2vLibrary* library = openFile(path, "saxpy");
  const M2vResult* air = m2vDisassemble(library, "saxpy");
  const M2vResult* wgsl =
      m2vTranslate(library, "saxpy", "{\"target\": \"wgsl\", \"lineMap\": true}");
  CHECK(air->ok && !air->json && wgsl->ok);
  int products = 0;
  for (size_t index = 0; index < wgsl->lineMapCount; ++index) {
    const M2vLinePair pair = wgsl->lineMap[index];
    products += lineHas(air->code, pair.air, "fmul") && lineHas(wgsl->code, pair.output, " * ");
  }
  CHECK(products > 0);
  CHECK(isRefusal(m2vDisassemble(library, "other"), "unknown-function"));
  m2vFreeResult(air);
  m2vFreeResult(wgsl);
  m2vClose(library);
}

static void refuseToOpen(void) {
  M2vLibrary* library = (M2vLibrary*)&library;
  CHECK(isRefusal(m2vOpen("MTLB", 4, M2V_OPEN_SKIP_HASHES, &library), "truncated") && !library);
  CHECK(isRefusal(m2vOpen(NULL, 0, 0, &library), "not-metal"));
  CHECK(isRefusal(m2vOpen(NULL, 4, 0, &library), "invalid-option"));
  CHECK(isRefusal(m2vOpen("MTLB", 4, 2, &library), "invalid-option"));
  CHECK(isRefusal(m2vOpen("MTLB", 4, 0, NULL), "invalid-option"));
  m2vClose(NULL);
  m2vFreeResult(NULL);
}

int main(int count, char** arguments) {
  CHECK(count == 3);
  translate(arguments[1]);
  linkStages(arguments[2]);
  linkLibrary();
  mapLines(arguments[1]);
  refuseToOpen();
  return EXIT_SUCCESS;
}
